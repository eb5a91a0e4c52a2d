"""Turns a candidate term's evidence into a probability. One ranker serves all terms of its stage."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit

from probmesh_indexer.arrays import Array
from probmesh_indexer.builtin.network import Network
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, Thesaurus

NO_QUALIFIER = len(QUALIFIER_IDS)


@dataclass(frozen=True, slots=True)
class Topics:
    """The headings that a citation is probably about."""

    headings: Array
    weights: Array


@dataclass(frozen=True, slots=True)
class Rows:
    """One citation's terms that a ranker is asked about. An answer is a chance given the term's premise."""

    evidence: Array
    headings: Array
    qualifiers: Array
    premises: Array  # the chance of the heading, or for a major pair of the pair; 1 for a heading
    rough: Array  # a first estimate of the answer
    topics: Topics

    def places_of(self, headings: Array) -> Array:
        """Where each of these headings is, among rows that have one for each."""
        return np.nonzero(headings[:, None] == self.headings)[1]

    def take(self, places: Array) -> "Rows":
        columns = self.evidence, self.headings, self.qualifiers, self.premises, self.rough
        evidence, headings, qualifiers, premises, rough = (column[places] for column in columns)
        return Rows(evidence, headings, qualifiers, premises, rough, self.topics)


@dataclass(frozen=True, slots=True)
class Ranker:
    """A heading's vector is a sum over itself and its ancestors, so an unseen heading has one too."""

    network: Network
    headings: Array  # those common enough to have vectors of their own
    heading_vectors: Array
    topic_vectors: Array
    qualifier_vectors: Array
    calibration: Array = field(default_factory=lambda: np.array([1.0, 0.0]))  # slope and intercept


class Judge:
    """A ranker with its vectors worked out for every heading of a thesaurus."""

    def __init__(self, ranker: Ranker, thesaurus: Thesaurus) -> None:
        self._ranker = ranker
        lineages = thesaurus.lineages[:, ranker.headings]
        self._heading_vectors = lineages @ ranker.heading_vectors.astype(np.float32)
        self._topic_vectors = lineages @ ranker.topic_vectors.astype(np.float32)

    def log_odds(self, rows: Rows) -> Array:
        """Before calibration. Rounding depends on a matrix's shape, so citations are never batched here."""
        network = self._ranker.network
        terms = self._heading_vectors[rows.headings] + self._ranker.qualifier_vectors[rows.qualifiers]
        topic = (rows.topics.weights[:, None] * self._topic_vectors[rows.topics.headings]).sum(axis=0)
        values = network.forward(network.standardize(rows.evidence), terms, np.tile(topic, (len(terms), 1)))
        margins: Array = starting_log_odds(rows.rough) + values[-1][:, 0]
        return margins

    def probabilities(self, rows: Rows) -> Array:
        slope, intercept = self._ranker.calibration
        chances: Array = expit(slope * self.log_odds(rows) + intercept)
        return chances


def starting_log_odds(rough: Array) -> Array:
    margins: Array = logit(rough.clip(0.001, 0.999)).astype(np.float32)
    return margins
