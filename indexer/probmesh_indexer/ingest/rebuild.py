"""Copies an index into its next generation, under another model or vocabulary, and then moves the alias.

Each shard is read in the order of its writes. So the copy can resume, and catches up with loads that go on.
"""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from probmesh.engine.connection import Connection
from probmesh.errors import EngineError, Outage
from probmesh.index import generations
from probmesh.index.catalog import StoredIndex
from probmesh.patience import patiently
from probmesh_indexer.citation import Reject
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.ledger import SAVE_EVERY_S, Ledger
from probmesh_indexer.ingest.merge import Entry, State, Versions
from probmesh_indexer.ingest.pipeline import Observer, finish, refresh
from probmesh_indexer.ingest.store import Store
from probmesh_indexer.ingest.summary import Outcome, Summary
from probmesh_indexer.ingest.updater import Updater
from probmesh_indexer.readers.headings import with_identifiers
from probmesh_indexer.workers import map_batches

_WRITES_PER_BATCH = 250
# Loads are shut out for the last pass, once it has no more than this to copy.
_LAST_PASS_WRITES = 5000


@dataclass(frozen=True, slots=True)
class _Cursors:
    copied: dict[str, int]  # by shard, the first write that is not yet copied


class _Copier:
    def __init__(self, old: StoredIndex, job: Job) -> None:
        self._old, self._updater = old, Updater(job)

    @cached_property
    def _source(self) -> Store:
        return Store(self._updater.connection, self._old)

    def copy(self, keys: Sequence[str]) -> Summary:
        summary, stored = Summary(), patiently(partial(self._source.fetch, keys)) if keys else {}

        def renewed(key: str, _: Versions) -> Versions:
            return tuple(map(self._renewed, stored[key].versions))

        updates = self._updater.update(keys, renewed, summary)
        failed = {key: update.problem for key, update in updates.items() if update.problem}
        summary.outcomes[Outcome.UPDATED] += len(keys) - len(failed)
        # A citation that the new model fails on keeps the old one's terms.
        self._updater.update(failed, lambda key, _: stored[key].versions, summary, predict=False)
        for key, problem in failed.items():
            summary.reject(Reject(f"citation {key}", f"{problem}; it keeps its earlier terms"))
        return summary

    def _renewed(self, state: State) -> State:
        vocabulary = self._updater.job.index.vocabulary
        if not isinstance(state, Entry) or vocabulary.fingerprint == self._old.vocabulary.fingerprint:
            return state
        return replace(state.without_predictions(), citation=with_identifiers(state.citation, vocabulary))


class Rebuild:
    def __init__(self, old: StoredIndex, job: Job, workers: int, observer: Observer) -> None:
        self._old, self._job, self._workers, self._observer = old, job, workers, observer
        self._connection, self._summary = Connection(job.address), Summary()
        self._ledger, self._subject = Ledger(self._connection, job.index), f"rebuild {self._uuid()}"
        self._copied = self._ledger.read([self._subject], _Cursors).get(self._subject, _Cursors({})).copied

    def run(self) -> Summary:
        if self._copied:
            self._observer.tell("Going on from where an earlier rebuild stopped.")
        while self._copy_new_writes("global_checkpoint") > _LAST_PASS_WRITES:
            pass
        with self._loads_shut_out():
            # No write is under way now, and the checkpoint may lag behind the last ones.
            self._copy_new_writes("max_seq_no")
            patiently(self._check_count)
            finish(self._connection, self._job)
            patiently(partial(generations.promote, self._connection, self._old, self._job.index))
        self._ledger.erase(self._subject)
        return self._summary

    def _copy_new_writes(self, up_to: str) -> int:
        ends = patiently(partial(self._searchable_writes, up_to))
        under_way = deque[tuple[str, int]]()
        saved_at = time.monotonic()
        starts = {shard: self._copied.get(shard, 0) for shard in ends}

        def key_batches() -> Iterator[list[str]]:
            for shard, end in ends.items():
                for first in range(starts[shard], end, _WRITES_PER_BATCH):
                    under_way.append((shard, after := min(first + _WRITES_PER_BATCH, end)))
                    yield patiently(partial(self._written, shard, first, after))

        for result in map_batches(_Copier(self._old, self._job).copy, key_batches(), self._workers, set):
            self._summary.add(result)
            self._observer.advance(result.outcomes.total())
            for reject in result.rejects:
                self._observer.reject(reject)
            shard, self._copied[shard] = under_way.popleft()
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                patiently(partial(self._ledger.write, self._subject, _Cursors(self._copied)))
                saved_at = time.monotonic()
        return sum(ends.values()) - sum(starts.values())

    def _searchable_writes(self, up_to: str) -> dict[str, int]:
        """For each shard, how many of its writes every copy of it can now find."""
        shards = self._stats(self._old, level="shards")["shards"]
        ends = {
            shard: 1 + copy["seq_no"][up_to]
            for shard, copies in shards.items()
            for copy in copies
            if copy["routing"]["primary"]
        }
        if len(ends) < generations.shard_count(self._connection, self._old):
            raise Outage(f"some shards of {self._old.concrete_name} do not answer")
        refresh(self._connection, self._old)
        return ends

    def _written(self, shard: str, first: int, after: int) -> list[str]:
        with self._connection.errors():
            found = self._connection.client.search(
                index=self._old.concrete_name,
                preference=f"_shards:{shard}",
                allow_partial_search_results=False,
                query={"range": {"_seq_no": {"gte": first, "lt": after}}},
                size=after - first,
                source=False,
            )
        return [hit["_id"] for hit in found["hits"]["hits"]]

    def _check_count(self) -> None:
        refresh(self._connection, self._job.index)
        with self._connection.errors():
            old, new = (
                self._connection.client.count(index=i.concrete_name) for i in (self._old, self._job.index)
            )
        if old["_shards"]["failed"] or new["_shards"]["failed"]:
            raise Outage("some shards do not answer")
        if new["count"] < old["count"]:
            self._ledger.erase(self._subject)
            raise EngineError(
                f"{self._job.index.concrete_name} has {new['count']:,} of {old['count']:,} citations, "
                f"so {self._old.name} stays as it was"
            )

    @contextmanager
    def _loads_shut_out(self) -> Iterator[None]:
        indices, name = self._connection.client.indices, self._old.concrete_name

        def lift() -> None:
            with self._connection.errors():
                indices.put_settings(index=name, settings={"index.blocks.write": None})

        try:
            with self._connection.errors():
                indices.add_block(index=name, block="write")
            yield
        except BaseException:
            lift()
            raise

    def _uuid(self) -> str:
        return str(self._stats(self._job.index, metric="docs")["uuid"])

    def _stats(self, index: StoredIndex, **options: Any) -> Any:
        with self._connection.errors():
            found = self._connection.client.indices.stats(index=index.concrete_name, **options)["indices"]
        if not found:
            raise Outage(f"no shard of {index.concrete_name} answers")
        return found[index.concrete_name]
