"""The `mesh-ingest` command."""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from probmesh.cli.base import Command, note, warn
from probmesh.cli.options import EXISTING_FILE, engine_options, vocabulary_option
from probmesh.engine.address import Address
from probmesh.errors import InputError
from probmesh_indexer.cli.options import load_noting, model_option, workers_option
from probmesh_indexer.models import BUILTIN, is_neural

if TYPE_CHECKING:
    from probmesh.engine.connection import Connection
    from probmesh.index.catalog import StoredIndex
    from probmesh.vocabulary import Vocabulary
    from probmesh_indexer.citation import Record, Reject
    from probmesh_indexer.ingest.writer import Summary

_OUTCOMES = {
    "added": "added",
    "updated": "updated",
    "unchanged": "unchanged",
    "kept as stored": "left as they were, since the index has a newer or fuller record",
    "deleted": "deleted",
    "left deleted": "not loaded, since NLM has deleted them",
    "repeated": "merged with another record of the same citation",
    "rejected": "rejected",
}
_ORIGINS = {
    "human": "by a person",
    "automated": "by NLM's software and the model",
    "predicted": "by prediction alone",
}


@click.command(cls=Command)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=EXISTING_FILE)
@model_option
@vocabulary_option
@click.option(
    "--ignore-headings", is_flag=True, help="Search by the model's terms, even where a citation has headings."
)
@workers_option
@engine_options
@click.version_option(package_name="probmesh")
def main(
    sources: tuple[Path, ...],
    model: str,
    vocabulary_file: Path | None,
    ignore_headings: bool,
    workers: int | None,
    address: Address,
    index: str,
) -> None:
    """Load citations from PubMed XML or JSON Lines files, plain or gzip, with each MeSH term's probability.

    Files apply in the order given. The exit status is 1 if any record or file could not be loaded.
    """
    from tqdm import tqdm

    from probmesh.engine.connection import Connection
    from probmesh.index.catalog import record_models
    from probmesh.vocabulary import load_vocabulary
    from probmesh_indexer.ingest.pipeline import ingest
    from probmesh_indexer.ingest.writer import Job
    from probmesh_indexer.workers import default_workers

    def report(reject: "Reject") -> None:
        tqdm.write(f"Rejected {reject.place}: {reject.reason}", file=sys.stderr)

    # Mistakes in the arguments should show before the engine starts or an index is made.
    wanted = load_vocabulary(vocabulary_file) if vocabulary_file else None
    if model != BUILTIN:
        load_noting(model, wanted)
    unreadable: list[InputError] = []
    # A reader reports its bytes only when it is asked for its next record, by when the bar exists.
    records = _read_all(sources, lambda count: progress.update(count), unreadable)
    first = list(islice(records, 1))
    if not first and unreadable:
        raise InputError("\n".join(map(str, unreadable)))

    connection = Connection(address, note)
    job = Job(connection.address, _prepare_index(connection, index, wanted), model, ignore_headings)
    started = time.perf_counter()
    size = sum(source.stat().st_size for source in sources)
    with tqdm(total=size, unit="B", unit_scale=True, desc="Loading", leave=False, disable=None) as progress:
        workers = workers or default_workers(is_neural(model))
        summary = ingest(job, chain(first, records), workers, report)
    record_models(connection, index, summary.models)
    with connection.errors():
        connection.client.indices.refresh(index=index)
    _summarise(summary, job.index, time.perf_counter() - started)
    if unreadable:
        raise InputError("\n".join(map(str, unreadable)))
    if summary.outcomes["rejected"]:
        raise SystemExit(1)


def _read_all(
    sources: tuple[Path, ...], on_bytes: Callable[[int], object], unreadable: list[InputError]
) -> Iterator["Record"]:
    """One bad file does not stop the others: its error is kept for the end."""
    from probmesh_indexer.readers import read_records

    for source in sources:
        try:
            yield from read_records(source, on_bytes)
        except InputError as error:
            unreadable.append(error)


def _prepare_index(connection: "Connection", name: str, vocabulary: "Vocabulary | None") -> "StoredIndex":
    from probmesh.index.catalog import create_index, find_index
    from probmesh.vocabulary import packaged_vocabulary

    index = find_index(connection, name) or create_index(
        connection, name, vocabulary or packaged_vocabulary()
    )
    if vocabulary and vocabulary.fingerprint != index.vocabulary.fingerprint:
        raise InputError(
            f"the index {name} was built with another vocabulary ({index.vocabulary.label}, from "
            f"{index.vocabulary.source}); leave out --vocabulary, or name a new index with --index"
        )
    return index


def _summarise(summary: "Summary", index: "StoredIndex", seconds: float) -> None:
    total = summary.outcomes.total()
    note(f"Read {total:,} records into {index.name} in {seconds:.1f} s ({total / seconds:,.0f} a second).")
    for outcome, wording in _OUTCOMES.items():
        if summary.outcomes[outcome]:
            note(f"{summary.outcomes[outcome]:>11,} {wording}")
    if summary.origins:
        note(
            "Indexed "
            + ", ".join(f"{count:,} {_ORIGINS[origin]}" for origin, count in summary.origins.most_common())
            + "."
        )
    if unplaced := sorted(summary.unplaced_headings):
        warn(
            f"the trees of {index.vocabulary.label} lack {len(unplaced):,} of the headings, such as "
            f"{', '.join(unplaced[:3])}. They are stored, but exploding a broader heading misses them. "
            "To mend that, build a new index with --vocabulary and NLM's current descriptor file."
        )
