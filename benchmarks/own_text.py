"""Free text on an enriched index with the standard analyzer, against the same text in probmesh's own index.

    python -m benchmarks.own_text STRATEGIES CITATIONS.jsonl.gz --index NAME

The index must hold exactly those citations.
"""

import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
from elasticsearch.helpers import bulk

from benchmarks.exactness import final_entries
from benchmarks.interfaces import remove, run
from benchmarks.strategies import published
from probmesh import EngineError, StrategyError
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.cli.strategy_input import open_index
from probmesh.dsl.translator import Logic
from probmesh.logic.nodes import Text
from probmesh.search.snapshot import Snapshot, identifier_of
from probmesh.strategy.meaning.text import TITLE_ABSTRACT
from tests.support.servers import MESH_INGEST


def searches(opened, folder):
    """Each distinct word, phrase and proximity of the strategies, in title and abstract."""
    patterns = {}
    for text in published(folder).values():
        with suppress(StrategyError):
            atoms = opened.read(text, ignore_unknown=True).node.atoms
            patterns |= dict.fromkeys(atom.pattern for atom in atoms if isinstance(atom, Text))
    return [Text(TITLE_ABSTRACT, pattern) for pattern in patterns]


def hits(opened, snapshot, node):
    return {
        identifier_of(hit)
        for page in snapshot.ranked(opened.translator.query(node, Logic.BINARY))
        for hit in page
    }


@click.command(cls=Command)
@click.argument("strategies", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("source", type=EXISTING_FILE)
@engine_options
def main(strategies, source, address, index):
    standard, name, totals = open_index(address, index), f"benchmark-{uuid.uuid4().hex[:8]}", Counter()
    connection, citations = standard.connection, (entry.citation for entry in final_entries([source]))
    try:
        bulk(
            connection.client,
            ({"_id": c.id, "title": c.title, "abstract": c.abstract} for c in citations),
            index=name,
        )
        fields = ["--title-field", "title", "--abstract-field", "abstract"]
        run(MESH_INGEST, "--enrich", *fields, "--url", connection.address.url, "--index", name)
        own = open_index(address, name)
        with Snapshot(connection, standard.stored) as one, Snapshot(connection, own.stored) as other:
            for node in searches(standard, strategies):
                try:
                    expected, found = hits(standard, one, node), hits(own, other, node)
                except EngineError:
                    totals["refused by the engine"] += 1
                    continue
                totals.update(searches=1, differ=expected != found, hits=len(expected))
                totals.update(lost=len(expected - found), gained=len(found - expected))
                if lost := expected - found:
                    click.echo(f"{node.pattern} loses {min(lost)}")
    finally:
        remove(connection, name)
    click.echo(dict(totals))


if __name__ == "__main__":
    main()
