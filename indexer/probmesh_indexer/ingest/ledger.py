"""Notes of how far a load or a rebuild has come. They live in the engine, so any machine can resume."""

from hashlib import sha256
from typing import TypeVar

import msgspec

from probmesh.engine.connection import Connection
from probmesh.index.catalog import StoredIndex
from probmesh.index.creation import create_hidden_index
from probmesh.iteration import batches

T = TypeVar("T")

SAVE_EVERY_S = 3.0


class Ledger:
    def __init__(self, connection: Connection, index: StoredIndex) -> None:
        self._connection, self._index = connection, index
        self._name, self._exists = f"{index.name}.progress", False

    def read(self, subjects: list[str], kind: type[T]) -> dict[str, T]:
        """The notes on those of the subjects that have one."""
        notes = {}
        for some in batches(subjects, 1000):
            with self._connection.errors():
                found = self._connection.client.mget(index=self._name, ids=list(map(self._key, some)))["docs"]
            for subject, document in zip(some, found, strict=True):
                if document.get("found"):
                    notes[subject] = msgspec.convert(document["_source"], kind)
        return notes

    def write(self, subject: str, note: object) -> None:
        if not self._exists:
            create_hidden_index(self._connection, self._name, {"enabled": False})
            self._exists = True
        with self._connection.errors():
            self._connection.client.index(
                index=self._name, id=self._key(subject), document=msgspec.to_builtins(note)
            )

    def erase(self, subject: str) -> None:
        with self._connection.errors():
            self._connection.client.options(ignore_status=404).delete(index=self._name, id=self._key(subject))

    def _key(self, subject: str) -> str:
        # An index that is deleted and made again under its name must not inherit the notes.
        return sha256(f"{self._index.profile.identity} {subject}".encode(errors="replace")).hexdigest()
