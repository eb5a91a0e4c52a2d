"""Where a request's body can hold a query. Anywhere else, `mesh` is a name that the user chose."""

from collections.abc import Callable
from typing import Any

from probmesh.errors import InputError

QUERY, REQUEST, AGGREGATION = "query", "request", "aggregation"
# Well past the 30 levels of queries that Elasticsearch allows.
MAX_DEPTH = 150

_ANY = "*"
_QUERY_KEYS = ("query", "filter", "must", "should", "must_not", "positive", "negative", "queries", "organic")
_COMPOUNDS = (
    *("bool", "boosting", "constant_score", "dis_max", "function_score", "script_score", "nested"),
    *("has_child", "has_parent", "pinned", "rule", "knn", "hybrid"),
)
_AGGREGATIONS = dict.fromkeys(("aggs", "aggregations"), "aggregations")
# For each kind of object, the kinds of its members. A list has the kind of its items.
_MEMBERS: dict[str, dict[str, str]] = {
    REQUEST: {
        **dict.fromkeys(("query", "post_filter", "index_filter", "filter"), QUERY),
        **dict.fromkeys(("source", "sub_searches", "requests", "request", "actions", "add"), REQUEST),
        **dict.fromkeys(("knn", "retriever"), "retriever"),
        **_AGGREGATIONS,
        "rescore": "rescore",
        "highlight": "highlight",
    },
    QUERY: dict.fromkeys(_COMPOUNDS, "compound"),
    "compound": dict.fromkeys(_QUERY_KEYS, QUERY) | {"functions": "compound"},
    "retriever": {"query": QUERY, "filter": QUERY, "rescore": "rescore", _ANY: "retriever"},
    "rescore": {"query": "rescore", "rescore_query": QUERY},
    "highlight": {"highlight_query": QUERY, "fields": "highlighted"},
    "highlighted": {_ANY: "highlight"},
    "aggregations": {_ANY: "named aggregation"},
    "named aggregation": {"filter": QUERY, "meta": "", **_AGGREGATIONS, _ANY: AGGREGATION},
    AGGREGATION: {
        "filters": "filters",
        "background_filter": QUERY,
        "highlight": "highlight",
        "sources": "aggregations",
    },
    "filters": {_ANY: QUERY},
}

# Gets an object with its kind, and a function that goes on into the members of it or of its replacement.
Visit = Callable[[str, dict[str, Any], Callable[[dict[str, Any]], dict[str, Any]]], Any]


def walk(value: Any, kind: str, visit: Visit, depth: int = 0) -> Any:
    """A copy in which `visit` has had its say on each object whose kind is known."""
    if depth > MAX_DEPTH:
        raise InputError(f"the request nests more than {MAX_DEPTH} levels deep")
    if isinstance(value, list):
        return [walk(item, QUERY if kind == "filters" else kind, visit, depth + 1) for item in value]
    if not isinstance(value, dict) or kind not in _MEMBERS:
        return value
    members = _MEMBERS[kind]

    def descend(own: dict[str, Any]) -> dict[str, Any]:
        return {k: walk(v, members.get(k, members.get(_ANY, "")), visit, depth + 1) for k, v in own.items()}

    return visit(kind, value, descend)
