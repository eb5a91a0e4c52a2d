"""Every answer ever given, in an index of its own, so that they outlast the citations' documents."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError, EngineOutage
from probmesh.index.creation import create_hidden_index
from probmesh.index.profile import Profile
from probmesh.review.answers import Answer

FORMAT_VERSION = 1
_APPEND = "ctx._source.answers.addAll(params.answers)"
_CONFLICT_RETRIES = 50


class AnswerLog:
    def __init__(self, connection: Connection, profile: Profile) -> None:
        self._connection, self._name = connection, profile.answers_index

    def read(self, identifiers: Sequence[str]) -> dict[str, list[Answer]]:
        """The histories of those citations that have one, up to this moment."""
        with self._connection.errors():
            found = (
                self._connection.client.mget(index=self._name, ids=identifiers)["docs"] if identifiers else []
            )
        for document in found:
            if "error" in document and "index_not_found" not in (reason := describe_failure(document)):
                kind = EngineError if "security" in reason else EngineOutage
                raise kind(f"cannot read the answers in {self._name}: {reason}")
        return {document["_id"]: self._history(document) for document in found if document.get("found")}

    def everything(self) -> Iterator[tuple[str, list[Answer]]]:
        for document in self._connection.scan(self._name) if self._exists() else ():
            yield document["_id"], self._history(document)

    def append(self, answers: Mapping[str, Sequence[Answer]]) -> None:
        operations: list[dict[str, Any]] = []
        for identifier, own in answers.items():
            added = {"answers": msgspec.to_builtins(own)}
            operations += [
                {"update": {"_id": identifier, "retry_on_conflict": _CONFLICT_RETRIES}},
                {
                    "script": {"source": _APPEND, "params": added},
                    "upsert": {"format_version": FORMAT_VERSION} | added,
                },
            ]
        if operations and not self._exists():
            create_hidden_index(self._connection, self._name, {"enabled": False})
        self._send(operations)

    def move(self, new_identifiers: Mapping[str, str]) -> None:
        """For citations that are merged into others."""
        for old, history in self.read(list(new_identifiers)).items():
            self.append({new_identifiers[old]: history})
            self._send([{"delete": {"_id": old}}])

    def _exists(self) -> bool:
        with self._connection.errors():
            return bool(self._connection.client.indices.exists(index=self._name))

    def _send(self, operations: list[dict[str, Any]]) -> None:
        if not operations:
            return
        with self._connection.errors():
            response = self._connection.client.bulk(index=self._name, operations=operations, refresh=True)
        for result in (result for item in response["items"] for result in item.values() if "error" in result):
            raise EngineError(f"the answers on {result['_id']} were not stored: {describe_failure(result)}")

    def _history(self, document: dict[str, Any]) -> list[Answer]:
        if document["_source"]["format_version"] > FORMAT_VERSION:
            raise EngineError(f"{self._name} has answers from a later release: upgrade probmesh")
        return msgspec.convert(document["_source"]["answers"], list[Answer])
