"""A text as the linear models see it: a sparse tf-idf vector of words, word pairs and named headings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, entries, look_up, sparse_rows
from probmesh_indexer.builtin.matching import PHRASE, Matches, match
from probmesh_indexer.builtin.thesaurus import Thesaurus
from probmesh_indexer.builtin.tokens import Tokens, tokenize
from probmesh_indexer.indexer import Text

MAX_FEATURES = 250_000

# A feature's kind is kept in the low bits of its hash, and sets its weight.
_WORD, _TITLE_WORD, _WORD_PAIR, _HEADING, _ANCESTOR, _AGE = range(6)
_KIND_WEIGHTS = np.array([0.8, 1.0, 0.4, 1.0, 0.65, 1.2], np.float32)
_KIND_BITS = np.uint64(3)
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Where MeSH's age groups begin.
_AGE_GROUPS = np.array([2, 6, 13, 19, 25, 35, 45, 55, 65, 72, 80])


@dataclass(frozen=True, slots=True)
class Reading:
    """All that can be drawn from a text without training."""

    tokens: Tokens
    matches: Matches
    features: Array
    counts: Array


def read_text(thesaurus: Thesaurus, text: Text) -> Reading:
    tokens = tokenize(*text.passages)
    matches = match(thesaurus.lexicon, tokens, thesaurus.hashes)
    stems, sentences = tokens.stems, tokens.sentences
    named = matches.headings[matches.strengths >= PHRASE]
    kinds = {
        _WORD: stems,
        _TITLE_WORD: stems[sentences == 0],
        _WORD_PAIR: mixed(stems[:-1], stems[1:])[sentences[:-1] == sentences[1:]],
        _HEADING: thesaurus.hashes[np.append(named, matches.headings[matches.strengths > PHRASE])],
        _ANCESTOR: thesaurus.hashes[entries(thesaurus.parents, named)[1]],
        _AGE: _age_groups(tokens.ages),
    }
    keys = np.concatenate([values << _KIND_BITS | np.uint64(kind) for kind, values in kinds.items()])
    features, counts = np.unique(keys, return_counts=True)
    return Reading(tokens, matches, features, counts.astype(np.float32))


def word_features(stems: Array) -> Array:
    features: Array = stems << _KIND_BITS | np.uint64(_WORD)
    return features


def mixed(first: Array, second: Array | np.uint64) -> Array:
    """One hash for an ordered pair of hashes."""
    pair: Array = first * _ODD_MULTIPLIER + second
    return pair


def _age_groups(ages: tuple[int, ...]) -> Array:
    if not ages:
        return np.zeros(0, np.uint64)
    youngest, oldest = _AGE_GROUPS.searchsorted([ages[0], ages[-1]], side="right")
    return np.arange(youngest, oldest + 1, dtype=np.uint64)


@dataclass(frozen=True, slots=True)
class Vectorizer:
    features: Array
    weights: Array

    def vector(self, reading: Reading) -> tuple[Array, Array]:
        """The columns and values of a vector of unit length."""
        known, columns = look_up(self.features, reading.features)
        values = (1 + np.log(reading.counts[known])) * self.weights[columns]
        return columns, values / max(np.sqrt(np.square(values).sum()), 1e-9)

    def matrix(self, readings: Sequence[Reading]) -> csr_array:
        columns, values = zip(*map(self.vector, readings), strict=True)
        return sparse_rows(columns, len(self.features), values)


def fit_vectorizer(readings: Sequence[Reading]) -> Vectorizer:
    features, counts = np.unique(np.concatenate([r.features for r in readings]), return_counts=True)
    kinds = features % (np.uint64(1) << _KIND_BITS)
    # A rare word pair says less than a rare word.
    support = np.where(kinds == _WORD_PAIR, counts / 2, counts)
    kept = np.sort(np.argsort(-support, kind="stable")[: min(MAX_FEATURES, int((support >= 3).sum()))])
    rarity = np.log1p(len(readings) / (counts[kept] + 10)) - 0.4
    return Vectorizer(features[kept], (rarity * _KIND_WEIGHTS[kinds[kept]]).astype(np.float32))
