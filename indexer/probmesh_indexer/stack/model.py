"""Neural models advise the built-in one, and a small ranker blends their probabilities with its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array, ranks, table
from probmesh_indexer.builtin.archive import unpack
from probmesh_indexer.builtin.model import WEIGHTS, BuiltinIndexer, Stack, keys_of
from probmesh_indexer.builtin.ranker import Judge, Ranker, Rows, starting_log_odds
from probmesh_indexer.builtin.stages import HEADINGS, PAIRS, Case
from probmesh_indexer.indexer import Adviser, Prediction, Text
from probmesh_indexer.models import load_indexer

BLENDED_STAGES = (HEADINGS, PAIRS)
MEMBERS = "members"

# That a member finds a term very unlikely is worth knowing, so it is asked for more than is stored.
_ADVICE_FLOOR = 0.001


@dataclass(frozen=True, slots=True)
class Blend:
    base: Stack
    rankers: tuple[Ranker, ...]  # one for each of BLENDED_STAGES


class Blender:
    """Revises the answers of as many stages as it has rankers for."""

    def __init__(self, blend: Blend) -> None:
        judges = (Judge(ranker, blend.base.proposer.thesaurus) for ranker in blend.rankers)
        self._judges = dict(zip(BLENDED_STAGES, judges, strict=False))

    def __call__(self, stage: int, case: Case) -> Array:
        judge = self._judges.get(stage)
        return judge.probabilities(blend_rows(stage, case)) if judge else case.answers[stage]


def blend_rows(stage: int, case: Case) -> Rows:
    """A stage's rows, with each model's answer as the evidence."""
    rows, own, keys = case.rows[stage], case.answers[stage], keys_of(case, stage)
    proposer = case.proposer
    opinions = [own]
    for advice in case.advice:
        chances = np.array([advice.get(key, 0.0) for key in keys])
        if stage == PAIRS:
            chances /= [advice.get(key.partition("/")[0], 1.0) for key in keys]
        opinions.append(chances)
    columns: list[Array | float] = [
        rows.premises,
        proposer.tallies.citations[rows.headings],
        len(case.reading.tokens.stems),
        *proposer.thesaurus.traits[rows.headings].T,
    ]
    for chances in opinions:
        # Scaled down, to stay above what the network reads as missing.
        log_odds = starting_log_odds(chances) / 4
        columns += [chances, log_odds, log_odds - starting_log_odds(own) / 4, ranks(chances), chances.sum()]
    return replace(rows, evidence=table(len(keys), columns), rough=own)


def consult(members: Sequence[Adviser], texts: Sequence[Text]) -> list[tuple[Prediction, ...]]:
    return list(zip(*(member.predict(texts, _ADVICE_FLOOR) for member in members), strict=True))


class StackIndexer:
    def __init__(self, blend: Blend, members: Sequence[Adviser]) -> None:
        self._base, self._blender, self._members = BuiltinIndexer(blend.base), Blender(blend), members

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        return self._base.advised(texts, consult(self._members, texts), self._blender)


def load_members(folder: Path, vocabulary: Vocabulary | None) -> list[Adviser]:
    places = sorted((folder / MEMBERS).iterdir(), key=lambda place: int(place.name))
    return [member for place in places if isinstance(member := load_indexer(str(place), vocabulary), Adviser)]


def load(folder: Path, vocabulary: Vocabulary | None) -> StackIndexer:
    blend = unpack(Blend, (folder / WEIGHTS).read_bytes())
    return StackIndexer(
        replace(blend, base=blend.base.for_vocabulary(vocabulary)), load_members(folder, vocabulary)
    )
