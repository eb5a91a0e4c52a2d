"""Small operations on arrays. SciPy's own cost too much when they are called once for each citation."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]


def ranges(starts: Array, lengths: Array) -> Array:
    """The ranges that have these starts and lengths, end to end."""
    offsets: Array = np.repeat(starts - lengths.cumsum() + lengths, lengths)
    offsets += np.arange(len(offsets))
    return offsets


def entries(matrix: csr_array, rows: Array) -> tuple[Array, Array, Array]:
    """For each entry of these rows: its row's place in `rows`, its column and its value."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    places = ranges(starts, lengths)
    return np.repeat(np.arange(len(rows)), lengths), matrix.indices[places], matrix.data[places]


def look_up(sorted_keys: Array, keys: Array) -> tuple[Array, Array]:
    """Which of `keys` are present, and the places of those that are."""
    if not len(sorted_keys):
        return np.zeros(len(keys), bool), np.zeros(0, np.intp)
    places = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    found = sorted_keys[places] == keys
    return found, places[found]


def group_max(groups: Array, values: Array, size: int) -> Array:
    """Each group's largest value, and no less than zero."""
    largest = np.zeros(size, np.float32)
    np.maximum.at(largest, groups, values.astype(np.float32))
    return largest


def best(scores: Array, count: int, above: float = 0.0) -> Array:
    """The places of the highest scores, best first. Ties go to the earlier place."""
    places = np.flatnonzero(scores > above)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def ranks(scores: Array) -> Array:
    """For each score, how many are higher."""
    return np.sort(-scores).searchsorted(-scores)


def table(size: int, columns: Sequence[Array | float]) -> Array:
    """Columns side by side. A single number fills its column."""
    rows = np.empty((len(columns), size), np.float32)
    for place, column in enumerate(columns):
        rows[place] = column
    return rows.T


def sparse_rows(columns: Sequence[Any], width: int, values: Sequence[Any] | None = None) -> csr_array:
    """A matrix from each row's columns and values, which are 1 by default."""
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    indices = np.concatenate([[], *columns], dtype=np.int32, casting="unsafe")
    data = np.ones(len(indices)) if values is None else np.concatenate([[], *values], dtype=np.float32)
    return csr_array((data.astype(np.float32), indices, starts), shape=(len(columns), width))


def without_empty_columns(matrix: csr_array) -> tuple[Array, csr_array]:
    """The columns that have entries, and a matrix of only those."""
    used, indices = np.unique(matrix.indices, return_inverse=True)
    parts = (matrix.data, indices.astype(np.int32), matrix.indptr)
    return used, csr_array(parts, shape=(matrix.shape[0], len(used)))


def weighted_sum(matrix: csr_array, rows: Array, weights: Array) -> Array:
    """The sum of these rows, each times its weight."""
    owners, columns, values = entries(matrix, rows)
    return np.bincount(columns, values * weights[owners], matrix.shape[1]).astype(np.float32)


def widened(matrix: csr_array, height: int, width: int) -> csr_array:
    """The same matrix with empty rows and columns added."""
    starts = np.pad(matrix.indptr, (0, height - matrix.shape[0]), mode="edge")
    return csr_array((matrix.data, matrix.indices, starts), shape=(height, width))


def unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix
