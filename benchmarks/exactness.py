"""Run published strategies on an index, and compare their hits with a brute-force evaluation.

    python -m benchmarks.exactness STRATEGIES CITATIONS... --index NAME

The index must hold exactly those citations.
"""

from collections import Counter
from pathlib import Path

import click

from benchmarks.strategies import published
from probmesh import ProbmeshError
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.cli.strategy_input import open_index
from probmesh.engine.address import Address
from probmesh_indexer.citation import Deletion, Reject
from probmesh_indexer.ingest.merge import Entry, Versions, merge
from probmesh_indexer.readers import read_records
from tests.support import limits
from tests.support.brute_force import BruteForce


def final_entries(sources: tuple[Path, ...]) -> list[Entry]:
    states: dict[str, Versions] = {}
    for record in (record for source in sources for record in read_records(source)):
        if not isinstance(record, Reject):
            incoming = record if isinstance(record, Deletion) else Entry.of(record)
            states[record.id] = merge(states.get(record.id, ()), incoming)
    return [state for state, *_ in states.values() if isinstance(state, Entry)]


@click.command(cls=Command)
@click.argument("strategies", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sources", nargs=-1, required=True, type=EXISTING_FILE)
@engine_options
def main(strategies: Path, sources: tuple[Path, ...], address: Address, index: str) -> None:
    opened, entries = open_index(address, index), final_entries(sources)
    brute_force = BruteForce([entry.citation for entry in entries], opened.vocabulary)
    # Where a person's record omits subheadings, stars or publication types, the model adds them.
    human = {entry.citation.id for entry in entries if not entry.needs_model}
    indexed = {entry.citation.id for entry in entries if entry.citation.mesh}
    click.echo(
        f"{len(entries):,} citations, {len(indexed):,} with headings, {len(human):,} with a person's in full"
    )
    totals, most_clauses, deepest = Counter[str](), 0, 0
    for name, text in published(strategies).items():
        totals["strategies"] += 1
        try:
            strategy = opened.read(text, ignore_unknown=True)
            clause = opened.translate(strategy)
            with opened.search(strategy) as search, opened.search(strategy, logic="binary") as binary_search:
                found, binary = set(search.identifiers()), set(binary_search.identifiers())
        except ProbmeshError as error:
            click.echo(f"{name}: {str(error).splitlines()[0]}")
            continue
        expected = brute_force.hits(strategy)
        clauses, depth = round(limits.clauses(clause)), limits.depth(clause)
        most_clauses, deepest = max(most_clauses, clauses), max(deepest, depth)
        faults = {
            "beyond Elasticsearch's limits": clauses > limits.MAX_CLAUSES or depth > limits.MAX_DEPTH,
            "lose a Boolean hit": not found >= expected,
            "differ on human indexing": found & human != expected & human,
            "differ under binary logic": binary & indexed != expected & indexed,
        }
        for fault in filter(faults.get, faults):
            click.echo(f"{name}: {fault}; {clauses} clauses, {sorted((found ^ expected) & human)[:3]}")
        totals.update(
            faults
            | {"run": 1, "have hits": bool(expected), "Boolean hits": len(expected), "hits": len(found)}
        )
        totals["need --ignore-unknown"] += any("matches nothing" in warning for warning in strategy.warnings)
    for label, count in (
        totals | Counter({"clauses at most": most_clauses, "levels at most": deepest})
    ).items():
        click.echo(f"{count:>10,} {label}")
    click.echo(f"{sum(totals[fault] for fault in faults):>10,} faults")


if __name__ == "__main__":
    main()
