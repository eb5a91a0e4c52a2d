"""Writes a batch of records: read what is stored, merge, predict, and write unless another writer has."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec

from probmesh.engine.address import Address
from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError
from probmesh.index.catalog import StoredIndex
from probmesh.index.fields import Origin
from probmesh.index.profile import Misses
from probmesh_indexer.citation import Citation, Deletion, Reject
from probmesh_indexer.completion import completed
from probmesh_indexer.indexer import Text
from probmesh_indexer.ingest.documents import Documents, state_of
from probmesh_indexer.ingest.merge import DifferentStudy, Entry, State, merge
from probmesh_indexer.ingest.misses import misses_of
from probmesh_indexer.models import Model, load_model

_ATTEMPTS = 9
_FIRST_PAUSE_S = 0.1
# Another writer got there first, or the engine is busy.
_WORTH_RETRYING = (409, 429, 503)
_BAD_DOCUMENT = 400


@dataclass(frozen=True, slots=True)
class Job:
    """What a worker process needs in order to write."""

    address: Address
    index: StoredIndex
    model: str
    ignore_headings: bool


@dataclass(slots=True)
class Summary:
    """`outcomes` counts records by what became of them, and `origins` those written by who indexed them."""

    outcomes: Counter[str] = field(default_factory=Counter)
    origins: Counter[Origin] = field(default_factory=Counter)
    unplaced_headings: set[str] = field(default_factory=set)
    models: dict[str, Misses] = field(default_factory=dict)
    rejects: list[Reject] = field(default_factory=list)

    def add(self, other: "Summary") -> None:
        """Add another's counts. Rejects are reported as they occur, and not kept."""
        self.outcomes += other.outcomes
        self.origins += other.origins
        self.unplaced_headings |= other.unplaced_headings
        self.models |= other.models


@dataclass(frozen=True, slots=True)
class _Stored:
    state: State | None = None
    precondition: dict[str, int] = field(default_factory=dict)


class Writer:
    def __init__(self, job: Job) -> None:
        self._job = job

    @cached_property
    def _connection(self) -> Connection:
        return Connection(self._job.address)

    @cached_property
    def _documents(self) -> Documents:
        return Documents(self._job.index.profile, self._job.index.vocabulary)

    @cached_property
    def _model(self) -> Model:
        vocabulary = self._job.index.vocabulary
        # The command has shown the model's warnings already.
        return completed(load_model(self._job.model, vocabulary, lambda warning: None), vocabulary)

    @cached_property
    def _misses(self) -> Misses:
        return misses_of(self._model.manifest)

    def write(self, records: Sequence[Citation | Deletion]) -> Summary:
        pending: dict[str, list[State]] = defaultdict(list)
        for record in records:
            ignored = self._job.ignore_headings
            pending[record.id].append(
                Entry.of(record, headings_ignored=ignored) if isinstance(record, Citation) else record
            )
        summary = Summary()
        for attempt in range(_ATTEMPTS):
            pending = self._attempt(pending, summary)
            if not pending:
                return summary
            time.sleep(_FIRST_PAUSE_S * 2**attempt)
        raise EngineError(
            f"the engine stayed too busy to take {len(pending)} citations; run the command again"
        )

    def _attempt(self, pending: dict[str, list[State]], summary: Summary) -> dict[str, list[State]]:
        """Write what can be written, and return what has to be tried again."""
        stored = self._fetch(list(pending))
        merged = {key: _folded(key, stored[key].state, states, summary) for key, states in pending.items()}
        merged |= self._predict(merged)
        results = self._bulk(
            {key: state for key, state in merged.items() if state != stored[key].state}, stored
        )
        again = {}
        for key, state in merged.items():
            result = results.get(key, {})
            if result.get("status") in _WORTH_RETRYING:
                again[key] = pending[key]
            elif result.get("status") == _BAD_DOCUMENT:
                summary.rejects.append(Reject(f"citation {key}", describe_failure(result)))
            elif "error" in result:
                raise EngineError(f"the engine did not store citation {key}: {describe_failure(result)}")
            elif pending[key]:
                self._count(summary, stored[key].state, pending[key], state)
        return again

    def _fetch(self, keys: list[str]) -> dict[str, _Stored]:
        profile = self._job.index.profile
        with self._connection.errors():
            response = self._connection.client.mget(
                index=self._job.index.name,
                ids=keys,
                source_excludes=[profile.odds_field, profile.binary_field],
            )
        stored = dict.fromkeys(keys, _Stored())
        for found in response["docs"]:
            if "error" in found:
                raise EngineError(
                    f"the engine cannot read citation {found['_id']}: {describe_failure(found)}"
                )
            if found["found"]:
                precondition = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
                stored[found["_id"]] = _Stored(state_of(found["_source"]), precondition)
        return stored

    def _predict(self, states: dict[str, State]) -> dict[str, Entry]:
        entries = {
            key: state for key, state in states.items() if isinstance(state, Entry) and state.needs_model
        }
        stale = {key: entry for key, entry in entries.items() if entry.model != self._model.label}
        predictions = (
            self._model.indexer.predict([Text.of(entry.citation) for entry in stale.values()])
            if stale
            else []
        )
        return {
            key: replace(entry, predictions=terms, model=self._model.label)
            for (key, entry), terms in zip(stale.items(), predictions, strict=True)
        }

    def _bulk(self, changed: dict[str, State], stored: dict[str, _Stored]) -> dict[str, dict[str, Any]]:
        lines = []
        for key, state in changed.items():
            precondition = stored[key].precondition
            lines += [
                {"index" if precondition else "create": {"_id": key, **precondition}},
                self._documents.of(state),
            ]
        if not lines:
            return {}
        body: Any = msgspec.json.Encoder().encode_lines(lines)
        with self._connection.errors():
            # Should the index be deleted in mid-run, the engine must not make a bare one in its place.
            response = self._connection.client.bulk(
                index=self._job.index.name, operations=body, require_alias=True
            )
        return {key: next(iter(item.values())) for key, item in zip(changed, response["items"], strict=True)}

    def _count(self, summary: Summary, before: State | None, incoming: list[State], after: State) -> None:
        summary.outcomes["repeated"] += len(incoming) - 1
        summary.outcomes[_outcome(before, incoming[-1], after)] += 1
        if isinstance(after, Entry) and after != before:
            summary.origins[after.origin] += 1
            if after.needs_model:
                summary.models[after.model] = self._misses
            if not after.headings_ignored:
                summary.unplaced_headings |= self._job.index.vocabulary.unplaced(
                    h.id for h in after.citation.mesh
                )


def _folded(key: str, stored: State | None, incoming: list[State], summary: Summary) -> State:
    """Merge the records in turn. One that is rejected is taken off the list."""
    state = stored or incoming[0]
    for record in list(incoming):
        try:
            state = merge(state, record)
        except DifferentStudy as error:
            incoming.remove(record)
            summary.rejects.append(Reject(f"citation {key}", str(error)))
    return state


def _outcome(before: State | None, incoming: State, after: State) -> str:
    if isinstance(after, Deletion):
        return "deleted" if isinstance(incoming, Deletion) else "left deleted"
    if not isinstance(before, Entry):
        return "added"
    if after != before:
        return "updated"
    is_same = isinstance(incoming, Entry) and incoming.citation == before.citation
    return "unchanged" if is_same else "kept as stored"
