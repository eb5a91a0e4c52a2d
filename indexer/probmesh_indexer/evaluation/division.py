"""Guo et al.'s Figure 3: searches when people assign the terms that the model predicts poorly."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from probmesh.index.features import Features
from probmesh.index.terms import Term
from probmesh_indexer.arrays import Array, sparse_rows
from probmesh_indexer.evaluation.queries import Query
from probmesh_indexer.evaluation.searching import Judgements
from probmesh_indexer.labelled.figures import Agreement, share

_THRESHOLDS = np.arange(21) / 20
_CERTAIN_HAZARD = 1000.0


@dataclass(frozen=True, slots=True)
class Step:
    """Means over the strategies, when people assign the terms whose F1 is below the threshold; at 1, all."""

    threshold: float
    precision: float
    recall: float
    f1: float
    manual_share: float  # of the true assignments of the strategies' terms


@dataclass(frozen=True, slots=True)
class Division:
    steps: list[Step]
    target: float
    enough: Step  # the first whose precision and recall both reach the target


class Members:
    """The terms that some keys are made of, as predicted for each citation and as true."""

    def __init__(self, keys: Sequence[str], features: Features) -> None:
        self._keys, self._features = {key: place for place, key in enumerate(keys)}, features
        self._terms: dict[Term, int] = {}
        self._predicted: list[dict[int, float]] = []
        self._true: list[dict[int, float]] = []

    def add(self, predicted: Mapping[Term, float], true: Iterable[Term]) -> None:
        self._predicted.append(
            self._row((term, -np.log1p(-min(p, 1 - 1e-9))) for term, p in predicted.items())
        )
        self._true.append(self._row((term, _CERTAIN_HAZARD) for term in true))

    def divide(
        self,
        f1_by_term: Mapping[str, float],
        queries: Sequence[Query],
        truth: Judgements,
        cut: float,
        target: float,
    ) -> Division:
        f1 = np.array([f1_by_term.get(aspect.key(heading), 0) for heading, aspect in self._terms])
        predicted, true = (self._matrix(rows) for rows in (self._predicted, self._true))
        places = [
            [self._keys[k] for k in self._features.keys(*term) if k in self._keys] for term in self._terms
        ]
        membership = sparse_rows(places, len(self._keys))
        assignments, relevant, steps = true.sum(axis=0), list(map(truth.relevant, queries)), []
        for threshold in _THRESHOLDS.tolist():
            manual = ((f1 < threshold) | (threshold == 1)).astype(float)
            mixed = predicted @ diags_array(1 - manual) + true @ diags_array(manual)
            hazards = csr_array((mixed @ membership).T)
            found = [
                Agreement.of_scores(truth.scores(query, self._columns(hazards, query)), own, cut)
                for query, own in zip(queries, relevant, strict=True)
            ]
            means = np.mean([(one.precision, one.recall, one.f1) for one in found], axis=0).round(3).tolist()
            steps.append(Step(threshold, *means, share(assignments @ manual, assignments.sum())))  # type: ignore[call-arg]
        return Division(
            steps, target, next((s for s in steps if min(s.precision, s.recall) >= target), steps[-1])
        )

    def _row(self, values: Iterable[tuple[Term, float]]) -> dict[int, float]:
        wanted = (
            (t, value) for t, value in values if not self._keys.keys().isdisjoint(self._features.keys(*t))
        )
        return {self._terms.setdefault(term, len(self._terms)): value for term, value in wanted}

    def _matrix(self, rows: Sequence[Mapping[int, float]]) -> csr_array:
        return sparse_rows(
            [list(row) for row in rows], len(self._terms), [list(row.values()) for row in rows]
        )

    def _columns(self, hazards: csr_array, query: Query) -> dict[str, Array]:
        dense = hazards[[self._keys[key] for key in query.keys]].toarray().astype(float)
        return dict(zip(query.keys, -np.expm1(-dense), strict=True))
