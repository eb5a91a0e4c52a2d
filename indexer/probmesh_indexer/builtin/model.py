"""The trained stack behind the Indexer interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from probmesh.index.terms import Aspect
from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array, best
from probmesh_indexer.builtin.archive import unpack
from probmesh_indexer.builtin.evidence import Proposer
from probmesh_indexer.builtin.features import read_text
from probmesh_indexer.builtin.ranker import Judge, Ranker
from probmesh_indexer.builtin.stages import BATCH, HEADINGS, MAJOR_PAIRS, MAJORS, PAIRS, STAGES, Case
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, build_thesaurus
from probmesh_indexer.indexer import ASPECT_FLOOR, CEILING, DECIMALS, FLOOR, Prediction, Text

WEIGHTS = "weights.npz"

_ASPECTS = {major: [Aspect(major, q) for q in (*QUALIFIER_IDS, "")] for major in (False, True)}

# Given a stage and a case that has just been through it, the answers that replace the ranker's.
Revise = Callable[[int, Case], Array]


@dataclass(frozen=True, slots=True)
class Stack:
    """All that training makes."""

    proposer: Proposer
    rankers: tuple[Ranker, ...]  # one for each of STAGES

    def __post_init__(self) -> None:
        if len(self.rankers) != len(STAGES):
            raise ValueError("a ranker is missing")

    def for_vocabulary(self, vocabulary: Vocabulary | None) -> "Stack":
        if vocabulary is None:
            return self
        thesaurus = build_thesaurus(vocabulary, self.proposer.thesaurus.names)
        tallies = self.proposer.tallies.widened(len(thesaurus))
        return replace(self, proposer=replace(self.proposer, thesaurus=thesaurus, tallies=tallies))


class BuiltinIndexer:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self._judges = [Judge(ranker, stack.proposer.thesaurus) for ranker in stack.rankers]
        self._thread_pools = ThreadpoolController()

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        return self.advised(texts, [()] * len(texts), lambda stage, case: case.answers[stage])

    def attach(
        self,
        texts: Sequence[Text],
        headings: Sequence[Prediction],
        is_settled: Callable[[str], bool] = lambda heading: True,
    ) -> list[Prediction]:
        """A heading that is not settled keeps this model's own probability."""
        return self.advised(texts, [(given,) for given in headings], partial(_as_given, is_settled))

    def advised(
        self, texts: Sequence[Text], advice: Sequence[Sequence[Prediction]], revise: Revise
    ) -> list[Prediction]:
        """Predict, with other models' predictions for each text at hand."""
        found: list[Prediction] = []
        for batch in batches(zip(texts, advice, strict=True), BATCH):
            found += map(_terms, self.cases(batch, revise))
        return found

    def cases(
        self, advised: Sequence[tuple[Text, Sequence[Prediction]]], revise: Revise, last: int = MAJOR_PAIRS
    ) -> list[Case]:
        """Stage by stage, not text by text, which keeps each stage's tables in the processor's cache."""
        proposer = self.stack.proposer
        # Callers scale with processes. More threads would fight those, and change the rounding.
        with self._thread_pools.limit(limits=1, user_api="blas"):
            cases = [Case(proposer, read_text(proposer.thesaurus, text), advice) for text, advice in advised]
            for number, (stage, judge) in enumerate(zip(STAGES[: last + 1], self._judges, strict=False)):
                for case, rows in zip(cases, stage.ask(cases), strict=True):
                    case.rows.append(rows)
                    case.answers.append(judge.probabilities(rows))
                    case.answers[-1] = revise(number, case)
        return cases


def load(folder: Path, vocabulary: Vocabulary | None) -> BuiltinIndexer:
    return BuiltinIndexer(unpack(Stack, (folder / WEIGHTS).read_bytes()).for_vocabulary(vocabulary))


def _as_given(is_settled: Callable[[str], bool], stage: int, case: Case) -> Array:
    if stage != HEADINGS:
        return case.answers[stage]
    [given] = case.advice
    own = zip(keys_of(case, stage), case.answers[stage].tolist(), strict=True)
    return np.array([given.get(key, 0.0) if is_settled(key) else chance for key, chance in own])


def keys_of(case: Case, stage: int, places: Array | slice = slice(None)) -> list[str]:
    rows, names = case.rows[stage], case.proposer.thesaurus.names
    aspects = _ASPECTS[stage in (MAJORS, MAJOR_PAIRS)]
    terms = zip(rows.headings[places].tolist(), rows.qualifiers[places].tolist(), strict=True)
    return [aspects[qualifier].key(names[heading]) for heading, qualifier in terms]


def _terms(case: Case) -> Prediction:
    is_assignable = case.proposer.thesaurus.is_assignable
    chances = [rows.premises * answers for rows, answers in zip(case.rows, case.answers, strict=True)]
    # A major pair makes its heading major, but the two chances come from different rankers.
    starred = chances[MAJORS][case.rows[MAJORS].places_of(case.rows[MAJOR_PAIRS].headings)]
    chances[MAJOR_PAIRS] = np.minimum(chances[MAJOR_PAIRS], starred)
    terms: Prediction = {}
    for stage in (HEADINGS, MAJORS, PAIRS, MAJOR_PAIRS):
        values = (
            np.minimum(chances[stage], CEILING).round(DECIMALS) * is_assignable[case.rows[stage].headings]
        )
        kept = best(values, len(values), above=FLOOR if stage == HEADINGS else ASPECT_FLOOR)
        terms.update(zip(keys_of(case, stage, kept), values[kept].tolist(), strict=True))
    return terms
