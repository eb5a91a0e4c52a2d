"""Runs a load: this process cuts the sources into parcels, and workers parse, predict and write them."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from probmesh.engine.connection import Connection
from probmesh.errors import InputError, Outage
from probmesh.index.catalog import StoredIndex
from probmesh.patience import patiently
from probmesh_indexer.citation import Reject
from probmesh_indexer.ingest.bookmarks import Bookmarks
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.summary import Summary
from probmesh_indexer.ingest.writer import Writer
from probmesh_indexer.readers.parcels import Parcel
from probmesh_indexer.sources.source import Source
from probmesh_indexer.workers import map_batches


class Observer(Protocol):
    def advance(self, amount: int) -> object: ...
    def tell(self, message: str) -> object: ...
    def reject(self, reject: Reject) -> object: ...
    def unreadable(self, source: Source, error: InputError) -> object: ...


def ingest(
    job: Job,
    sources: Sequence[Source],
    bookmarks: Bookmarks,
    observer: Observer,
    *,
    workers: int,
    ignore_headings: bool,
) -> Summary:
    under_way: deque[tuple[int, int]] = deque()

    def parcels() -> Iterator[Parcel]:
        for place, source in enumerate(sources):
            if (mark := bookmarks[place]).is_finished:
                observer.advance(source.size or 0)
                continue
            if mark.loaded:
                observer.tell(f"Going on with {source.name} from where an earlier run stopped.")
            number = 0
            try:
                for number, parcel in enumerate(source.parcels(observer.advance), start=1):
                    if number > mark.loaded:
                        under_way.append((place, number))
                        yield parcel
                bookmarks.note_end(place, number)
            except InputError as error:
                # One bad file does not stop the others.
                observer.unreadable(source, error)

    if finished := sum(bookmarks[place].is_finished for place in range(len(sources))):
        observer.tell(f"Skipping {finished:,} of {len(sources):,} files, which an earlier run loaded.")
    connection, summary = Connection(job.address), Summary()
    write = Writer(job, ignore_headings=ignore_headings).write
    # Records for one citation must apply in the order of their files.
    for result in map_batches(write, parcels(), workers, lambda parcel: parcel.identifiers()):
        place, number = under_way.popleft()
        summary.add(result)
        for reject in result.rejects:
            observer.reject(replace(reject, place=f"{sources[place].name}, {reject.place}"))
        if not result.rejects:
            bookmarks.note_loaded(place, number)
    if joined := finish(connection, job):
        observer.tell(f"Merged {joined:,} citations that had only a DOI into their records with a PMID.")
    bookmarks.close()
    return summary


def finish(connection: Connection, job: Job) -> int:
    """Make all that was written searchable. Returns how many copies were merged into their twins."""

    def attempt() -> int:
        refresh(connection, job.index)
        if joined := Writer(job).join_copies():
            refresh(connection, job.index)
        return joined

    return patiently(attempt)


def refresh(connection: Connection, index: StoredIndex) -> None:
    with connection.errors():
        shards = connection.client.indices.refresh(index=index.concrete_name)["_shards"]
    if shards["failed"]:
        raise Outage(
            f"{shards['failed']} shards of {index.concrete_name} did not make their writes searchable"
        )
