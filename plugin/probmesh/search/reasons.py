"""Each hit's reason in brief: the terms and words of the strategy that it has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from probmesh.index import fields
from probmesh.index.features import features_of, stored_probabilities
from probmesh.index.fields import APPLIED
from probmesh.index.sources import applied
from probmesh.index.term_names import term_name
from probmesh.logic.formula import stored_keys
from probmesh.logic.nodes import Node
from probmesh.search.matching import matches
from probmesh.search.results import rounded
from probmesh.search.search import Search
from probmesh.vocabulary import Vocabulary

# With whether it stands under NOT.
_Leaf = tuple[Node, bool]


@dataclass(frozen=True, slots=True)
class Reason:
    """`probability` is None for free text, which is certain. `against` says that it stands under NOT."""

    label: str
    probability: float | None
    against: bool
    reviewed: bool = False


def reasons(search: Search, identifiers: Sequence[str]) -> dict[str, list[Reason]]:
    """Terms come first, the most probable leading. Of an explosion, only the most probable term is given."""
    vocabulary, profile, leaves = search.index.vocabulary, search.index.profile, search.strategy.used_leaves()
    asking: dict[str, set[_Leaf]] = defaultdict(set)
    for leaf, negated in leaves:
        for key in stored_keys(leaf.node, vocabulary):
            asking[key].add((leaf.node, negated))
    texts = list({(leaf.node, negated): leaf for leaf, negated in leaves if leaf.node.is_certain}.items())
    matched = matches(search.snapshot, search.translator, [part for part, _ in texts], identifiers)
    found: dict[str, list[Reason]] = {}
    for hit in search.snapshot.documents(identifiers, [profile.odds_field, profile.field(APPLIED)]):
        terms = _terms(profile.part_of(hit.get("_source", {})), asking, vocabulary)
        words = (texts[place] for place in sorted(matched[hit["_id"]]))
        found[hit["_id"]] = [*terms, *(Reason(leaf.reading, None, negated) for (_, negated), leaf in words)]
    return found


def _terms(
    part: dict[str, Any], asking: Mapping[str, set[_Leaf]], vocabulary: Vocabulary
) -> Iterator[Reason]:
    served: set[_Leaf] = set()
    for term, p in sorted(stored_probabilities(part.get(fields.ODDS, {})).items(), key=lambda item: -item[1]):
        leaves = {leaf for key in features_of(vocabulary).keys(*term) for leaf in asking.get(key, ())}
        # A term on both sides, as Humans is in `not (exp Animals/ not Humans/)`, speaks for the hit.
        leaves = {leaf for leaf in leaves if not leaf[1]} or leaves
        if leaves - served:
            against = all(negated for _, negated in leaves)
            yield Reason(
                term_name(term, vocabulary), rounded(p), against, term[1].key(term[0]) in applied(part)
            )
        served |= leaves
