"""Runs an ingest: this process reads, while workers predict and write."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice

from probmesh.errors import ProbmeshError
from probmesh_indexer.citation import Citation, Deletion, Record, Reject
from probmesh_indexer.ingest.writer import Job, Summary, Writer

Batch = list[Citation | Deletion]

_BATCH_RECORDS = 250
_BATCH_CHARACTERS = 10_000_000
# Starting workers takes as long as writing this many batches does.
_BATCHES_WITHOUT_WORKERS = 4

_writer: Writer


def ingest(
    job: Job, records: Iterable[Record], workers: int, on_reject: Callable[[Reject], object]
) -> Summary:
    summary = Summary()

    def reject(record: Reject) -> None:
        summary.outcomes["rejected"] += 1
        on_reject(record)

    batches = _batches(records, reject)
    first = list(islice(batches, _BATCHES_WITHOUT_WORKERS + 1))
    if workers == 1 or len(first) <= _BATCHES_WITHOUT_WORKERS:
        results: Iterator[Summary] = map(Writer(job).write, chain(first, batches))
    else:
        results = _write_in_workers(job, chain(first, batches), workers)
    for result in results:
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


def _write_in_workers(job: Job, batches: Iterable[Batch], workers: int) -> Iterator[Summary]:
    in_flight: deque[tuple[set[str], Future[Summary]]] = deque()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (job,))
    try:
        for batch in batches:
            keys = {record.id for record in batch}
            # Records for one citation must apply in the order of their files.
            while len(in_flight) >= 2 * workers or any(keys & earlier for earlier, _ in in_flight):
                yield in_flight.popleft()[1].result()
            in_flight.append((keys, pool.submit(_write, batch)))
        while in_flight:
            yield in_flight.popleft()[1].result()
    except BrokenExecutor as error:
        raise ProbmeshError(
            "a worker process died, perhaps for lack of memory; try fewer --workers"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(job: Job) -> None:
    global _writer
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _writer = Writer(job)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _write(batch: Batch) -> Summary:
    return _writer.write(batch)
