"""Fits a ranker by stochastic gradient descent on the log loss, and calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from probmesh_indexer.builtin.arrays import Array, sparse_rows, without_empty_columns
from probmesh_indexer.builtin.lessons import Lesson
from probmesh_indexer.builtin.network import Layer, Network, new_network
from probmesh_indexer.builtin.ranker import NO_QUALIFIER, Judge, Ranker, starting_log_odds
from probmesh_indexer.builtin.thesaurus import Thesaurus

_BATCH_CITATIONS = 24
_NEVER = -30.0
_MIN_STEPS = 150
_WARM_UP_STEPS = 50
_NETWORK_RATE = 0.004
_WEIGHT_DECAY = 0.05
_VECTOR_RATE = 0.04
_VECTOR_DROPOUT = 0.4
_MIN_TRUE_ROWS_FOR_VECTOR = 10
# How many observations' worth of belief there is that a ranker is calibrated already.
_CALIBRATION_PRIOR = 20.0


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


class _Vectors:
    """A table of vectors that learns by AdaGrad, touching only the rows of the last batch."""

    def __init__(self, size: int, width: int, random: np.random.Generator, dropout: float) -> None:
        self.table = random.normal(0, 0.05, (size, width)).astype(np.float32)
        self._squares = np.full(size, 0.1, np.float32)
        self._random, self._dropout = random, dropout

    def sums(self, mixtures: csr_array) -> Array:
        self._used, self._mixtures = without_empty_columns(mixtures)
        kept = self._random.random(mixtures.nnz) >= self._dropout
        self._mixtures.data = mixtures.data * kept / np.float32(1 - self._dropout)
        sums: Array = self._mixtures @ self.table[self._used]
        return sums

    def step(self, gradient_of_sums: Array) -> None:
        gradient = self._mixtures.T @ gradient_of_sums
        self._squares[self._used] += np.square(gradient).mean(axis=1)
        self.table[self._used] -= _VECTOR_RATE * gradient / np.sqrt(self._squares[self._used])[:, None]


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
    headings, topics = (_Vectors(len(common), plan.width, random, _VECTOR_DROPOUT) for _ in range(2))
    qualifiers = _Vectors(NO_QUALIFIER + 1, plan.width, random, dropout=0)
    topic_lists = [lesson.rows.topics for lesson in lessons]
    about = sparse_rows([t.headings for t in topic_lists], len(thesaurus), [t.weights for t in topic_lists])
    about = about @ lineages

    adam, batches = _Adam(network), _batches(len(lessons), plan.epochs, random)
    for step, batch in enumerate(batches, start=1):
        asked = [lessons[place].rows for place in batch]
        sizes = np.array([len(rows.headings) for rows in asked])
        terms = headings.sums(lineages[np.concatenate([rows.headings for rows in asked])])
        terms += qualifiers.sums(_one_hot(np.concatenate([rows.qualifiers for rows in asked])))
        inputs = network.standardize(np.concatenate([rows.evidence for rows in asked]))
        values = network.forward(inputs, terms, np.repeat(topics.sums(about[batch]), sizes, axis=0))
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

    def loss(line: Array) -> float:
        scaled = line[0] * margins + line[1]
        misfit = (np.logaddexp(0, scaled) - truths * scaled).sum()
        return float(misfit + _CALIBRATION_PRIOR * np.square(line - (1, 0)).sum()) / len(margins)

    return replace(ranker, calibration=minimize(loss, (1.0, 0.0), bounds=[(0.1, 10), (-10, 10)]).x)
