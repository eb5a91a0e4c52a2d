"""The trained stack behind the Indexer interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import ThreadpoolController

from probmesh.index.terms import Aspect
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.builtin.arrays import best
from probmesh_indexer.builtin.evidence import Proposer
from probmesh_indexer.builtin.features import read_text
from probmesh_indexer.builtin.ranker import Judge, Ranker
from probmesh_indexer.builtin.stages import ASPECT_FLOOR, HEADINGS, MAJOR_PAIRS, MAJORS, PAIRS, STAGES, Case
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, build_thesaurus
from probmesh_indexer.indexer import CEILING, FLOOR, Text

_BATCH = 32
_DECIMALS = 4
_ASPECTS = {major: [Aspect(major, q) for q in (*QUALIFIER_IDS, "")] for major in (False, True)}


@dataclass(frozen=True, slots=True)
class Stack:
    """All that training makes."""

    proposer: Proposer
    rankers: tuple[Ranker, ...]  # one for each of STAGES

    def for_vocabulary(self, vocabulary: Vocabulary) -> "Stack":
        thesaurus = build_thesaurus(vocabulary, self.proposer.thesaurus.names)
        tallies = self.proposer.tallies.widened(len(thesaurus))
        return replace(self, proposer=replace(self.proposer, thesaurus=thesaurus, tallies=tallies))


class BuiltinIndexer:
    def __init__(self, stack: Stack, label: str) -> None:
        self.label = label
        self._proposer = stack.proposer
        self._judges = [Judge(ranker, stack.proposer.thesaurus) for ranker in stack.rankers]
        self._thread_pools = ThreadpoolController()

    def predict(self, texts: Sequence[Text]) -> list[dict[str, float]]:
        # Callers scale with processes. More threads would fight those, and change the rounding.
        with self._thread_pools.limit(limits=1):
            batches = (texts[first : first + _BATCH] for first in range(0, len(texts), _BATCH))
            return [terms for batch in batches for terms in self._predict_batch(batch)]

    def _predict_batch(self, texts: Sequence[Text]) -> list[dict[str, float]]:
        """Stage by stage, not text by text, which keeps each stage's tables in the processor's cache."""
        cases = [Case(self._proposer, read_text(self._proposer.thesaurus, text)) for text in texts]
        for stage, judge in zip(STAGES, self._judges, strict=True):
            for case in cases:
                case.rows.append(stage.ask(case))
            for case in cases:
                case.answers.append(judge.probabilities(case.rows[-1]))
        return [_terms(case) for case in cases]


def _terms(case: Case) -> dict[str, float]:
    thesaurus = case.proposer.thesaurus
    chances = [rows.premises * answers for rows, answers in zip(case.rows, case.answers, strict=True)]
    # A major pair makes its heading major, but the two chances come from different rankers.
    starred = chances[MAJORS][case.rows[MAJORS].places_of(case.rows[MAJOR_PAIRS].headings)]
    chances[MAJOR_PAIRS] = np.minimum(chances[MAJOR_PAIRS], starred)
    terms = {}
    for stage in (HEADINGS, MAJORS, PAIRS, MAJOR_PAIRS):
        rows, aspects = case.rows[stage], _ASPECTS[stage in (MAJORS, MAJOR_PAIRS)]
        values = np.minimum(chances[stage], CEILING).round(_DECIMALS) * thesaurus.is_assignable[rows.headings]
        kept = best(values, len(values), above=FLOOR if stage == HEADINGS else ASPECT_FLOOR)
        columns = (column[kept].tolist() for column in (rows.headings, rows.qualifiers, values))
        for heading, qualifier, value in zip(*columns, strict=True):
            terms[aspects[qualifier].key(thesaurus.names[heading])] = value
    return terms
