# Python from conda-forge; the libraries at the same locked versions that `make` installs.
name: knnbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15 # on 3.15, three of the libraries need a C++ compiler
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
