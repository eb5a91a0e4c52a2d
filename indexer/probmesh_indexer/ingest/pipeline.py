"""Runs an ingest: this process reads, while workers predict and write."""

from collections.abc import Callable, Iterable, Iterator

from probmesh_indexer.citation import Citation, Deletion, Record, Reject
from probmesh_indexer.ingest.writer import Job, Summary, Writer
from probmesh_indexer.workers import map_batches

Batch = list[Citation | Deletion]

_BATCH_RECORDS = 250
_BATCH_CHARACTERS = 10_000_000


def ingest(
    job: Job, records: Iterable[Record], workers: int, on_reject: Callable[[Reject], object]
) -> Summary:
    summary = Summary()

    def reject(record: Reject) -> None:
        summary.outcomes["rejected"] += 1
        on_reject(record)

    # Records for one citation must apply in the order of their files.
    for result in map_batches(Writer(job).write, _batches(records, reject), workers, _identifiers):
        summary.add(result)
        for record in result.rejects:
            reject(record)
    return summary


def _batches(records: Iterable[Record], reject: Callable[[Reject], None]) -> Iterator[Batch]:
    batch: Batch = []
    characters = 0
    for record in records:
        if isinstance(record, Reject):
            reject(record)
            continue
        batch.append(record)
        characters += len(record.abstract) + len(record.title) if isinstance(record, Citation) else 0
        if len(batch) == _BATCH_RECORDS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _identifiers(batch: Batch) -> set[str]:
    return {record.id for record in batch}
