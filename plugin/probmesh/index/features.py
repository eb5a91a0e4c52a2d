"""Turns term probabilities into the index's two term fields, adding each subtree's OR."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from probmesh.index.terms import (
    ANIMALS,
    HUMANS,
    NON_HUMAN_ANIMALS,
    PLAIN,
    Aspect,
    Term,
    parse_key,
    subtree_of,
)
from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import QUALIFIERS

CERTAIN_ODDS = 2.0**120
# The engine adds 1 to the odds in single precision, where smaller ones would vanish and lose the hit.
_LEAST_HAZARD = 1e-6
# However many uncertain terms a subtree has, it stays far short of certainty.
_GREATEST_UNCERTAIN_HAZARD = 14.0
_SIGNIFICANT_BITS = 9


class Features:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.keys = lru_cache(maxsize=200_000)(self._keys_of)

    def hazards(self, probabilities: dict[Term, float]) -> dict[str, float]:
        """Each stored key's -ln(1-p), which adds up over a subtree."""
        hazards: dict[str, float] = defaultdict(float)
        for term, p in probabilities.items():
            hazard = math.inf if p >= 1 else -math.log1p(-p)
            for key in self.keys(*term):
                hazards[key] += hazard
        return hazards

    def odds(self, probabilities: dict[Term, float]) -> dict[str, float]:
        hazards = self.hazards(probabilities)
        values = np.fromiter(hazards.values(), float, len(hazards))
        uncertain = np.expm1(values.clip(_LEAST_HAZARD, _GREATEST_UNCERTAIN_HAZARD))
        odds = np.where(np.isinf(values), CERTAIN_ODDS, uncertain)
        return dict(zip(hazards, _for_the_engine(odds), strict=True))

    def binary(self, terms: Iterable[Term]) -> list[str]:
        return sorted({key for term in terms for key in self.keys(*term)})

    def _keys_of(self, heading: str, aspect: Aspect) -> tuple[str, ...]:
        """The key of a term and of each stored set that holds it."""
        ancestors = self._vocabulary.ancestors(heading)
        roots = (*ancestors, heading) if self._vocabulary.has_narrower(heading) else ancestors
        keys = [aspect.key(name) for name in (heading, *map(subtree_of, roots))]
        if aspect.qualifier and not aspect.major:
            keys.append(aspect.qualifier)
        if aspect == PLAIN and ANIMALS in roots and heading != HUMANS:
            keys.append(NON_HUMAN_ANIMALS)
        return tuple(keys)


@lru_cache(maxsize=4)
def features_of(vocabulary: Vocabulary) -> Features:
    return Features(vocabulary)


def subheading_names(terms: Iterable[Term]) -> list[str]:
    return sorted({QUALIFIERS[qualifier].name for _, (_, qualifier) in terms if qualifier in QUALIFIERS})


def stored_probabilities(odds: Mapping[str, float]) -> dict[Term, float]:
    """A document's own terms, without the keys that are derived from them."""
    return {term: value / (1 + value) for key, value in odds.items() if (term := parse_key(key))}


def _for_the_engine(odds: np.ndarray) -> list[float]:
    """The engine truncates to nine bits. Round instead, and give a short decimal just above the result."""
    fractions, exponents = np.frexp(odds)
    steps = np.rint(np.ldexp(fractions, _SIGNIFICANT_BITS))
    return list(map(_short_decimal, np.ldexp(steps + 0.5, exponents - _SIGNIFICANT_BITS).tolist()))


@lru_cache(maxsize=1 << 15)
def _short_decimal(value: float) -> float:
    return float(f"{value:.4g}")
