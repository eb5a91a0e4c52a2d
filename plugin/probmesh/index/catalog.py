"""Finds or creates an index on an engine, with the vocabulary that it was built with."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from probmesh.engine.connection import Connection, describe_failure, flavour_of
from probmesh.engine.flavours import Flavour
from probmesh.errors import EngineError, InputError
from probmesh.index import mapping
from probmesh.index.archives import fetch_vocabulary, store_vocabulary
from probmesh.index.creation import create_if_absent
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
        return self.concrete_name if self.profile.is_enriched else _own_alias(self.concrete_name)


@dataclass(frozen=True, slots=True)
class StoredIndex(Description):
    vocabulary: Vocabulary


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name an index: use lower-case letters, digits, '.', '_' and '-'")


def describe_index(connection: Connection, name: str) -> Description | None:
    check_name(name)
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
    vocabulary = fetch_vocabulary(connection, found.profile, at_hand or packaged_vocabulary())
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
    store_vocabulary(connection, profile, vocabulary)
    create_if_absent(
        connection,
        index=concrete_name,
        aliases={name: {"filter": mapping.LIVE_CITATIONS} for name in (*aliases, _own_alias(concrete_name))},
        settings=mapping.settings() | {"number_of_shards": shards},
        mappings=mapping.mappings(profile),
    )


def record_model(connection: Connection, index: Description, label: str, misses: Misses) -> None:
    """Add to the profile's list of the models whose predictions the index has taken."""
    with connection.errors():
        found = connection.client.indices.get_mapping(index=index.concrete_name)
        meta = found[index.concrete_name]["mappings"]["_meta"]
        profile = Profile.from_meta(meta, index.name)
        if label not in dict(profile.models):
            # The user's own entries in `_meta` go unless they are sent again.
            updated = meta | replace(profile, models=(*profile.models, (label, misses))).to_meta()
            connection.client.indices.put_mapping(index=index.concrete_name, meta=updated)


def _own_alias(concrete_name: str) -> str:
    return f"{concrete_name}.own"
