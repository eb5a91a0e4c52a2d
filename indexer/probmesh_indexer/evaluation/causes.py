"""Guo et al.'s Tables III and IV: how the queries' terms fare, and what makes a query fare badly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from probmesh.logic.nodes import And, Or
from probmesh_indexer.arrays import Array
from probmesh_indexer.evaluation.queries import Query
from probmesh_indexer.evaluation.retrieval import Method
from probmesh_indexer.evaluation.searching import Judgements, keys_of
from probmesh_indexer.labelled.figures import THRESHOLD, Agreement

TRAITS = ("worst F1", "mean F1", "best F1", "highest frequency", "lowest frequency", "terms", "ANDs", "ORs")
_LEAST_QUERIES = 3


@dataclass(frozen=True, slots=True)
class Correlation:
    """Pearson's, over the queries."""

    measure: str
    trait: str
    r: float
    p: float


@dataclass(frozen=True, slots=True)
class Causes:
    """Macro-averages at THRESHOLD, over the queries' terms that some citation has."""

    terms: int
    precision: float
    recall: float
    f1: float
    correlations: list[Correlation]


def causes(
    queries: Sequence[Query], method: Method, assigned: Mapping[str, Array], truth: Judgements
) -> Causes:
    terms = {}
    for key in keys_of(queries):
        judged = truth.judged_for_key(key)
        if (true := truth.true[key][judged] > 0).any():
            terms[key] = Agreement.of_scores(assigned[key][judged], true, THRESHOLD)
    traits = np.array([_traits(query, [terms[k] for k in query.keys if k in terms]) for query in queries])
    correlations = [
        Correlation(name, trait, *(round(float(v), 3) for v in stats.pearsonr(method.by_query[name], values)))
        for name in ("P", "R")
        for trait, values in zip(TRAITS, traits.T, strict=True)
        if len(queries) >= _LEAST_QUERIES and np.ptp(values) and np.ptp(method.by_query[name])
    ]
    means = np.mean([(t.precision, t.recall, t.f1) for t in terms.values()] or [(0, 0, 0)], axis=0)
    precision, recall, f1 = means.round(3).tolist()
    return Causes(len(terms), precision, recall, f1, correlations)


def _traits(query: Query, terms: Sequence[Agreement]) -> list[float]:
    f1s, uses = [term.f1 for term in terms] or [0.0], [term.true for term in terms] or [0]
    sizes = len(query.keys), query.formula.uses_of(And), query.formula.uses_of(Or)
    return [min(f1s), sum(f1s) / len(f1s), max(f1s), max(uses), min(uses), *sizes]
