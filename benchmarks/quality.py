"""How well searches on predicted terms agree with Boolean search on NLM's headings.

    python -m benchmarks.quality QUERIES.jsonl CITATIONS... --index NAME

The index must hold exactly those citations, loaded with --ignore-headings.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.exactness import final_entries
from benchmarks.strategies import mesh_only
from probmesh import Index, Strategy
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.cli.strategy_input import open_index
from probmesh.engine.address import Address
from tests.support.brute_force import BruteForce

LEAST_MATCHES = 5
SEARCHES = {
    "--logic binary": {"logic": "binary"},
    "--min-probability 0.2": {"min_probability": 0.2},
    "--recall 0.5": {"recall": 0.5},
    "--recall 0.7": {"recall": 0.7},
    "--recall 0.8": {"recall": 0.8},
    "--recall 0.9": {"recall": 0.9},
    "--recall 0.95": {"recall": 0.95},
    "no cut": {},
}


def measures(index: Index, strategy: Strategy, matches: frozenset[str], options: dict) -> list[float]:
    """Precision, recall, F1 and average precision; and whether a recall was promised, and then delivered."""
    with index.search(strategy, **options) as search:
        is_match = np.array([identifier in matches for identifier in search.identifiers()], bool)
        is_promised = search.recall is not None and search.cut is not None
    found, listed = is_match.sum(), len(is_match)
    precisions = np.arange(1, found + 1) / (np.flatnonzero(is_match) + 1)
    return [
        found / max(listed, 1),
        found / len(matches),
        2 * found / (listed + len(matches)),
        precisions.sum() / len(matches),
        is_promised,
        is_promised and found / len(matches) >= options["recall"],
    ]


@click.command(cls=Command)
@click.argument("mesh_queries", type=EXISTING_FILE)
@click.argument("sources", nargs=-1, required=True, type=EXISTING_FILE)
@engine_options
def main(mesh_queries: Path, sources: tuple[Path, ...], address: Address, index: str) -> None:
    opened = open_index(address, index)
    brute_force = BruteForce([entry.citation for entry in final_entries(sources)], opened.vocabulary)
    rows = defaultdict(list)
    for query in mesh_only(mesh_queries):
        strategy = opened.read(query["strategy"])
        if len(matches := brute_force.hits(strategy)) >= LEAST_MATCHES:
            for label, options in SEARCHES.items():
                rows[label].append(measures(opened, strategy, matches, options))
    click.echo(f"{len(rows['no cut'])} strategies have {LEAST_MATCHES} matches or more")
    click.echo(f"{'':<24}precision  recall      F1     MAP  in reach  delivered")
    for label, values in rows.items():
        means = "".join(f"{mean:8.3f}" for mean in np.mean(values, axis=0)[:4])
        promises = "".join(f"{count:10.0f}" for count in np.sum(values, axis=0)[4:])
        click.echo(f"{label:<25}{means}{promises if 'recall' in label else ''}")


if __name__ == "__main__":
    main()
