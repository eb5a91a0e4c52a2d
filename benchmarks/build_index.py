"""Build the indices that `benchmarks.search` times: real citations, indexed by the model and repeated.

python -m benchmarks.build_index CITATIONS... --mesh-queries QUERIES.jsonl
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec
from tqdm import tqdm

from benchmarks.strategies import mesh_only
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.index import fields, mapping
from probmesh.index.profile import Profile
from probmesh.iteration import batches
from probmesh.vocabulary import packaged_vocabulary
from probmesh_indexer.citation import Citation
from probmesh_indexer.indexer import Text
from probmesh_indexer.ingest.documents import Documents
from probmesh_indexer.ingest.merge import Entry
from probmesh_indexer.models import load_model
from probmesh_indexer.readers import read_records

BATCH = 500
LOADING = {"refresh_interval": "-1", "translog.durability": "async", "translog.flush_threshold_size": "4gb"}


def per_term_index(name: str) -> str:
    return f"{name}-per-term"


def entries(sources: tuple[Path, ...]) -> Iterator[Entry]:
    """Every heading is left to the model, which is the hardest case for the engine."""
    model = load_model()
    citations = (
        record for source in sources for record in read_records(source) if isinstance(record, Citation)
    )
    for batch in batches(citations, BATCH):
        for citation, terms in zip(batch, model.indexer.predict(list(map(Text.of, batch))), strict=True):
            yield replace(Entry.of(citation, headings_ignored=True), predictions=terms, model=model.label)


def encoded(document: dict[str, Any]) -> bytes:
    """The document's JSON from just after its opening brace, so that an identifier can go in front."""
    unsearched = (fields.ID, fields.PREDICTIONS, fields.SUPPLIED_HEADINGS)
    return msgspec.json.encode({name: value for name, value in document.items() if name not in unsearched})[
        1:
    ]


def fill(connection: Connection, index: str, bodies: list[bytes], total: int) -> None:
    for start in tqdm(range(0, total, BATCH), desc=index, unit_scale=BATCH, mininterval=20):
        numbers = range(start, min(total, start + BATCH))
        lines: Any = b"".join(
            b'{"create":{}}\n{"id":"%d",%s\n' % (n, bodies[n % len(bodies)]) for n in numbers
        )
        if connection.client.bulk(index=index, operations=lines)["errors"]:
            raise click.ClickException(f"the engine refused citations for {index}")
    connection.client.indices.refresh(index=index)
    connection.client.indices.flush(index=index)


@click.command(cls=Command)
@click.argument("sources", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--mesh-queries", required=True, type=EXISTING_FILE, help="JSON Lines with a `tree` of headings each."
)
@click.option("--citations", default=1_000_000, show_default=True)
@engine_options
def main(sources: tuple[Path, ...], mesh_queries: Path, citations: int, address: Address, index: str) -> None:
    vocabulary, connection = packaged_vocabulary(), Connection(address)
    trees = [query["tree"] for query in mesh_only(mesh_queries)]
    queried = set(re.findall(r"D\d+", json.dumps(trees)))
    profile = Profile(vocabulary=vocabulary.fingerprint, mesh_year=vocabulary.year)
    documents, bodies, per_term = Documents(vocabulary), [], []
    for entry in tqdm(entries(sources), desc="predicting", mininterval=20):
        bodies.append(encoded(documents.of((entry,))))
        per_term.append(
            encoded({"known": True} | {t: p for t, p in entry.predictions.items() if t in queried})
        )

    # Searches are timed without fetching any citation, so no source is stored.
    no_source = {"_source": {"enabled": False}}
    connection.client.indices.create(
        index=f"{index}.1",
        aliases={index: {"filter": mapping.LIVE_CITATIONS}},
        settings=mapping.settings() | LOADING,
        mappings=mapping.mappings(profile) | no_source,
    )
    connection.client.indices.create(
        index=per_term_index(index),
        settings={"mapping.total_fields.limit": len(queried) + 10, "number_of_replicas": 0} | LOADING,
        mappings={"dynamic": False, "properties": {t: {"type": "float", "index": False} for t in queried}}
        | no_source,
    )
    fill(connection, per_term_index(index), per_term, citations)
    fill(connection, index, bodies, citations)


if __name__ == "__main__":
    main()
