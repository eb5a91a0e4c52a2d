"""Each hit's reason in brief: the terms and words of the strategy that it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from probmesh.index import fields
from probmesh.index.features import features_of, stored_probabilities
from probmesh.index.fields import APPLIED
from probmesh.index.sources import applied
from probmesh.index.term_names import term_name
from probmesh.logic.formula import stored_keys
from probmesh.search.matching import matches
from probmesh.search.results import rounded
from probmesh.search.search import Search


@dataclass(frozen=True, slots=True)
class Reason:
    """`probability` is None for free text, which is certain. `against` says that it stands under NOT."""

    label: str
    probability: float | None
    against: bool
    reviewed: bool = False


def reasons(search: Search, identifiers: Sequence[str]) -> dict[str, list[Reason]]:
    """Terms come first, the most probable leading."""
    vocabulary, profile = search.index.vocabulary, search.index.profile
    features, leaves = features_of(vocabulary), search.strategy.used_leaves()
    keys = {
        side: {
            key for leaf, negated in leaves if negated == side for key in stored_keys(leaf.node, vocabulary)
        }
        for side in (False, True)
    }
    texts = list({(leaf.node, negated): leaf for leaf, negated in leaves if leaf.node.is_certain}.items())
    matched = matches(search.snapshot, search.translator, [part for part, _ in texts], identifiers)
    found: dict[str, list[Reason]] = {}
    for hit in search.snapshot.documents(identifiers, [profile.odds_field, profile.field(APPLIED)]):
        part = profile.part_of(hit.get("_source", {}))
        probabilities = stored_probabilities(part.get(fields.ODDS, {}))
        # A term on both sides, as Humans is in `exp Animals/ not Humans/` under NOT, speaks for the hit.
        terms = [
            Reason(
                term_name(term, vocabulary), rounded(p), not sides[0], term[1].key(term[0]) in applied(part)
            )
            for term, p in sorted(probabilities.items(), key=lambda item: -item[1])
            if any(sides := [not own.isdisjoint(features.keys(*term)) for own in keys.values()])
        ]
        words = (texts[place] for place in sorted(matched[hit["_id"]]))
        found[hit["_id"]] = [*terms, *(Reason(leaf.reading, None, negated) for (_, negated), leaf in words)]
    return found
