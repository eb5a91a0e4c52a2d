"""Guo et al.'s Table II: how well each way of searching agrees with Boolean search on the true terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import ir_measures
import numpy as np
from scipy import stats

from probmesh_indexer.arrays import Array
from probmesh_indexer.labelled.figures import THRESHOLD

SET_MEASURES = {"P": ir_measures.SetP, "R": ir_measures.SetR, "F1": ir_measures.SetF}
RANKING_MEASURES = {
    "MAP": ir_measures.AP,
    "P@10": ir_measures.P @ 10,
    "P@50": ir_measures.P @ 50,
    "R@1000": ir_measures.R @ 1000,
}
COUNT_ERROR = "count error"
SIGNIFICANCE = 0.05
BINARY, PROBABILISTIC, PER_QUERY = "binary", "probabilistic", "per query"

_THRESHOLDS = np.arange(1, 100) / 100
_RESAMPLES = 9999


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over queries, or for the count error a median, with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Method:
    model: str
    logic: str
    threshold: float
    overall: dict[str, Estimate]
    by_query: dict[str, list[float]]  # by measure

    @property
    def name(self) -> str:
        return f"{self.model}, {self.logic}"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A two-sided randomization test over the queries."""

    measure: str
    methods: tuple[str, str]
    p: float


def best_threshold(scores: Sequence[Array], relevant: Sequence[Array]) -> float:
    """The one threshold that gives these queries the best mean F1."""
    total = np.zeros(len(_THRESHOLDS))
    for own, true in zip(scores, relevant, strict=True):
        found, right = (len(part) - np.sort(part).searchsorted(_THRESHOLDS) for part in (own, own[true]))
        total += right / np.maximum(found + true.sum(), 1)
    return float(_THRESHOLDS[total.argmax()])


def measure(
    model: str, logic: str, scores: Sequence[Array], relevant: Sequence[Array], threshold: float = THRESHOLD
) -> Method:
    by_query: dict[str, list[float]] = {}
    for own, true in zip(scores, relevant, strict=True):
        figures = _measures(SET_MEASURES, own * (own >= threshold), true)
        if logic != BINARY:
            figures |= _measures(RANKING_MEASURES, own, true) | {COUNT_ERROR: abs(own.sum() / true.sum() - 1)}
        for name, value in figures.items():
            by_query.setdefault(name, []).append(round(float(value), 4))
    return Method(
        model, logic, threshold, {name: _estimate(name, v) for name, v in by_query.items()}, by_query
    )


def _measures(measures: dict[str, ir_measures.Measure], scores: Array, true: Array) -> dict[str, float]:
    """A citation that scores zero is not retrieved."""
    relevant = {"": dict.fromkeys(map(str, np.flatnonzero(true)), 1)}
    run = {"": {str(place): float(scores[place]) for place in np.flatnonzero(scores)}}
    found = ir_measures.calc_aggregate(measures.values(), relevant, run) if scores.any() else {}
    return {name: found.get(one, 0.0) for name, one in measures.items()}


def _estimate(name: str, values: list[float]) -> Estimate:
    statistic = np.median if name == COUNT_ERROR else np.mean
    low = high = value = float(statistic(values))
    if len(set(values)) > 1:
        result = stats.bootstrap((values,), statistic, n_resamples=_RESAMPLES, method="percentile", rng=0)
        low, high = map(float, result.confidence_interval)
    return Estimate(round(value, 3), round(low, 3), round(high, 3))


def compare(methods: Sequence[Method]) -> list[Comparison]:
    return [
        Comparison(name, (one.name, other.name), _p_value(one.by_query[name], other.by_query[name]))
        for name in SET_MEASURES | RANKING_MEASURES
        for one, other in combinations([method for method in methods if name in method.by_query], 2)
    ]


def _p_value(one: list[float], other: list[float]) -> float:
    if len(one) < 2:
        return 1.0
    differences = np.subtract(one, other)
    test = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=_RESAMPLES, rng=0
    )
    return round(float(test.pvalue), 4)
