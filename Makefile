PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: install demo test lint pin

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q plugin indexer
	touch $@

demo: $(INSTALLED)
	$(BIN)/mesh-ingest examples/citations.jsonl --index demo
	@cat examples/clavicle.txt
	$(BIN)/mesh-search query -f examples/clavicle.txt --index demo

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest

# Pin the newest versions that pyproject.toml allows.
pin:
	rm -rf build/pin
	$(PYTHON) -m venv build/pin
	build/pin/bin/python -m pip install --quiet '.[dev]'
	build/pin/bin/python -m pip freeze --exclude probmesh > constraints.txt
