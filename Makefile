PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test lint check-site benchmark lock install

book: install
	$(BIN)/jupyter-book build . -W

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs a built site, and Chromium or Chrome on the PATH.
check-site: install
	$(BIN)/python -m pytest -m site tests/site

benchmark: install
	$(BIN)/python -m benchmarks

lock: install
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

# The copy of the lock is made last, so an interrupted install is taken up again.
install:
	@cmp -s requirements.lock .venv/requirements.lock || { \
		$(PYTHON) -m venv .venv && \
		$(BIN)/python -m pip install --requirement requirements.lock --editable . && \
		cp requirements.lock .venv/; }
