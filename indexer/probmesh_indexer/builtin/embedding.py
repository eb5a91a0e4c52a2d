"""Places texts and headings in one small space, where a text lies near its headings.

A heading's vector is built from its own, its ancestors' and those of the words of its names. So rare
headings learn from their relatives, and a text can suggest a heading that it does not name.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from probmesh_indexer.arrays import Array, look_up, unit_rows
from probmesh_indexer.builtin.features import Vectorizer, word_features
from probmesh_indexer.builtin.labels import Labels
from probmesh_indexer.builtin.thesaurus import Thesaurus
from probmesh_indexer.builtin.vectors import Vectors, dropped

_WIDTH = 160
_MAX_FEATURES = 50_000
_EPOCHS = 8
_MIN_STEPS = 60
_BATCH = 512
_RANDOM_RIVALS = 1000
_DROPOUT = 0.25
_RATE = 0.05
_RESOLUTION = 1 / 24


@dataclass(frozen=True, slots=True)
class Embedding:
    columns: Array  # the vectorizer's features that have vectors
    headings: Array  # and the headings
    table: Array  # whole numbers: the features' vectors, then the headings'

    def text_vector(self, columns: Array, values: Array) -> Array:
        known, rows = look_up(self.columns, columns)
        return _exact(values[known] @ self.table[rows].astype(np.float32) * _RESOLUTION)

    def heading_vectors(self, thesaurus: Thesaurus, vectorizer: Vectorizer) -> Array:
        recipes = _recipes(thesaurus, vectorizer, self.columns, self.headings)
        return _exact(recipes @ (self.table.astype(np.float32) * _RESOLUTION))


def _exact(vectors: Array) -> Array:
    """Products of these have no rounding error, so texts can be batched with no effect on one another."""
    rounded: Array = np.round(vectors * 64) / 64
    return rounded.astype(np.float32)


def base_scores(uses: Array) -> Array:
    """What a text's affinity for each heading is added to."""
    scores: Array = np.log(uses + 0.5).astype(np.float32)
    return scores


def _recipes(thesaurus: Thesaurus, vectorizer: Vectorizer, columns: Array, headings: Array) -> csr_array:
    """Heading by row of the table: what its vector is the sum of."""
    lexicon = thesaurus.lexicon
    known, places = look_up(vectorizer.features[columns], word_features(lexicon.stems))
    words = csr_array(
        (vectorizer.weights[columns][places], (np.flatnonzero(known), places)),
        shape=(len(lexicon.stems), len(columns)),
    )
    terms = np.arange(len(lexicon.term_headings))
    weights = (1 + 2 * lexicon.term_is_name).astype(np.float32)
    names = csr_array((weights, (lexicon.term_headings, terms)), shape=(len(thesaurus), len(terms)))
    named = unit_rows((names @ lexicon.term_stems).sqrt() @ words)
    return hstack([named, thesaurus.lineages[:, headings] * 0.7], format="csr", dtype=np.float32)


def fit_embedding(
    thesaurus: Thesaurus, vectorizer: Vectorizer, texts: csr_array, labels: Labels
) -> Embedding:
    """Each batch of texts picks its headings out from the batch's others, and from some drawn at random."""
    random = np.random.default_rng(0)
    mass = np.bincount(texts.indices, texts.data**2, texts.shape[1])
    columns = np.sort(np.argsort(-mass, kind="stable")[:_MAX_FEATURES])
    headings = np.flatnonzero(labels.headings.sum(axis=0) @ thesaurus.lineages.sign() >= 2)
    recipes = _recipes(thesaurus, vectorizer, columns, headings)
    texts = hstack(
        [texts[:, columns], csr_array((len(labels), len(headings)), dtype=np.float32)], format="csr"
    )
    vectors = Vectors(recipes.shape[1], _WIDTH, random, _RATE)
    uses = labels.headings.sum(axis=0)
    # The vectors learn what a text adds to a heading's base rate. Common headings are rivals more often.
    rival_chances = -np.expm1(-uses * _BATCH / len(labels) - _RANDOM_RIVALS / len(thesaurus))
    priors = (base_scores(uses) - np.log(rival_chances)).astype(np.float32)
    per_epoch = -(-len(labels) // _BATCH)
    for _ in range(max(_EPOCHS, -(-_MIN_STEPS // per_epoch))):
        for rows in np.array_split(random.permutation(len(labels)), per_epoch):
            own = labels.headings[rows]
            rivals = np.union1d(own.indices, random.integers(len(thesaurus), size=_RANDOM_RIVALS))
            sums = vectors.sums(
                vstack([dropped(texts[rows], _DROPOUT, random), recipes[rivals]], format="csr")
            )
            placed, sought = sums[: len(rows)], sums[len(rows) :]
            errors = placed @ sought.T + priors[rivals]
            np.exp(errors - errors.max(axis=1, keepdims=True), out=errors)
            errors *= np.diff(own.indptr)[:, None] / errors.sum(axis=1, keepdims=True)
            errors[
                np.repeat(np.arange(len(rows)), np.diff(own.indptr)), rivals.searchsorted(own.indices)
            ] -= 1
            vectors.step(np.vstack([errors @ sought, errors.T @ placed]))
    return Embedding(columns, headings, np.round(vectors.table / _RESOLUTION).clip(-127, 127).astype(np.int8))
