PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
DEVELOPING := $(VENV)/developing
SPECIFICATION := build/elastic-request-converter-9.5.0.tgz
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test test-engine lint browser gpu pin

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	$(BIN)/python -m compileall -q plugin indexer
	touch $@

$(DEVELOPING): $(INSTALLED)
	$(INSTALL) '.[dev,neural,triton]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/mesh-ingest examples/citations.jsonl --index demo
	@cat examples/clavicle.txt
	$(BIN)/mesh-search query -f examples/clavicle.txt --index demo

lint: $(DEVELOPING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Elastic publishes the specification of its API in this package.
$(SPECIFICATION):
	mkdir -p build
	npm pack --silent --pack-destination build @elastic/request-converter@9.5.0

# Debian's Chromium where root can install it, and otherwise Playwright's.
browser: $(DEVELOPING)
	@command -v chromium >/dev/null || if [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; \
		then apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium >/dev/null; \
		else $(BIN)/playwright install chromium; fi

export PROBMESH_TEST_SPECIFICATION := $(SPECIFICATION)

test: lint browser $(SPECIFICATION)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# Only the tests that use an engine. PROBMESH_TEST_URL can name any cluster for them.
test-engine: browser $(SPECIFICATION)
	$(BIN)/pytest -m engine

# The CUDA tests and benchmark. Both skip without a GPU.
gpu: $(DEVELOPING)
	$(BIN)/pytest -m cuda
	$(BIN)/python -m benchmarks.transformer examples/citations.jsonl --model google-bert/bert-base-cased \
		--untrained --citations 2000 --only-on-gpu

# Pin the newest versions that pyproject.toml allows. PyTorch is raised by hand, as its builds are large.
pin:
	rm -rf build/pin
	$(PYTHON) -m venv build/pin
	build/pin/bin/python -m pip install --quiet '.[dev,neural,triton]' $$(grep ^torch== constraints.txt)
	build/pin/bin/python -m pip freeze --exclude probmesh | sed 's/+.*//' > constraints.txt
