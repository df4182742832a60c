# PYTHON=PATH names the interpreter. By default it is the first one found that TensorFlow has a wheel for.
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: demo test test-all lint install

demo: install
	$(BIN)/mumt demo

test: $(VENV)/dev-installed
	$(PYTEST) -m "not slow"

test-all: $(VENV)/dev-installed
	$(PYTEST)

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	sh scripts/make-venv $(VENV) $(PYTHON)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/dev-installed: $(VENV)/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
