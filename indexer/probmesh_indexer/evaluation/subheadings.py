"""Rae et al.'s figures for pairs: over NLM's critical subheadings, and for each subheading."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.labelled.figures import Agreement, Histogram
from probmesh_indexer.labelled.truth import Form, Truth

_CRITICAL_ABBREVIATIONS = "ae ci co di dg dt ep et ge pd pc rt su tu th to ve".split()  # noqa: SIM905
CRITICAL = frozenset(q for q, known in QUALIFIERS.items() if known.abbreviation in _CRITICAL_ABBREVIATIONS)


@dataclass(frozen=True, slots=True)
class PairFigures:
    critical: Agreement
    by_subheading: dict[str, Agreement]  # by name, the most frequent first


class PairBoard:
    def __init__(self) -> None:
        self.critical = Histogram()
        self._each: dict[str, Histogram] = defaultdict(Histogram)

    def add(self, predicted: Mapping[str, float], truth: Truth) -> None:
        if Form.PAIR not in truth.forms:
            return
        for key in truth.terms:
            for histogram in self._histograms(key):
                histogram.true_terms += 1
        for key, probability in predicted.items():
            for histogram in self._histograms(key):
                histogram.add(probability, key in truth.terms)

    def figures(self, threshold: float) -> PairFigures | None:
        """None if no pair was predicted, or none is true."""
        each = sorted(self._each.items(), key=lambda item: (-item[1].true_terms, item[0]))
        if not self.critical.true_terms or not any(histogram.at(0).predicted for _, histogram in each):
            return None
        named = {QUALIFIERS[q].name: histogram.at(threshold) for q, histogram in each if histogram.true_terms}
        return PairFigures(self.critical.at(threshold), named)

    def _histograms(self, key: str) -> list[Histogram]:
        qualifier = key.partition("/")[2]
        if qualifier not in QUALIFIERS or key.startswith("*"):
            return []
        return [self._each[qualifier], *[self.critical] * (qualifier in CRITICAL)]
