"""The five rankers in order, and the rows that each is given. Training and prediction share this path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from scipy.special import expit

from probmesh.iteration import batches
from probmesh_indexer.arrays import Array, ranks, table
from probmesh_indexer.builtin.context import shortlist
from probmesh_indexer.builtin.evidence import Candidates, Proposer
from probmesh_indexer.builtin.features import Reading
from probmesh_indexer.builtin.ranker import NO_QUALIFIER, Rows, Topics
from probmesh_indexer.builtin.subheadings import propose_pairs
from probmesh_indexer.indexer import ASPECT_FLOOR, Prediction
from probmesh_indexer.labelled.truth import Form

SCREEN, HEADINGS, MAJORS, PAIRS, MAJOR_PAIRS = range(5)
BATCH = 64

_TOPIC_FLOOR = 0.1
_TOPIC_WEIGHT = 0.3


@dataclass(slots=True)
class Case:
    """One citation on its way through the stages. `rows` and `answers` gain an item at each."""

    proposer: Proposer
    reading: Reading
    advice: Sequence[Prediction] = ()  # from other models
    # In training, the true headings: the last stages learn from no others, so their rows can be spared.
    subjects: Array | None = None
    rows: list[Rows] = field(default_factory=list)
    answers: list[Array] = field(default_factory=list)
    candidates: Candidates = field(init=False)
    local_scores: Array = field(init=False)

    @property
    def suggested(self) -> Array:
        """The headings that other models find likely, which must be considered."""
        positions = self.proposer.thesaurus.positions
        likely = (key for advice in self.advice for key, chance in advice.items() if chance >= ASPECT_FLOOR)
        return np.array([positions[key] for key in likely if key in positions], np.intp)


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    form: Form
    ask: Callable[[Sequence[Case]], list[Rows]]


def _each(ask: Callable[[Case], Rows]) -> Callable[[Sequence[Case]], list[Rows]]:
    return lambda cases: list(map(ask, cases))


def _screen(cases: Sequence[Case]) -> list[Rows]:
    for _, alike in groupby(cases, lambda case: id(case.proposer)):
        for batch in batches(alike, BATCH):
            proposed = batch[0].proposer.propose([c.reading for c in batch], [c.suggested for c in batch])
            for case, candidates in zip(batch, proposed, strict=True):
                case.candidates = candidates
    return [_heading_rows(case.candidates) for case in cases]


def _headings(case: Case) -> Rows:
    estimates = case.answers[SCREEN]
    case.candidates = shortlist(case.proposer, case.reading, case.candidates, estimates, case.suggested)
    return _heading_rows(case.candidates)


def _heading_rows(candidates: Candidates) -> Rows:
    headings, rough = candidates.headings, candidates.estimates
    plain = np.full(len(headings), NO_QUALIFIER)
    return Rows(candidates.evidence, headings, plain, np.ones(len(headings)), rough, _topics(headings, rough))


def _topics(headings: Array, chances: Array) -> Topics:
    likely = chances > _TOPIC_FLOOR
    return Topics(headings[likely], (_TOPIC_WEIGHT * chances[likely]).astype(np.float32))


def _majors(case: Case) -> Rows:
    thesaurus, chances = case.proposer.thesaurus, case.answers[HEADINGS]
    places = np.flatnonzero((chances >= ASPECT_FLOOR) & ~thesaurus.is_design[case.candidates.headings])
    likely, chances = case.rows[HEADINGS].take(places), chances[places]
    case.local_scores = case.proposer.surroundings.score(thesaurus, case.reading, likely.headings)
    starred, rough = case.local_scores[:, -1], expit(2 * case.local_scores[:, -1])
    columns = [
        chances,
        ranks(chances),
        starred,
        ranks(rough * chances),
        case.local_scores[:, :-1].max(axis=1),
    ]
    evidence = np.hstack([likely.evidence, table(len(places), columns)])
    return Rows(
        evidence, likely.headings, likely.qualifiers, chances, rough, _topics(likely.headings, chances)
    )


def _pairs(case: Case) -> Rows:
    likely = case.rows[MAJORS]
    pairs = propose_pairs(case.proposer, likely, case.candidates.subheadings, case.local_scores[:, :-1])
    wanted = slice(None) if case.subjects is None else np.isin(likely.headings, case.subjects)[pairs.places]
    places = pairs.places[wanted]
    parts = [pairs.evidence[wanted], case.answers[MAJORS][places, None], likely.evidence[places]]
    return Rows(
        evidence=np.hstack(parts, dtype=np.float32),
        headings=likely.headings[places],
        qualifiers=pairs.qualifiers[wanted],
        premises=likely.premises[places],
        rough=pairs.rough[wanted],
        topics=likely.topics,
    )


def _major_pairs(case: Case) -> Rows:
    pairs, given_heading = case.rows[PAIRS], case.answers[PAIRS]
    places = np.flatnonzero(pairs.premises * given_heading >= ASPECT_FLOOR)
    likely, own = pairs.take(places), given_heading[places]
    fellows = (likely.headings[:, None] == pairs.headings) * given_heading
    columns = [own, fellows.sum(axis=1) - own, (fellows > own[:, None]).sum(axis=1)]
    return Rows(
        evidence=np.hstack([likely.evidence, table(len(places), columns)]),
        headings=likely.headings,
        qualifiers=likely.qualifiers,
        premises=likely.premises * own,
        rough=0.8 * case.answers[MAJORS][case.rows[MAJORS].places_of(likely.headings)],
        topics=likely.topics,
    )


STAGES = (
    Stage("candidates", Form.HEADING, _screen),
    Stage("headings", Form.HEADING, _each(_headings)),
    Stage("major headings", Form.MAJOR, _each(_majors)),
    Stage("pairs", Form.PAIR, _each(_pairs)),
    Stage("major pairs", Form.MAJOR_PAIR, _each(_major_pairs)),
)
