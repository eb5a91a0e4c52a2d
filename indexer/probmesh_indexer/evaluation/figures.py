"""Term-level figures, tallied as citations stream by."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.evaluation.truth import Form, Truth, form_of

THRESHOLD = 0.5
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


class Scoreboard:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._citations: Counter[Form] = Counter()
        self._true_terms: Counter[Form] = Counter()
        # For each form and hundredth: the predictions, those that were true, and their sum.
        self._steps = {form: [[0.0, 0.0, 0.0] for _ in range(_STEPS)] for form in Form}
        self._terms: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, predicted: Mapping[str, float], truth: Truth) -> None:
        self._citations.update(truth.forms)
        for key in truth.terms:
            self._true_terms[form_of(key, self._vocabulary)] += 1
            self._terms[key].update(true=1, reached=key in predicted)
        for key, probability in predicted.items():
            if (form := form_of(key, self._vocabulary)) in truth.forms:
                step = self._steps[form][min(int(round(probability * _STEPS, 6)), _STEPS - 1)]
                step[0] += 1
                step[1] += key in truth.terms
                step[2] += probability
                if probability >= THRESHOLD:
                    self._terms[key].update(predicted=1, right=key in truth.terms)

    def by_form(self) -> dict[str, Figures]:
        """Forms that no citation recorded are left out."""
        return {form.value: self._figures(form) for form in Form if self._citations[form]}

    def by_term(self) -> list[TermFigures]:
        """Each term that was true or predicted at least once, the most frequent first."""
        rows = [
            TermFigures(
                key,
                n["true"],
                n["predicted"],
                *_precision_recall_f1(n["right"], n["predicted"], n["true"]),
                reach=_share(n["reached"], n["true"]),
            )
            for key, n in self._terms.items()
        ]
        return sorted(rows, key=lambda row: (-row.true, row.term))

    def _figures(self, form: Form) -> Figures:
        steps, true_terms = np.array(self._steps[form]), self._true_terms[form]
        predicted, right, _ = steps[::-1].cumsum(axis=0)[::-1].T
        at = int(THRESHOLD * _STEPS)
        best = 1 + int(np.argmax((right / np.maximum(predicted + true_terms, 1))[1:]))
        bands = []
        for low, high in pairwise(_CALIBRATION_EDGES):
            size, hits, total = steps[low:high].sum(axis=0)
            if size:
                bands.append(
                    Band(low / _STEPS, high / _STEPS, int(size), _share(total, size), _share(hits, size))
                )
        return Figures(
            self._citations[form],
            true_terms,
            *_precision_recall_f1(right[at], predicted[at], true_terms),
            best_f1=_precision_recall_f1(right[best], predicted[best], true_terms)[2],
            best_threshold=best / _STEPS,
            reach=_share(right[0], true_terms),
            terms_per_citation=_share(predicted[0], self._citations[form]),
            calibration=bands,
        )


def _share(part: float, whole: float) -> float:
    return round(float(part / whole), 3) if whole else 0.0


def _precision_recall_f1(right: float, predicted: float, true: float) -> tuple[float, float, float]:
    return _share(right, predicted), _share(right, true), _share(2 * right, predicted + true)
