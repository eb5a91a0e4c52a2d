"""All that differs between Elasticsearch and OpenSearch."""

from enum import StrEnum
from typing import Any
from urllib.parse import quote

# Without this OpenSearch stops a wildcard inside a phrase at 128 words. Elasticsearch refuses the parameter.
_OPENSEARCH_EXPANSIONS = 1024

Request = tuple[str, str, dict[str, Any] | None]


class Flavour(StrEnum):
    ELASTICSEARCH = "elasticsearch"
    OPENSEARCH = "opensearch"

    def regexp_rule(self, pattern: str) -> dict[str, Any]:
        limit = {"max_expansions": _OPENSEARCH_EXPANSIONS} if self is Flavour.OPENSEARCH else {}
        return {"pattern": pattern, **limit}

    def word_order(self, ordered: bool) -> dict[str, Any]:
        if self is Flavour.OPENSEARCH:
            return {"mode": "ordered" if ordered else "unordered"}
        return {"ordered": ordered}

    def open_snapshot(self, index: str, keep_alive: str) -> Request:
        route = "_search/point_in_time" if self is Flavour.OPENSEARCH else "_pit"
        return "POST", f"/{quote(index, safe='')}/{route}?keep_alive={keep_alive}", None

    def snapshot_id(self, reply: dict[str, Any]) -> str:
        return str(reply["pit_id" if self is Flavour.OPENSEARCH else "id"])

    def close_snapshot(self, snapshot: str) -> Request:
        if self is Flavour.OPENSEARCH:
            return "DELETE", "/_search/point_in_time", {"pit_id": [snapshot]}
        return "DELETE", "/_pit", {"id": snapshot}
