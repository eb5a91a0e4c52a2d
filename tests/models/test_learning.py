"""The numerical parts, each against an independent calculation."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, best, weighted_sum
from probmesh_indexer.builtin.archive import pack, unpack
from probmesh_indexer.builtin.descent import Plan, calibrate, fit_ranker
from probmesh_indexer.builtin.lessons import Lesson
from probmesh_indexer.builtin.network import new_network
from probmesh_indexer.builtin.ranker import NO_QUALIFIER, Judge, Rows, Topics
from probmesh_indexer.builtin.svm import OFFSET, fit_svms
from probmesh_indexer.builtin.thesaurus import build_thesaurus
from tests.models.world import VOCABULARY

quick = settings(derandomize=True, deadline=None, max_examples=40)


def test_svms_reach_the_optimum_and_ignore_unknown_targets():
    random = np.random.default_rng(0)
    vectors = (random.random((300, 60)) * (random.random((300, 60)) < 0.1)).astype(np.float32)
    targets = np.where(vectors @ random.normal(size=(60, 3)) > 0.5, 1, -1) * (random.random((300, 3)) < 0.7)
    weights = fit_svms(csr_array(vectors), targets, epochs=60, smallest=0).toarray()
    for signs, found in zip(targets.T, weights.T, strict=True):

        def objective(w, signs=signs):
            return w @ w / 2 + (np.maximum(1 - signs * (vectors @ w + OFFSET), 0)[signs != 0] ** 2).sum()

        assert found == pytest.approx(minimize(objective, np.zeros(60)).x, abs=0.03)


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(1)
    evidence = random.normal(size=(5, 3))
    network = new_network(evidence, 2, (6, 4), random)
    inputs, (terms, topics) = network.standardize(evidence).astype(float), random.normal(size=(2, 5, 2))
    layers, by_term, by_topic = network.backward(network.forward(inputs, terms, topics), np.ones((5, 1)), 2)
    checked = [(terms, by_term), (topics, by_topic)]
    checked += [(layer.weights, found.weights) for layer, found in zip(network.layers, layers, strict=True)]
    for values, gradient in checked:
        for place in np.ndindex(values.shape):
            before = network.forward(inputs, terms, topics)[-1].sum()
            values[place] += 1e-4
            slope = (network.forward(inputs, terms, topics)[-1].sum() - before) / 1e-4
            values[place] -= 1e-4
            assert gradient[place] == pytest.approx(slope, abs=1e-3)


def test_calibration_corrects_an_overconfident_ranker():
    thesaurus, size = build_thesaurus(VOCABULARY), 20_000
    nothing = Topics(np.zeros(0, int), np.zeros(0))
    rough = np.tile([0.02, 0.98], size // 2)
    rows = Rows(
        np.zeros((size, 1)), np.zeros(size, int), np.full(size, NO_QUALIFIER), np.ones(size), rough, nothing
    )
    truths = np.random.default_rng(2).random(size) < np.tile([0.1, 0.7], size // 2)
    untrained = fit_ranker(thesaurus, [], 1, Plan((4,), 2, 1))
    untrained.network.layers[-1].biases[:] = 0
    assert Judge(untrained, thesaurus).probabilities(rows)[:2] == pytest.approx([0.02, 0.98])
    calibrated = calibrate(untrained, thesaurus, [Lesson(rows, truths, np.ones(size))])
    assert Judge(calibrated, thesaurus).probabilities(rows)[:2] == pytest.approx([0.1, 0.7], abs=0.02)


@quick
@given(st.lists(st.integers(-2, 4)), st.integers(1, 6))
def test_best_is_a_stable_sort(scores, count):
    expected = sorted((place for place, score in enumerate(scores) if score > 0), key=lambda p: -scores[p])
    assert best(np.array(scores), count).tolist() == expected[:count]


@dataclass
class Part:
    values: Array


@dataclass
class Whole:
    matrix: csr_array
    parts: tuple[Part, ...]


@quick
@given(st.integers(0, 1000), st.integers(0, 6), st.sampled_from([1, 0.1, 1e6]))
def test_sparse_matrices_survive_storage_and_sum_like_dense_ones(seed, height, unit):
    random = np.random.default_rng(seed)
    dense = (random.integers(1, 9, (height, 900)) * (random.random((height, 900)) < 0.01) * unit).astype("f4")
    loaded = unpack(Whole, pack(Whole(csr_array(dense), tuple(Part(row) for row in dense))))
    assert np.array_equal(loaded.matrix.toarray(), dense)
    assert [part.values.tolist() for part in loaded.parts] == dense.tolist()
    rows, weights = random.permutation(height), random.random(height)
    assert weighted_sum(loaded.matrix, rows, weights) == pytest.approx(weights @ dense[rows], rel=1e-5)
