"""How much search error an answer is expected to remove.

A citation that a search gives the probability P has the expected squared error P(1-P). Asking about a term of
probability p moves P to P(yes) or P(no), and is expected to lower that error by p(1-p)(P(yes)-P(no))^2.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from probmesh.index.features import features_of
from probmesh.index.terms import Term
from probmesh.logic.formula import formula_of
from probmesh.logic.nodes import Node
from probmesh.review.answers import Verdict
from probmesh.review.effects import answered
from probmesh.search.matching import Certain
from probmesh.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Case:
    """A citation's terms, those not to ask about, and the places of the certain parts that it matches."""

    probabilities: Mapping[Term, float]
    settled: Container[Term] = ()
    matched: Set[int] = frozenset()


class Valuation:
    def __init__(self, node: Node, vocabulary: Vocabulary) -> None:
        self.certain_parts: list[Certain] = []
        self._features = features_of(vocabulary)
        self._formula = formula_of(node, vocabulary, self._name_certain)
        self._columns = frozenset(self._formula.columns)

    def values(self, cases: Sequence[Case]) -> Iterator[tuple[int, Term, float]]:
        """Each question that can change a score: its case's place, its term, and its value."""
        questions: list[tuple[int, Term, float]] = []
        outcomes: list[tuple[Mapping[Term, float], Set[int]]] = []
        for place, case in enumerate(cases):
            relevant = {term: p for term, p in case.probabilities.items() if self._keys(term)}
            for term, p in relevant.items():
                if p < 1 and term not in case.settled:
                    questions.append((place, term, p))
                    outcomes += [
                        (answered(relevant, term, v), case.matched) for v in (Verdict.YES, Verdict.NO)
                    ]
        swings = np.diff(self._scores(outcomes).reshape(-1, 2)).ravel().tolist()
        for (place, term, p), swing in zip(questions, swings, strict=True):
            if value := p * (1 - p) * swing**2:
                yield place, term, value

    def _scores(self, outcomes: Sequence[tuple[Mapping[Term, float], Set[int]]]) -> np.ndarray:
        absent: dict[str, np.ndarray] = defaultdict(lambda: np.ones(len(outcomes)))
        for row, (probabilities, matched) in enumerate(outcomes):
            for term, p in probabilities.items():
                for key in self._keys(term):
                    absent[key][row] *= 1 - p
            for place in matched:
                absent[str(place)][row] = 0
        zeros = np.zeros(len(outcomes))
        columns = dict.fromkeys(self._columns, zeros) | {key: 1 - own for key, own in absent.items()}
        return self._formula.t_norm(columns, len(outcomes))

    def _keys(self, term: Term) -> frozenset[str]:
        return self._columns.intersection(self._features.keys(*term))

    def _name_certain(self, node: Node, negated: bool) -> str:
        self.certain_parts.append((node, negated))
        return str(len(self.certain_parts) - 1)
