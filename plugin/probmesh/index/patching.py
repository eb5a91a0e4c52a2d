"""Changes some fields of stored documents. A change counts only if nobody has written since the read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError, Outage
from probmesh.patience import patiently

# A partial document would be merged into the stored objects, and leave their old keys behind.
_REPLACE = (
    "for (def entry : params.fields.entrySet()) { if (entry.getValue() == null) "
    "{ ctx._source.remove(entry.getKey()); } else { ctx._source[entry.getKey()] = entry.getValue(); } }"
)

Source = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Place:
    id: str
    routing: str | None = None

    @classmethod
    def of(cls, hit: Mapping[str, Any]) -> "Place":
        return cls(hit["_id"], hit.get("_routing"))

    @property
    def address(self) -> dict[str, str]:
        return {"_id": self.id, **({"routing": self.routing} if self.routing else {})}


@dataclass(slots=True)
class Patched:
    written: set[Place] = field(default_factory=set)
    refused: dict[Place, str] = field(default_factory=dict)


def patch(
    connection: Connection,
    index: str,
    places: Sequence[Place],
    read: Sequence[str],
    change: Callable[[dict[Place, Source]], Mapping[Place, Source]],
    *,
    refresh: bool = False,
    patience: float | None = None,
) -> Patched:
    """`change` gets the fields in `read`, and gives top-level fields to replace, or with None to remove.

    It is called again for documents that were written meanwhile. Deleted ones stay deleted.
    """
    waiting, outcome = list(places), Patched()

    def attempt() -> None:
        with connection.errors():
            response = connection.client.mget(
                index=index, docs=[place.address for place in waiting], source_includes=list(read)
            )
        if failed := next((document for document in response["docs"] if "error" in document), None):
            kind = EngineError if "index_not_found" in describe_failure(failed) else Outage
            raise kind(f"the engine cannot read {failed['_id']}: {describe_failure(failed)}")
        stored = {place: own for place, own in zip(waiting, response["docs"], strict=True) if own["found"]}
        changes = change({place: own.get("_source", {}) for place, own in stored.items()})
        operations: list[Source] = []
        for place, fields in changes.items():
            unchanged = {f"if{name}": stored[place][name] for name in ("_seq_no", "_primary_term")}
            script = {"source": _REPLACE, "params": {"fields": fields}}
            operations += [{"update": place.address | unchanged}, {"script": script}]
        results = zip(changes, _send(connection, index, operations, refresh), strict=True)
        passing = {}
        for place, result in results:
            if "error" not in result:
                outcome.written.add(place)
            elif result["status"] in (404, 409, 429) or result["status"] >= 500:
                passing[place] = describe_failure(result)
            elif result["status"] == 400:
                outcome.refused[place] = describe_failure(result)
            else:
                raise EngineError(f"the engine did not store {place.id}: {describe_failure(result)}")
        waiting[:] = passing
        if waiting:
            raise Outage(f"the engine did not take {len(waiting)} documents: {passing[waiting[0]]}")

    if waiting:
        patiently(attempt, patience)
    return outcome


def _send(connection: Connection, index: str, operations: list[Source], refresh: bool) -> list[Source]:
    if not operations:
        return []
    with connection.errors():
        # No engine is known to run a pipeline on a scripted update, and none should.
        response = connection.client.bulk(
            index=index, operations=operations, pipeline="_none", refresh=refresh
        )
    return [item["update"] for item in response["items"]]
