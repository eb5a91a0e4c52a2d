"""Reads and writes citations' documents. A write takes effect only if nobody has written since the read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError, Outage
from probmesh.index import fields
from probmesh.index.catalog import StoredIndex
from probmesh.index.sources import applied
from probmesh.review.answers import verdicts
from probmesh.review.log import AnswerLog
from probmesh_indexer.ingest.documents import Documents, versions_of
from probmesh_indexer.ingest.merge import Versions

# Elastic's advice is some tens of megabytes at most, and the engine refuses more than 100.
_BULK_BYTES = 10 << 20
_TOO_LARGE = 413
_REPLACED = "has been rebuilt or deleted meanwhile, or a rebuild has stopped in its last step"


@dataclass(frozen=True, slots=True)
class Stored:
    versions: Versions = ()
    precondition: dict[str, int] = field(default_factory=dict)
    verdicts: dict[str, str] = field(default_factory=dict)
    lacks_answers: bool = False  # the document does not reflect those verdicts yet


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    is_passing: bool  # another writer got there first, or the engine is busy


class Store:
    def __init__(self, connection: Connection, index: StoredIndex) -> None:
        self._connection, self._index = connection, index
        self._documents = Documents(index.vocabulary)
        self._answers = AnswerLog(connection, index.profile)

    def fetch(self, keys: Sequence[str]) -> dict[str, Stored]:
        profile = self._index.profile
        with self._connection.errors():
            response = self._connection.client.mget(
                index=self._index.own_alias,
                ids=keys,
                source_excludes=[profile.odds_field, profile.binary_field],
            )
        # Read after the documents, so that whoever writes one last has seen every answer.
        answers = {key: verdicts(history) for key, history in self._answers.read(keys).items()}
        stored = {key: Stored(verdicts=answers.get(key, {})) for key in keys}
        for found in response["docs"]:
            if "error" in found:
                raise Outage(f"the engine cannot read citation {found['_id']}: {self._reason(found)}")
            if found["found"]:
                precondition = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
                source, own = found["_source"], answers.get(found["_id"], {})
                lacks_answers = applied(source) != own and not source.get(fields.DELETED)
                stored[found["_id"]] = Stored(versions_of(source), precondition, own, lacks_answers)
        return stored

    def put(self, changed: Mapping[str, Versions], stored: Mapping[str, Stored]) -> dict[str, Failure]:
        """A citation with no versions is removed. Returns those that were not written."""
        failures: dict[str, Failure] = {}
        actions: dict[str, bytes] = {}
        size = 0
        for place, (key, versions) in enumerate(changed.items(), start=1):
            actions[key] = self._action(key, versions, stored[key])
            size += len(actions[key])
            if size > _BULK_BYTES or place == len(changed):
                failures |= self._send(actions)
                actions, size = {}, 0
        return failures

    def _action(self, key: str, versions: Versions, stored: Stored) -> bytes:
        verb = "delete" if not versions else "index" if stored.precondition else "create"
        documents = [self._documents.of(versions, stored.verdicts)] if versions else []
        lines = [{verb: {"_id": key, **stored.precondition}}, *documents]
        return msgspec.json.Encoder().encode_lines(lines)

    def _send(self, actions: dict[str, bytes]) -> dict[str, Failure]:
        body: Any = b"".join(actions.values())
        with self._connection.errors():
            # Should the index be deleted in mid-run, the engine must not make a bare one in its place.
            response = self._connection.client.options(ignore_status=_TOO_LARGE).bulk(
                index=self._index.own_alias, operations=body, require_alias=True
            )
        if response.meta.status == _TOO_LARGE:
            if len(actions) == 1:
                return dict.fromkeys(
                    actions, Failure("it is larger than the engine's limit on a request", False)
                )
            items, half = list(actions.items()), len(actions) // 2
            return self._send(dict(items[:half])) | self._send(dict(items[half:]))
        results = zip(actions, (next(iter(item.values())) for item in response["items"]), strict=True)
        return {key: self._failure(key, result) for key, result in results if "error" in result}

    def _failure(self, key: str, result: dict[str, Any]) -> Failure:
        reason, status = self._reason(result), result["status"]
        if status not in (400, 409, 429) and status < 500:
            raise EngineError(f"the engine did not store citation {key}: {reason}")
        return Failure(reason, is_passing=status != 400)

    def _reason(self, result: dict[str, Any]) -> str:
        reason = describe_failure(result)
        if "index_not_found" in reason or "index write (api)" in reason:
            raise EngineError(f"the index {self._index.name} {_REPLACED}: run the command again ({reason})")
        return reason
