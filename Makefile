PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

# Sets everything up and grades the example class. It is our own code, so it may run unconfined
# on a machine that has no sandbox.
demo: $(VENV)/installed
	$(BIN)/grade run examples/class --course examples --out out \
		$$($(BIN)/python -c "from grader.sandbox.confinement import confinement_problem as p; print('--trust-code' if p() else '')")

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/installed
