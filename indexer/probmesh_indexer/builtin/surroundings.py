"""A linear model of what is said about a heading, from the words around it, as in "treatment of X"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, entries, look_up
from probmesh_indexer.builtin.features import Reading, mixed
from probmesh_indexer.builtin.labels import Labels, holds, pair_column
from probmesh_indexer.builtin.svm import OFFSET, fit_svms
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, Thesaurus

_OUTPUTS = len(QUALIFIER_IDS) + 1
_MIN_USES = 5
_MAX_CUES = 300_000
_WINDOW = 4
_MAX_TITLE_WORDS = 16
_CUE_VALUE = 0.2


@dataclass(frozen=True)
class Surroundings:
    cues: Array
    weights: csr_array  # cue by output: the subheadings, then "is major"

    @cached_property
    def _dense_weights(self) -> Array:
        dense: Array = self.weights.toarray()
        return dense

    def score(self, thesaurus: Thesaurus, reading: Reading, headings: Array) -> Array:
        """Heading by output."""
        vectors = _vectors(self.cues, *_cues(thesaurus, reading, headings), len(headings))
        scores: Array = vectors @ self._dense_weights + OFFSET
        return scores


def fit_surroundings(thesaurus: Thesaurus, readings: Sequence[Reading], labels: Labels) -> Surroundings:
    assigned = labels.headings.tocoo()
    takes_subheadings = np.diff(thesaurus.qualifiers.indptr) > 0
    kept = labels.knows_pairs[assigned.row] & takes_subheadings[assigned.col]
    rows, headings = assigned.row[kept], assigned.col[kept]
    citations, firsts = np.unique(rows, return_index=True)
    owners, keys = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)]
    for citation, first, own in zip(citations, firsts, np.split(headings, firsts[1:]), strict=False):
        places, found = _cues(thesaurus, readings[citation], own)
        owners.append((places + first).astype(np.int32))
        keys.append(found)
    cues, uses = np.unique(np.concatenate(keys), return_counts=True)
    cues = np.sort(cues[np.argsort(-uses, kind="stable")[: min(_MAX_CUES, int((uses >= _MIN_USES).sum()))]])

    targets = np.zeros((len(rows), _OUTPUTS), np.int8)
    places, qualifiers, _ = entries(thesaurus.qualifiers, headings)
    paired = holds(labels.pairs, rows[places], pair_column(headings[places], qualifiers))
    targets[places, qualifiers] = paired * 2 - 1
    targets[:, -1] = (holds(labels.majors, rows, headings) * 2 - 1) * labels.knows_majors[rows]
    vectors = _vectors(cues, np.concatenate(owners), np.concatenate(keys), len(rows))
    return Surroundings(cues, fit_svms(vectors, targets, cost=0.15, epochs=2, smallest=0.08).tocsr())


def _vectors(cues: Array, owners: Array, keys: Array, size: int) -> csr_array:
    known, columns = look_up(cues, keys)
    cells, uses = np.unique(owners[known].astype(np.int64) * len(cues) + columns, return_counts=True)
    values = _CUE_VALUE * np.sqrt(np.minimum(uses, 3), dtype=np.float32)
    starts = cells.searchsorted(np.arange(size + 1) * len(cues))
    return csr_array((values, cells % max(len(cues), 1), starts), shape=(size, len(cues)))


def _cues(thesaurus: Thesaurus, reading: Reading, headings: Array) -> tuple[Array, Array]:
    """Hashed cues, each with the place of its heading in `headings`."""
    tokens, matches = reading.tokens, reading.matches
    everyone = np.arange(len(headings))
    categories = thesaurus.categories[headings].astype(np.uint64)
    children, ancestors, _ = entries(thesaurus.ancestors, headings)
    title = tokens.stems[tokens.sentences == 0][:_MAX_TITLE_WORDS]
    owners, mentions = np.nonzero(headings[:, None] == matches.headings[matches.mention_owners])
    starts, ends = matches.mention_spans[mentions].T
    kinds = [
        (everyone, thesaurus.hashes[headings]),
        (np.append(everyone, children), thesaurus.hashes[np.append(headings, ancestors)]),
        (np.repeat(everyone, len(title)), mixed(title, categories[:, None]).ravel()),
        (owners, mixed(categories[owners], (tokens.sentences[starts] == 0).astype(np.uint64))),
    ]
    for edges, direction in ((starts, -1), (ends - 1, 1)):
        near = edges[:, None] + direction * np.arange(1, _WINDOW + 1)
        inside = near.clip(0, len(tokens.stems) - 1)
        valid = (near == inside) & (tokens.sentences[inside] == tokens.sentences[edges][:, None])
        which, distance = np.nonzero(valid)
        words = tokens.stems[inside[valid]]
        adjacent = mixed(words, categories[owners[which]])[distance == 0]
        kinds += [(owners[which], words), (owners[which][distance == 0], adjacent)]
    keys = [mixed(values, np.uint64(kind)) for kind, (_, values) in enumerate(kinds)]
    return np.concatenate([places for places, _ in kinds]), np.concatenate(keys)
