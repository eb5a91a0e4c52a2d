"""An index is an alias of `NAME.1`. A rebuild fills `NAME.2`, and so on, and then moves the alias."""

import time
from dataclasses import replace

from probmesh.engine.connection import Connection
from probmesh.errors import EngineError
from probmesh.index import mapping
from probmesh.index.catalog import StoredIndex, create_generation, describe_index, profile_for
from probmesh.index.profile import Misses
from probmesh.vocabulary import Vocabulary

_GRACE_S, _LONGEST_WAIT_S = 2, 30


def next_generation(
    connection: Connection,
    old: StoredIndex,
    vocabulary: Vocabulary,
    model: tuple[str, Misses],
    shards: int | None,
) -> StoredIndex:
    """A new one, or the one that an interrupted rebuild with the same settings left."""
    number = old.concrete_name.rpartition(".")[2]
    name = f"{old.name}.{int(number) + 1 if number.isdecimal() else 1}"
    profile = replace(profile_for(old.name, vocabulary), identity=old.profile.identity, models=(model,))
    wanted_shards = shards or shard_count(connection, old)
    create_generation(connection, name, profile, vocabulary, wanted_shards, aliases=())
    new = replace(old, concrete_name=name, profile=profile, vocabulary=vocabulary)
    found = describe_index(connection, name)
    if not found or found.profile != profile or shard_count(connection, new) != wanted_shards:
        raise EngineError(
            f"{name} holds an unfinished rebuild with other settings: "
            "give the same ones to resume it, or delete that index"
        )
    return new


def shard_count(connection: Connection, index: StoredIndex) -> int:
    with connection.errors():
        found = connection.client.indices.get_settings(index=index.concrete_name)
    return int(found[index.concrete_name]["settings"]["index"]["number_of_shards"])


def promote(connection: Connection, old: StoredIndex, new: StoredIndex) -> None:
    """Move every alias in one step, the user's own too."""
    with connection.errors():
        aliases = connection.client.indices.get_alias(index=old.concrete_name)[old.concrete_name]["aliases"]
        moved = {name: options for name, options in aliases.items() if name != old.own_alias}
        moved[new.name] = {"filter": mapping.LIVE_CITATIONS}
        connection.client.indices.update_aliases(
            actions=[
                *({"remove": {"index": old.concrete_name, "alias": name}} for name in aliases),
                *({"add": {"index": new.concrete_name, "alias": name, **own}} for name, own in moved.items()),
            ]
        )


def retire(connection: Connection, old: StoredIndex) -> bool:
    """Delete a replaced index once its searches have ended. False if some still go on."""
    time.sleep(_GRACE_S)
    with connection.errors():
        for _ in range(_LONGEST_WAIT_S):
            found = connection.client.indices.stats(index=old.concrete_name, metric="search")
            if not found["_all"]["total"]["search"]["open_contexts"]:
                connection.client.indices.delete(index=old.concrete_name)
                return True
            time.sleep(1)
    return False
