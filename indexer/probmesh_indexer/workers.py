"""Spreads batches over processes, and gives their results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from probmesh.errors import ProbmeshError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_WORKER_BYTES = 1 << 30
# Starting workers takes as long as doing this many batches does.
_BATCHES_WITHOUT_WORKERS = 4

_work: Callable[[Any], Any]


def usable_cores() -> int:
    """Those that this process may use, or fewer if there is not the memory for a worker on each."""
    import joblib
    import psutil

    return max(1, min(int(joblib.cpu_count()), psutil.virtual_memory().available // _WORKER_BYTES))


def map_batches(
    work: Callable[[Batch], Result],
    batches: Iterable[Batch],
    workers: int,
    keys_of: Callable[[Batch], Set[Hashable]] = lambda batch: frozenset(),
) -> Iterator[Result]:
    """Each process gets a copy of `work`, so it should load what it needs when first called.

    Batches that share a key never run at once.
    """
    remaining = iter(batches)
    first = list(islice(remaining, _BATCHES_WITHOUT_WORKERS + 1)) if workers > 1 else []
    if len(first) <= _BATCHES_WITHOUT_WORKERS:
        yield from map(work, chain(first, remaining))
        return
    in_flight: deque[tuple[Set[Hashable], Future[Result]]] = deque()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (work,))
    try:
        for batch in chain(first, remaining):
            keys = keys_of(batch)
            while len(in_flight) >= 2 * workers or any(keys & earlier for earlier, _ in in_flight):
                yield in_flight.popleft()[1].result()
            in_flight.append((keys, pool.submit(_do, batch)))
        while in_flight:
            yield in_flight.popleft()[1].result()
    except BrokenExecutor as error:
        raise ProbmeshError(
            "a worker process died, perhaps for lack of memory; try fewer --workers"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _work = work


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(batch: Any) -> Any:
    return _work(batch)
