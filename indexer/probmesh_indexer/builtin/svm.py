"""Many linear support vector machines (squared hinge loss), fitted to the same rows at once.

This is dual coordinate descent, as in LIBLINEAR, but over blocks of rows and of outputs, so that
matrix products do the work. One call for each of 15,000 headings would spend its time on set-up.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from probmesh_indexer.arrays import Array, without_empty_columns

# The score of an empty vector: most outputs are false for most rows, so the default is "no".
OFFSET = -1.0

_BLOCK_ROWS = 128
_BLOCK_OUTPUTS = 64
_INNER_STEPS = 8
_MOMENTUM = 0.5
# Weights are rounded to this, which makes them compress well.
_RESOLUTION = 1 / 32


@dataclass(frozen=True, slots=True)
class _Block:
    rows: Array
    columns: Array
    vectors: csr_array
    transposed: csc_array
    gram: Array


def fit_svms(
    vectors: csr_array, targets: Array, *, cost: float = 1.0, epochs: int = 3, smallest: float = 0.14
) -> csc_array:
    """Weights, feature by output, without those under `smallest`.

    `targets` is row by output: 1 for true, -1 for false, and 0 where it is not known.
    """
    random = np.random.default_rng(0)
    used, compact = without_empty_columns(vectors)
    order = random.permutation(len(targets))
    blocks = [_block(compact, order[at : at + _BLOCK_ROWS]) for at in range(0, len(order), _BLOCK_ROWS)]
    parts = [csc_array((vectors.shape[1], 0), dtype=np.float32)]
    for first in range(0, targets.shape[1], _BLOCK_OUTPUTS):
        signs = targets[:, first : first + _BLOCK_OUTPUTS].astype(np.float32)
        weights = np.zeros((len(used), signs.shape[1]), np.float32)
        duals = np.zeros_like(signs)
        for _ in range(epochs):
            for place in random.permutation(len(blocks)):
                _improve(blocks[place], signs, duals, weights, 0.5 / cost)
        rows, outputs = np.nonzero(np.abs(weights) >= smallest)
        rounded = np.round(weights[rows, outputs] / _RESOLUTION) * _RESOLUTION
        places = (used[rows].astype(np.int32), outputs.astype(np.int32))
        parts.append(csc_array((rounded, places), shape=(vectors.shape[1], signs.shape[1])))
    return hstack(parts, format="csc")


def _block(vectors: csr_array, rows: Array) -> _Block:
    columns, compact = without_empty_columns(vectors[rows])
    return _Block(rows, columns, compact, compact.T, (compact @ compact.T).toarray())


def _improve(block: _Block, all_signs: Array, duals: Array, weights: Array, ridge: float) -> None:
    """Solve for one block's dual variables by projected gradient steps, the others being held."""
    signs, before = all_signs[block.rows], duals[block.rows]
    local = weights.take(block.columns, axis=0)
    wanted = signs - OFFSET - block.vectors @ local + block.gram @ before
    # A row's sum bounds its curvature, so these steps cannot overshoot.
    steps = 1 / (block.gram.sum(axis=1, keepdims=True) + ridge)
    current = ahead = before
    for _ in range(_INNER_STEPS):
        moved = ahead + steps * (wanted - block.gram @ ahead - ridge * ahead)
        moved = signs * np.maximum(signs * moved, 0)
        current, ahead = moved, moved + _MOMENTUM * (moved - current)
    duals[block.rows] = current
    local += block.transposed @ (current - before)
    weights[block.columns] = local
