"""Fits a ranker by stochastic gradient descent on the log loss, and calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from probmesh_indexer.arrays import Array, sparse_rows
from probmesh_indexer.builtin.lessons import Lesson
from probmesh_indexer.builtin.network import Layer, Network, new_network
from probmesh_indexer.builtin.ranker import NO_QUALIFIER, Judge, Ranker, starting_log_odds
from probmesh_indexer.builtin.thesaurus import Thesaurus
from probmesh_indexer.builtin.vectors import Vectors, dropped
from probmesh_indexer.logistic import fit_logistic

_BATCH_CITATIONS = 24
_NEVER = -30.0
_MIN_STEPS = 150
_WARM_UP_STEPS = 50
_NETWORK_RATE = 0.004
_WEIGHT_DECAY = 0.05
_VECTOR_RATE = 0.04
_VECTOR_DROPOUT = 0.4
_MIN_TRUE_ROWS_FOR_VECTOR = 10


@dataclass(frozen=True, slots=True)
class Plan:
    hidden: tuple[int, ...]
    width: int  # of the vectors of terms and topics
    epochs: int


class _Adam:
    def __init__(self, network: Network) -> None:
        self._values = _parameters(network.layers)
        self._means = [np.zeros_like(value) for value in self._values]
        self._squares = [np.zeros_like(value) for value in self._values]

    def step(self, gradients: Sequence[Layer], rate: float) -> None:
        for value, mean, square, gradient in zip(
            self._values, self._means, self._squares, _parameters(gradients), strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            value -= rate * (mean / (np.sqrt(square) + 1e-4) + _WEIGHT_DECAY * value)


def _parameters(layers: Sequence[Layer]) -> list[Array]:
    return [part for layer in layers for part in (layer.weights, layer.biases)]


def fit_ranker(thesaurus: Thesaurus, lessons: Sequence[Lesson], columns: int, plan: Plan) -> Ranker:
    """`columns` is the width of the evidence. With no lessons, the ranker says no to everything."""
    random = np.random.default_rng(0)
    some = [lesson.rows.evidence for lesson in lessons[:: 1 + len(lessons) // 2000]]
    network = new_network(np.concatenate(some or [np.zeros((1, columns))]), plan.width, plan.hidden, random)
    uses = np.zeros(len(thesaurus))
    for lesson in lessons:
        uses[lesson.rows.headings[lesson.truths]] += 1
    common = np.flatnonzero(uses @ thesaurus.lineages.sign() >= _MIN_TRUE_ROWS_FOR_VECTOR)
    lineages = thesaurus.lineages[:, common]
    headings, topics = (Vectors(len(common), plan.width, random, _VECTOR_RATE) for _ in range(2))
    qualifiers = Vectors(NO_QUALIFIER + 1, plan.width, random, _VECTOR_RATE)
    topic_lists = [lesson.rows.topics for lesson in lessons]
    about = sparse_rows([t.headings for t in topic_lists], len(thesaurus), [t.weights for t in topic_lists])
    about = about @ lineages

    adam, batches = _Adam(network), _batches(len(lessons), plan.epochs, random)
    for step, batch in enumerate(batches, start=1):
        asked = [lessons[place].rows for place in batch]
        sizes = np.array([len(rows.headings) for rows in asked])
        own = lineages[np.concatenate([rows.headings for rows in asked])]
        terms = headings.sums(dropped(own, _VECTOR_DROPOUT, random))
        terms += qualifiers.sums(_one_hot(np.concatenate([rows.qualifiers for rows in asked])))
        inputs = network.standardize(np.concatenate([rows.evidence for rows in asked]))
        subjects = topics.sums(dropped(about[batch], _VECTOR_DROPOUT, random))
        values = network.forward(inputs, terms, np.repeat(subjects, sizes, axis=0))
        margins = starting_log_odds(np.concatenate([rows.rough for rows in asked])) + values[-1][:, 0]
        errors = expit(margins) - np.concatenate([lessons[place].truths for place in batch])
        errors *= np.concatenate([lessons[place].weights for place in batch])
        by_layer, by_term, by_topic = network.backward(values, errors[:, None], plan.width)
        adam.step(by_layer, _NETWORK_RATE * min(step / _WARM_UP_STEPS, 1) * (1 - step / (len(batches) + 1)))
        headings.step(by_term)
        qualifiers.step(by_term)
        topics.step(np.add.reduceat(by_topic, sizes.cumsum() - sizes))
    if not lessons:
        network.layers[-1].weights[:] = 0
        network.layers[-1].biases[:] = _NEVER
    return Ranker(network, common, _stored(headings.table), _stored(topics.table), qualifiers.table)


def _batches(size: int, epochs: int, random: np.random.Generator) -> list[Array]:
    per_epoch = -(-size // _BATCH_CITATIONS)
    epochs = max(epochs, -(-_MIN_STEPS // per_epoch)) if size else 0
    return [batch for _ in range(epochs) for batch in np.array_split(random.permutation(size), per_epoch)]


def _one_hot(qualifiers: Array) -> csr_array:
    parts = np.ones(len(qualifiers), np.float32), qualifiers, np.arange(len(qualifiers) + 1)
    return csr_array(parts, shape=(len(qualifiers), NO_QUALIFIER + 1))


def _stored(vectors: Array) -> Array:
    """Coarse enough to compress well."""
    rounded: Array = (np.round(vectors * 128) / 128).astype(np.float16)
    return rounded


def calibrate(ranker: Ranker, thesaurus: Thesaurus, lessons: Sequence[Lesson]) -> Ranker:
    """Platt scaling, on citations that nothing was fitted to."""
    if not lessons:
        return ranker
    judge = Judge(ranker, thesaurus)
    margins = np.concatenate([judge.log_odds(lesson.rows) for lesson in lessons]).astype(float)
    truths = np.concatenate([lesson.truths for lesson in lessons])
    features = np.column_stack([margins, np.ones_like(margins)])
    return replace(ranker, calibration=fit_logistic(features, truths, (1.0, 0.0), [(0.1, 10), (-10, 10)]))
