"""Finds or creates an index on an engine, with the vocabulary that it was built with."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from probmesh.engine.connection import Connection, describe_failure, flavour_of
from probmesh.engine.flavours import Flavour
from probmesh.errors import EngineError, InputError
from probmesh.files import cached_bytes
from probmesh.index import mapping
from probmesh.index.profile import Misses, Profile
from probmesh.vocabulary import Vocabulary, packaged_vocabulary

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")


@dataclass(frozen=True, slots=True)
class StoredIndex:
    name: str
    profile: Profile
    vocabulary: Vocabulary
    flavour: Flavour


def find_index(connection: Connection, name: str) -> StoredIndex | None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name an index: use lower-case letters, digits, '.', '_' and '-'")
    with connection.errors():
        response = connection.client.options(ignore_status=404).indices.get_mapping(index=name)
    try:
        if response.meta.status == 404 and "index_not_found" in describe_failure(response.body):
            return None
        metas = [index["mappings"].get("_meta", {}) for index in response.body.values()]
    except (AttributeError, KeyError, TypeError):
        raise EngineError(f"{connection.place} does not answer as Elasticsearch or OpenSearch does") from None
    if len(metas) != 1:
        raise EngineError(f"{name} stands for {len(metas)} indices, and must stand for one")
    profile = Profile.from_meta(metas[0], name)
    return StoredIndex(name, profile, _fetch_vocabulary(connection, profile), flavour_of(response))


def open_index(connection: Connection, name: str) -> StoredIndex:
    if index := find_index(connection, name):
        return index
    raise EngineError(f"{connection.place} has no index called {name}: load citations with mesh-ingest first")


def create_index(connection: Connection, name: str, vocabulary: Vocabulary) -> StoredIndex:
    """Create the index behind the alias `name`. If another command does so first, its index is returned."""
    # Even the packaged vocabulary is stored, since a later release may package another.
    profile = Profile(
        vocabulary=vocabulary.fingerprint, vocabulary_index=f"{name}.vocabulary", mesh_year=vocabulary.year
    )
    _create(
        connection,
        index=profile.vocabulary_index,
        settings={"hidden": True, "auto_expand_replicas": "0-1"},
        mappings={"properties": {"archive": {"type": "binary"}}},
    )
    with connection.errors():
        document = {"archive": base64.b64encode(vocabulary.archive).decode()}
        connection.client.index(index=profile.vocabulary_index, id=profile.vocabulary, document=document)
    _create(
        connection,
        index=f"{name}.1",
        aliases={name: {"filter": mapping.LIVE_CITATIONS}},
        settings=mapping.settings(),
        mappings=mapping.mappings(profile),
    )
    return open_index(connection, name)


def record_models(connection: Connection, name: str, models: Mapping[str, Misses]) -> None:
    """Add to the profile's list of the models whose predictions the index has taken."""
    profile = open_index(connection, name).profile
    updated = replace(profile, models=tuple({**dict(profile.models), **models}.items()))
    if updated != profile:
        with connection.errors():
            connection.client.indices.put_mapping(index=name, meta=updated.to_meta())


def _create(connection: Connection, **request: Any) -> None:
    with connection.errors():
        response = connection.client.options(ignore_status=400).indices.create(**request)
    if response.meta.status == 400 and "already_exists" not in (failure := describe_failure(response.body)):
        raise EngineError(f"cannot create the index {request['index']}: {failure}")


def _fetch_vocabulary(connection: Connection, profile: Profile) -> Vocabulary:
    if profile.vocabulary == packaged_vocabulary().fingerprint:
        return packaged_vocabulary()

    def download() -> bytes:
        with connection.errors():
            stored = connection.client.get(index=profile.vocabulary_index, id=profile.vocabulary)
        return base64.b64decode(stored["_source"]["archive"])

    # The fingerprint comes from the engine, so it is encoded before it names a file.
    return Vocabulary(cached_bytes(f"vocabulary-{profile.vocabulary.encode().hex()}.zip", download))
