"""A fixed view of an index, whose answers are whole or else an error."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

from probmesh.dsl.clauses import Query, constant
from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError, EngineOutage
from probmesh.index import fields
from probmesh.index.catalog import StoredIndex

_KEEP_ALIVE = "30m"
_PAGE_SIZE = 10_000
_LIMITS = {
    "too_many_(nested_)?clauses|maxClauseCount|too many disjunctions": (
        "the strategy has more clauses than this engine allows. Run it in parts, or raise the engine's "
        "indices.query.bool.max_clause_count (on Elasticsearch, its heap)."
    ),
    "expand(s|ed) to too many terms": (
        "a wildcard in a phrase stands for too many words. Give more letters before the wildcard."
    ),
    "nested depth": (
        "the strategy nests deeper than this engine allows. Raise its indices.query.bool.max_nested_depth."
    ),
}


class Snapshot:
    """Citations that are loaded or deleted meanwhile do not change what a snapshot answers."""

    def __init__(self, connection: Connection, index: StoredIndex) -> None:
        self.connection, self.index, self._flavour = connection, index, index.flavour
        opened = connection.send(self._flavour.open_snapshot(index.name, _KEEP_ALIVE))
        self._id = self._flavour.snapshot_id(opened)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        # An unclosed snapshot expires by itself, and a failure here must not hide an earlier one.
        with suppress(EngineError):
            self.connection.send(self._flavour.close_snapshot(self._id))

    def search(self, query: Query, **options: Any) -> dict[str, Any]:
        body = {"query": query, "pit": {"id": self._id, "keep_alive": _KEEP_ALIVE}, "size": 0, **options}
        with _explaining_limits():
            reply = self.connection.send(("POST", "/_search?allow_partial_search_results=false", body))
        self._id = reply.get("pit_id") or self._id
        shards = reply["_shards"]
        if reply["timed_out"]:
            raise EngineError("the search timed out, and a part of its hits would be misleading")
        if shards["failed"] or shards["successful"] < shards["total"]:
            reasons = "; ".join(map(describe_failure, shards.get("failures", ())))
            raise EngineOutage(
                f"only {shards['successful']} of the index's {shards['total']} shards answered. {reasons}"
            )
        return reply

    def count(self, query: Query) -> int:
        return int(self.search(query, track_total_hits=True)["hits"]["total"]["value"])

    def ranked(
        self, query: Query, source: Sequence[str] = (), limit: int | None = None, page_size: int = _PAGE_SIZE
    ) -> Iterator[list[dict[str, Any]]]:
        """Pages of hits, best first. A hit's `sort` starts with its score."""
        profile = self.index.profile
        order: list[Query] = [{"_score": {"order": "desc"}}, {profile.field(fields.ID): "asc"}]
        options: dict[str, Any] = {"sort": order, "track_total_hits": False, "_source": list(source) or False}
        if profile.is_enriched:
            # A document that has not been enriched yet has no identifier to sort by.
            order.append({"_seq_no": "asc"})
        elif not source:
            options["stored_fields"] = "_none_"
        while limit is None or limit > 0:
            size = min(page_size, limit or page_size)
            hits = self.search(query, size=size, **options)["hits"]["hits"]
            if hits:
                yield hits
            if len(hits) < size:
                return
            options["search_after"] = hits[-1]["sort"]
            limit = limit and limit - size

    def documents(self, identifiers: Sequence[str], source: Sequence[str]) -> list[dict[str, Any]]:
        query = constant(with_values("_id", identifiers))
        return [hit for page in self.ranked(query, source, len(identifiers)) for hit in page]

    def scores(self, query: Query, identifiers: Sequence[str]) -> dict[str, float]:
        """The scores of those among the citations that match."""
        among = {"bool": {"must": [query], "filter": [with_values("_id", identifiers)]}}
        return {
            identifier_of(hit): hit["sort"][0]
            for page in self.ranked(among, limit=len(identifiers))
            for hit in page
        }


def identifier_of(hit: dict[str, Any]) -> str:
    return str(hit.get("_id") or hit["sort"][1])


def with_values(field: str, values: Sequence[str]) -> Query:
    """Any number of values, although one `terms` clause takes only 65,536."""
    step = 60_000
    return {
        "bool": {
            "should": [
                {"match_none": {}},
                *({"terms": {field: values[i : i + step]}} for i in range(0, len(values), step)),
            ]
        }
    }


@contextmanager
def _explaining_limits() -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        for signs, explanation in _LIMITS.items():
            if re.search(signs, str(error), re.I):
                raise EngineError(f"{explanation}\n{error}") from None
        raise
