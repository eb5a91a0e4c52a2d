"""All that differs between Elasticsearch and OpenSearch."""

import re
from collections.abc import Container
from enum import StrEnum
from typing import Any
from urllib.parse import quote

# Without this OpenSearch stops a wildcard inside a phrase at 128 words. Elasticsearch refuses the parameter.
_OPENSEARCH_EXPANSIONS = 1024

_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+|; *compatible-with=\d+")
# Elastic's clients refuse an answer without this header.
PRODUCT_HEADER = "X-Elastic-Product"

Request = tuple[str, str, dict[str, Any] | None]


def plain_media_type(header: str) -> str:
    """Elastic's clients send media types of their own, which OpenSearch refuses."""
    return _VENDOR_TYPE.sub("", header)


class Flavour(StrEnum):
    ELASTICSEARCH = "elasticsearch"
    OPENSEARCH = "opensearch"

    @classmethod
    def of(cls, response_headers: Container[str]) -> "Flavour":
        return cls.ELASTICSEARCH if PRODUCT_HEADER in response_headers else cls.OPENSEARCH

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
