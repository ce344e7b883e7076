PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
COMPILE := $(BIN)/python -m compileall -q geodecide plugins
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-data lint docs benchmark

demo: $(VENV)/installed
	rm -f build/demo.duckdb build/demo-*.csv
	mkdir -p build
	$(BIN)/geodecide demo build/demo.duckdb

test: $(VENV)/installed-dev
	$(PYTEST) -m "not real_data"

test-data: $(VENV)/installed-dev
	$(PYTEST) -m real_data

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

benchmark: $(VENV)/installed
	$(BIN)/python benchmarks/commands.py

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || { echo "geodecide needs $(PYTHON). Install it, or give its path: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	$(COMPILE)
	touch $@ $(VENV)/installed
