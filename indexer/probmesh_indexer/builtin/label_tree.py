"""A two-level tree of linear models that scores every heading seen in training.

Common headings are told from all citations. The others are grouped with headings that occur in similar
texts: one model finds the group, and one for each heading tells it from the group's other citations.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from probmesh_indexer.arrays import Array, unit_rows
from probmesh_indexer.builtin.labels import Labels
from probmesh_indexer.builtin.svm import OFFSET, fit_svms
from probmesh_indexer.builtin.thesaurus import CATEGORIES, QUALIFIER_IDS, Thesaurus

_COMMON_HEADINGS = 192
_GROUP_SIZE = 128
_MIN_TOPIC_CITATIONS = 100
_CLUSTERING_ROUNDS = 6


@dataclass(frozen=True, slots=True)
class LinearScores:
    """`own`, `group` and `combined` follow `LabelTree.headings`."""

    own: Array
    group: Array
    combined: Array
    subheadings: Array  # category by subheading; the last row is for any category


@dataclass(frozen=True, slots=True)
class LabelTree:
    weights: csr_array  # feature by output; the first outputs are those of `headings`
    headings: Array
    group_outputs: Array  # for each of `headings`, or -1
    subheading_outputs: Array  # shaped as `LinearScores.subheadings`, with -1 where there is no model

    def score(self, columns: Array, values: Array) -> LinearScores:
        outputs = np.append(self.weights[columns].T @ values + OFFSET, np.float32(np.nan))
        own, group = outputs[: len(self.headings)], outputs[self.group_outputs]
        combined = np.exp(-_loss(own) - _loss(group))
        return LinearScores(own, group, combined, outputs[self.subheading_outputs])


def _loss(scores: Array) -> Array:
    losses: Array = np.square(np.fmax(1 - scores, 0))
    return losses


def fit_label_tree(thesaurus: Thesaurus, vectors: csr_array, labels: Labels) -> LabelTree:
    citations = csr_array(labels.headings.T)
    counts = np.diff(citations.indptr)
    seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    is_common = (np.arange(len(seen)) < _COMMON_HEADINGS) | thesaurus.is_design[seen]
    common, rare = seen[is_common], seen[~is_common]
    groups = [rare[members] for members in _cluster(unit_rows(citations[rare] @ vectors))]
    group_rows = [np.unique(citations[group].indices) for group in groups]

    common_targets = _signs(citations[common].T)
    common_targets[np.ix_(~labels.knows_designs, thesaurus.is_design[common])] = 0
    group_targets = np.full((len(labels), len(groups)), -1, np.int8)
    for place, rows in enumerate(group_rows):
        group_targets[rows, place] = 1
    topics, topic_targets = _subheading_topics(thesaurus, labels)
    top = fit_svms(vectors, np.hstack([common_targets, group_targets]))
    parts = [
        top[:, : len(common)],
        *(
            fit_svms(vectors[rows], _signs(citations[group].T.tocsr()[rows]))
            for group, rows in zip(groups, group_rows, strict=True)
        ),
        top[:, len(common) :],
        fit_svms(vectors[np.flatnonzero(labels.knows_pairs)], topic_targets, cost=0.5, smallest=0.11),
    ]
    group_outputs = np.repeat(len(seen) + np.arange(len(groups)), [len(group) for group in groups])
    subheading_outputs = np.full((len(CATEGORIES) + 2, len(QUALIFIER_IDS)), -1)
    subheading_outputs.flat[topics] = len(seen) + len(groups) + np.arange(len(topics))
    return LabelTree(
        weights=hstack(parts, format="csc").tocsr(),
        headings=np.concatenate([common, *groups]),
        group_outputs=np.append(np.full(len(common), -1), group_outputs),
        subheading_outputs=subheading_outputs,
    )


def _signs(matrix: csr_array) -> Array:
    signs: Array = matrix.astype(np.int8).toarray(order="C") * 2 - 1
    return signs


def _subheading_topics(thesaurus: Thesaurus, labels: Labels) -> tuple[Array, Array]:
    """Targets such as "some heading has /surgery" and "some disease has /surgery"."""
    pairs = labels.pairs[np.flatnonzero(labels.knows_pairs)].tocoo()
    headings, qualifiers = np.divmod(pairs.col, len(QUALIFIER_IDS))
    present = np.zeros((pairs.shape[0], len(CATEGORIES) + 2, len(QUALIFIER_IDS)), bool)
    present[pairs.row, thesaurus.categories[headings], qualifiers] = True
    present[pairs.row, -1, qualifiers] = True
    counts = present.sum(axis=0)
    # A category's own model adds nothing where that category has nearly all of the subheading's uses.
    wanted = (counts >= _MIN_TOPIC_CITATIONS) & (counts < 0.85 * counts[-1])
    wanted[-1] = counts[-1] > 0
    return np.flatnonzero(wanted), present[:, wanted].astype(np.int8) * 2 - 1


def _cluster(profiles: csr_array) -> list[Array]:
    """Halve the rows by spherical 2-means, again and again, until each group is small."""
    random = np.random.default_rng(0)
    groups, pending = [], [np.arange(profiles.shape[0])] if profiles.shape[0] else []
    while pending:
        members = pending.pop()
        if len(members) <= _GROUP_SIZE:
            groups.append(members)
            continue
        rows = profiles[members]
        # The cut falls between whole groups, so that nearly all groups come out full.
        cut = -(-len(members) // _GROUP_SIZE) // 2 * _GROUP_SIZE
        is_first = random.permutation(len(members)) < cut
        for _ in range(_CLUSTERING_ROUNDS):
            centres = rows.T @ np.column_stack([is_first, ~is_first]).astype(np.float32)
            centres /= np.maximum(np.linalg.norm(centres, axis=0), 1e-9)
            is_first = np.argsort(np.argsort(rows @ (centres[:, 1] - centres[:, 0]))) < cut
        pending += [members[is_first], members[~is_first]]
    return groups
