name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The CPU build of PyTorch, which is a tenth of the size.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  opensearch:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: make test

  elasticsearch:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        version: [8.19.5, 9.1.5]
    services:
      elasticsearch:
        image: docker.elastic.co/elasticsearch/elasticsearch:${{ matrix.version }}
        env:
          discovery.type: single-node
          xpack.security.enabled: "false"
          ES_JAVA_OPTS: -Xms2g -Xmx2g
        ports: ["127.0.0.1:9200:9200"]
        options: >-
          --health-cmd "curl --fail --silent http://127.0.0.1:9200/_cluster/health"
          --health-interval 5s --health-retries 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: make test-engine
        env:
          PROBMESH_TEST_URL: http://127.0.0.1:9200
