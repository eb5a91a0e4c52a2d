"""Which of a strategy's free-text parts some citations match, asked of the engine in few requests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from probmesh.dsl.clauses import Query, boolean
from probmesh.dsl.translator import Translator
from probmesh.index import fields
from probmesh.logic.nodes import Node
from probmesh.search.snapshot import Snapshot, with_values

# A part with no MeSH term, and whether it stands under NOT.
Certain = tuple[Node, bool]

# Each word may take a clause for each of several fields, and the engine allows 1,024.
_WORDS_PER_REQUEST = 150


def matches(
    snapshot: Snapshot, translator: Translator, parts: Sequence[Certain], identifiers: Sequence[str]
) -> dict[str, set[int]]:
    """For each citation, the places in `parts` of those that it matches."""
    found: dict[str, set[int]] = defaultdict(set)
    for named in _named(translator, parts) if identifiers else ():
        query = boolean(filter=[with_values("_id", identifiers), boolean(should=named)])
        for page in snapshot.ranked(query, [fields.ID]):
            for hit in page:
                found[hit["_id"]].update(map(int, hit.get("matched_queries", ())))
    return found


def _named(translator: Translator, parts: Sequence[Certain]) -> Iterator[list[Query]]:
    clauses: list[Query] = []
    size = 0
    for place, (node, negated) in enumerate(parts):
        if clauses and size + node.size > _WORDS_PER_REQUEST:
            yield clauses
            clauses, size = [], 0
        clauses.append({"bool": {"filter": [translator.filters.of(node, negated)], "_name": str(place)}})
        size += node.size
    if clauses:
        yield clauses
