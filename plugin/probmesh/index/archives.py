"""Files that an index keeps beside itself in the engine: its vocabulary, and its models' term figures."""

import base64
import zlib
from collections.abc import Callable
from functools import lru_cache

from probmesh.engine.connection import Connection
from probmesh.errors import EngineError
from probmesh.files import cached_bytes
from probmesh.index.creation import create_hidden_index
from probmesh.index.profile import Profile
from probmesh.vocabulary import Vocabulary

# The gateway looks an index up for each request.
_opened = lru_cache(maxsize=4)(Vocabulary)


def store_vocabulary(connection: Connection, profile: Profile, vocabulary: Vocabulary) -> None:
    """Even the packaged one is stored, since a later release may package another."""
    create_hidden_index(connection, profile.vocabulary_index, {"properties": {"archive": {"type": "binary"}}})
    _store(connection, profile, profile.vocabulary, lambda: vocabulary.archive)


def fetch_vocabulary(connection: Connection, profile: Profile, at_hand: Vocabulary) -> Vocabulary:
    if profile.vocabulary == at_hand.fingerprint:
        return at_hand

    def download() -> bytes:
        if archive := _fetch(connection, profile, profile.vocabulary):
            return archive
        raise EngineError(f"the index's vocabulary is missing from {profile.vocabulary_index}")

    # The fingerprint comes from the engine, so it is encoded before it names a file.
    return _opened(cached_bytes(f"vocabulary-{profile.vocabulary.encode().hex()}.zip", download))


def store_term_figures(
    connection: Connection, profile: Profile, label: str, table: Callable[[], str]
) -> None:
    _store(connection, profile, f"figures {label}", lambda: zlib.compress(table().encode()))


def fetch_term_figures(connection: Connection, profile: Profile, label: str) -> str:
    """Empty if the model has none."""
    archive = _fetch(connection, profile, f"figures {label}")
    return zlib.decompress(archive).decode() if archive else ""


def _store(connection: Connection, profile: Profile, key: str, content: Callable[[], bytes]) -> None:
    with connection.errors():
        if not connection.client.exists(index=profile.vocabulary_index, id=key):
            document = {"archive": base64.b64encode(content()).decode()}
            connection.client.index(index=profile.vocabulary_index, id=key, document=document)


def _fetch(connection: Connection, profile: Profile, key: str) -> bytes:
    with connection.errors():
        stored = connection.client.options(ignore_status=404).get(index=profile.vocabulary_index, id=key).body
    return base64.b64decode(stored["_source"]["archive"]) if stored.get("found") else b""
