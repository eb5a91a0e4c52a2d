"""Term-level figures, tallied as citations stream by."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from probmesh.index.features import features_of
from probmesh.index.terms import parse_key, parsed
from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array
from probmesh_indexer.indexer import Indexer
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.truth import Form, Truth, form_of, form_of_stored

THRESHOLD = 0.5
_LIKELY_HAZARD = -math.log1p(-THRESHOLD)
# Probabilities are tallied in hundredths.
_STEPS = 100
_CALIBRATION_EDGES = (0, 3, 10, 30, 50, 70, 90, 100)


@dataclass(frozen=True, slots=True)
class Band:
    """The predictions from `low` up to `high`: their number, their mean, and the share that were true."""

    low: float
    high: float
    predictions: int
    predicted: float
    observed: float


@dataclass(frozen=True, slots=True)
class Agreement:
    """What a threshold lets through, against what is true."""

    threshold: float
    true: int
    predicted: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, threshold: float, right: float, predicted: float, true: float) -> "Agreement":
        shares = share(right, predicted), share(right, true), share(2 * right, predicted + true)
        return cls(threshold, int(true), int(predicted), *shares)

    @classmethod
    def of_scores(cls, scores: Array, true: Array, threshold: float) -> "Agreement":
        passed = scores >= threshold
        return cls.of(threshold, (passed & true).sum(), passed.sum(), true.sum())


@dataclass(frozen=True, slots=True)
class Figures:
    """For one form of term, over all its terms. Precision, recall and F1 are at THRESHOLD."""

    citations: int
    true_terms: int
    precision: float
    recall: float
    f1: float
    best_f1: float
    best_threshold: float
    reach: float  # the share of true terms that were given any probability
    terms_per_citation: float
    calibration: list[Band]


@dataclass(frozen=True, slots=True)
class TermFigures:
    term: str
    true: int
    predicted: int
    precision: float
    recall: float
    f1: float
    reach: float


class Histogram:
    """Predictions by probability, from which the figures for any threshold follow."""

    def __init__(self) -> None:
        self.citations = self.true_terms = 0
        # For each hundredth: the predictions, those that were true, and their sum.
        self._steps = [[0.0, 0.0, 0.0] for _ in range(_STEPS)]

    def add(self, probability: float, is_true: bool) -> None:
        step = self._steps[min(int(probability * _STEPS + 1e-6), _STEPS - 1)]
        step[0] += 1
        step[1] += is_true
        step[2] += probability

    def at(self, threshold: float) -> Agreement:
        predicted, right, _ = np.sum(self._steps[round(threshold * _STEPS) :], axis=0)
        return Agreement.of(threshold, right, predicted, self.true_terms)

    @property
    def best_threshold(self) -> float:
        predicted, right, _ = np.array(self._steps)[::-1].cumsum(axis=0)[::-1].T
        return (1 + int(np.argmax((right / np.maximum(predicted + self.true_terms, 1))[1:]))) / _STEPS

    def figures(self) -> Figures:
        bands = []
        for low, high in pairwise(_CALIBRATION_EDGES):
            size, hits, total = np.sum(self._steps[low:high], axis=0)
            if size:
                bands.append(
                    Band(low / _STEPS, high / _STEPS, int(size), share(total, size), share(hits, size))
                )
        usual, best, anything = map(self.at, (THRESHOLD, self.best_threshold, 0))
        return Figures(
            *(self.citations, self.true_terms, usual.precision, usual.recall, usual.f1),
            best_f1=best.f1,
            best_threshold=best.threshold,
            reach=anything.recall,
            terms_per_citation=share(anything.predicted, self.citations),
            calibration=bands,
        )


class Scoreboard:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.forms = {form: Histogram() for form in Form}
        self._terms: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, predicted: Mapping[str, float], truth: Truth) -> None:
        for form in truth.forms:
            self.forms[form].citations += 1
        for key in truth.terms:
            self.forms[form_of(key, self._vocabulary)].true_terms += 1
            self._terms[key].update(true=1, reached=key in predicted)
        for key, probability in predicted.items():
            if (form := form_of(key, self._vocabulary)) in truth.forms:
                self.forms[form].add(probability, key in truth.terms)
                if probability >= THRESHOLD:
                    self._terms[key].update(predicted=1, right=key in truth.terms)

    def add_derived(self, predicted: Mapping[str, float], truth: Truth) -> None:
        """Tally subtrees too: mistaking a heading for its sibling does an explosion no harm."""
        features = features_of(self._vocabulary)
        hazards = features.hazards(parsed(predicted))
        true = set(features.binary(parsed(dict.fromkeys(truth.terms, 1.0))))
        for key in true | {key for key, hazard in hazards.items() if hazard >= _LIKELY_HAZARD}:
            if not parse_key(key) and form_of_stored(key, self._vocabulary) in truth.forms:
                is_true, is_likely = key in true, hazards.get(key, 0) >= _LIKELY_HAZARD
                reached, right = is_true and key in hazards, is_true and is_likely
                self._terms[key].update(true=is_true, reached=reached, predicted=is_likely, right=right)

    def by_form(self) -> dict[str, Figures]:
        """Forms that no citation recorded are left out."""
        return {
            form.value: histogram.figures() for form, histogram in self.forms.items() if histogram.citations
        }

    def by_term(self, *, derived: bool = False) -> list[TermFigures]:
        """Each term that was true or predicted at least once, the most frequent first."""
        rows = []
        for key, n in self._terms.items():
            if derived == bool(parse_key(key)):
                continue
            found = Agreement.of(THRESHOLD, n["right"], n["predicted"], n["true"])
            reach = share(n["reached"], n["true"])
            rows.append(
                TermFigures(key, found.true, found.predicted, found.precision, found.recall, found.f1, reach)
            )
        return sorted(rows, key=lambda row: (-row.true, row.term))


def score_terms(indexer: Indexer, examples: Iterable[Example], vocabulary: Vocabulary) -> Scoreboard:
    scoreboard = Scoreboard(vocabulary)
    for batch in batches(examples):
        for example, terms in zip(batch, indexer.predict([example.text for example in batch]), strict=True):
            scoreboard.add(terms, example.truth)
            scoreboard.add_derived(terms, example.truth)
    return scoreboard


def share(part: float, whole: float) -> float:
    return round(float(part / whole), 3) if whole else 0.0
