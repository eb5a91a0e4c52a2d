"""Finds or creates an index on an engine, with the vocabulary that it was built with."""

import base64
import re
import secrets
from collections.abc import Mapping, Sequence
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
class Description:
    name: str
    concrete_name: str
    profile: Profile
    flavour: Flavour

    @property
    def own_alias(self) -> str:
        """Loads write through this, so that none goes on into a rebuilt index of another vocabulary."""
        return _own_alias(self.concrete_name)


@dataclass(frozen=True, slots=True)
class StoredIndex(Description):
    vocabulary: Vocabulary


def describe_index(connection: Connection, name: str) -> Description | None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name an index: use lower-case letters, digits, '.', '_' and '-'")
    with connection.errors():
        response = connection.client.options(ignore_status=404).indices.get_mapping(index=name)
    try:
        if response.meta.status == 404 and "index_not_found" in describe_failure(response.body):
            return None
        metas = {own: index["mappings"].get("_meta", {}) for own, index in response.body.items()}
    except (AttributeError, KeyError, TypeError):
        raise EngineError(f"{connection.place} does not answer as Elasticsearch or OpenSearch does") from None
    if len(metas) != 1:
        raise EngineError(f"{name} stands for {len(metas)} indices, and must stand for one")
    [(concrete_name, meta)] = metas.items()
    return Description(name, concrete_name, Profile.from_meta(meta, name), flavour_of(response))


def find_index(connection: Connection, name: str, at_hand: Vocabulary | None = None) -> StoredIndex | None:
    if not (found := describe_index(connection, name)):
        return None
    vocabulary = _fetch_vocabulary(connection, found.profile, at_hand or packaged_vocabulary())
    return StoredIndex(name, found.concrete_name, found.profile, found.flavour, vocabulary)


def open_index(connection: Connection, name: str, at_hand: Vocabulary | None = None) -> StoredIndex:
    if index := find_index(connection, name, at_hand):
        return index
    raise EngineError(f"{connection.place} has no index called {name}: load citations with mesh-ingest first")


def profile_for(name: str, vocabulary: Vocabulary) -> Profile:
    return Profile(
        identity=secrets.token_hex(8),
        vocabulary=vocabulary.fingerprint,
        vocabulary_index=f"{name}.vocabulary",
        mesh_year=vocabulary.year,
    )


def create_index(connection: Connection, name: str, vocabulary: Vocabulary, shards: int) -> StoredIndex:
    """Create the index behind the alias `name`. If another command does so first, its index is returned."""
    create_generation(connection, f"{name}.1", profile_for(name, vocabulary), vocabulary, shards, [name])
    return open_index(connection, name)


def create_generation(
    connection: Connection,
    concrete_name: str,
    profile: Profile,
    vocabulary: Vocabulary,
    shards: int,
    aliases: Sequence[str],
) -> None:
    # Even the packaged vocabulary is stored, since a later release may package another.
    create_hidden_index(connection, profile.vocabulary_index, {"properties": {"archive": {"type": "binary"}}})
    with connection.errors():
        document = {"archive": base64.b64encode(vocabulary.archive).decode()}
        connection.client.index(index=profile.vocabulary_index, id=profile.vocabulary, document=document)
    _create(
        connection,
        index=concrete_name,
        aliases={name: {"filter": mapping.LIVE_CITATIONS} for name in (*aliases, _own_alias(concrete_name))},
        settings=mapping.settings() | {"number_of_shards": shards},
        mappings=mapping.mappings(profile),
    )


def create_hidden_index(connection: Connection, name: str, mappings: dict[str, Any]) -> None:
    _create(
        connection, index=name, settings={"hidden": True, "auto_expand_replicas": "0-1"}, mappings=mappings
    )


def record_models(connection: Connection, index: StoredIndex, models: Mapping[str, Misses]) -> None:
    """Add to the profile's list of the models whose predictions the index has taken."""
    profile = open_index(connection, index.concrete_name, index.vocabulary).profile
    updated = replace(profile, models=tuple({**dict(profile.models), **models}.items()))
    if updated != profile:
        with connection.errors():
            connection.client.indices.put_mapping(index=index.concrete_name, meta=updated.to_meta())


def _own_alias(concrete_name: str) -> str:
    return f"{concrete_name}.own"


def _create(connection: Connection, **request: Any) -> None:
    with connection.errors():
        response = connection.client.options(ignore_status=400).indices.create(**request)
    if response.meta.status == 400 and "already_exists" not in (failure := describe_failure(response.body)):
        raise EngineError(f"cannot create the index {request['index']}: {failure}")


def _fetch_vocabulary(connection: Connection, profile: Profile, at_hand: Vocabulary) -> Vocabulary:
    if profile.vocabulary == at_hand.fingerprint:
        return at_hand

    def download() -> bytes:
        with connection.errors():
            stored = connection.client.get(index=profile.vocabulary_index, id=profile.vocabulary)
        return base64.b64decode(stored["_source"]["archive"])

    # The fingerprint comes from the engine, so it is encoded before it names a file.
    return Vocabulary(cached_bytes(f"vocabulary-{profile.vocabulary.encode().hex()}.zip", download))
