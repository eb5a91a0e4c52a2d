"""A fixed view of an index, whose answers are whole or else an error."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from probmesh.dsl.clauses import Query
from probmesh.engine.connection import Connection, describe_failure
from probmesh.engine.flavours import Flavour
from probmesh.errors import EngineError, EngineOutage
from probmesh.index import fields

_KEEP_ALIVE = "30m"
_PAGE_SIZE = 10_000
_BY_SCORE_THEN_ID = [{"_score": "desc"}, {fields.ID: "asc"}]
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

    def __init__(self, connection: Connection, index: str, flavour: Flavour) -> None:
        self._connection, self._flavour = connection, flavour
        self._id = flavour.snapshot_id(connection.send(flavour.open_snapshot(index, _KEEP_ALIVE)))

    def close(self) -> None:
        # An unclosed snapshot expires by itself, and a failure here must not hide an earlier one.
        with suppress(EngineError):
            self._connection.send(self._flavour.close_snapshot(self._id))

    def search(self, query: Query, **options: Any) -> dict[str, Any]:
        body = {"query": query, "pit": {"id": self._id, "keep_alive": _KEEP_ALIVE}, "size": 0, **options}
        with _explaining_limits():
            reply = self._connection.send(("POST", "/_search?allow_partial_search_results=false", body))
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
        self, query: Query, source: Sequence[str] = (), limit: int | None = None
    ) -> Iterator[list[dict[str, Any]]]:
        """Pages of hits, best first. A hit's `sort` holds its score and its identifier."""
        stored = {"_source": list(source)} if source else {"_source": False, "stored_fields": "_none_"}
        options: dict[str, Any] = {"sort": _BY_SCORE_THEN_ID, "track_total_hits": False, **stored}
        while limit is None or limit > 0:
            size = min(_PAGE_SIZE, limit or _PAGE_SIZE)
            hits = self.search(query, size=size, **options)["hits"]["hits"]
            if hits:
                yield hits
            if len(hits) < size:
                return
            options["search_after"] = hits[-1]["sort"]
            limit = limit and limit - size

    def scores(self, query: Query, identifiers: Sequence[str]) -> dict[str, float]:
        """The scores of those among the citations that match."""
        among = {"bool": {"must": [query], "filter": [with_values(fields.ID, identifiers)]}}
        return {
            hit["sort"][1]: hit["sort"][0]
            for page in self.ranked(among, limit=len(identifiers))
            for hit in page
        }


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
