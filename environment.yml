# Python from conda-forge; the libraries at the same locked versions that `make` installs.
name: knnbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
