"""An index that tests fill and search through the real commands."""

import json
import warnings
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from click.testing import CliRunner
from elasticsearch.helpers import scan

import probmesh
from probmesh.cli.main import main as search_command
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.index.catalog import describe_index
from probmesh_indexer.cli.ingest import main as ingest_command

_FILE_NUMBERS = count()


def run(command, *arguments, status=0, **options):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


@dataclass
class ScratchIndex:
    url: str
    name: str
    folder: Path

    @property
    def options(self):
        return ["--url", self.url, "--index", self.name]

    def file(self, content, suffix=".txt"):
        path = self.folder / f"file-{next(_FILE_NUMBERS)}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def ingest(self, *arguments, **options):
        return run(ingest_command, *arguments, *self.options, **options)

    def load(self, records, *arguments):
        self.ingest(self.file("".join(json.dumps(record) + "\n" for record in records), ".jsonl"), *arguments)
        return self

    def command(self, *arguments, status=0):
        return run(search_command, *arguments, *self.options, status=status)

    def documents(self):
        """All that is stored, tombstones included."""
        connection = Connection(Address(url=self.url))
        name = describe_index(connection, self.name).concrete_name
        connection.client.indices.refresh(index=name)
        return {hit["_id"]: hit["_source"] for hit in scan(connection.client, index=name)}

    def open(self):
        return probmesh.connect(self.url, self.name)

    def scores(self, strategy, **options):
        with warnings.catch_warnings(action="ignore"), self.open().search(strategy, **options) as search:
            return {hit.id: hit.probability for hit in search.hits()}

    def found(self, strategy, **options):
        return set(self.scores(strategy, **options))
