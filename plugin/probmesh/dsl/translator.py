"""The query for a formula on one index, under either logic."""

import struct
from dataclasses import dataclass, field
from enum import StrEnum

from probmesh.dsl.clauses import Query, constant
from probmesh.dsl.filters import Filters
from probmesh.dsl.fitness import fitted
from probmesh.dsl.scoring import Scoring
from probmesh.engine.flavours import Flavour
from probmesh.errors import InputError
from probmesh.index.profile import Profile
from probmesh.logic.heading_sets import heading_sets
from probmesh.logic.nodes import Node
from probmesh.strategy.reading import Strategy, read_strategy
from probmesh.strategy.statement import Syntax
from probmesh.vocabulary import Vocabulary

# Scores are single-precision, so a probability of exactly 0.5 may come out a hair under it.
_ROUNDING = 3e-7


class Logic(StrEnum):
    PROBABILISTIC = "probabilistic"
    BINARY = "binary"


def least_score(min_probability: float | None) -> float:
    """The lowest score that passes a cut, as the engine holds it."""
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise InputError(f"the minimum probability must lie between 0 and 1, and {min_probability} does not")
    return float(struct.unpack("f", struct.pack("f", (min_probability or 0) * (1 - _ROUNDING)))[0])


@dataclass(frozen=True, slots=True)
class Translator:
    vocabulary: Vocabulary
    profile: Profile = field(default_factory=Profile)
    flavour: Flavour = Flavour.ELASTICSEARCH

    @property
    def filters(self) -> Filters:
        return Filters(self.profile, heading_sets(self.vocabulary), self.flavour)

    def read(self, text: str, *, syntax: Syntax | None = None, ignore_unknown: bool = False) -> Strategy:
        """Understand a strategy, and refuse what this index cannot answer."""
        strategy = read_strategy(text, self.vocabulary, syntax=syntax, ignore_unknown=ignore_unknown)
        return fitted(strategy, self.profile)

    def query(
        self, node: Node, logic: Logic = Logic.PROBABILISTIC, min_probability: float | None = None
    ) -> Query:
        min_score = least_score(min_probability)
        filters = self.filters
        if logic == Logic.BINARY:
            return constant(filters.of(node))
        return Scoring(self.profile, filters).probability(node, min_score)
