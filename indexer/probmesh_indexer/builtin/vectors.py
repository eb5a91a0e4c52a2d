"""A table of vectors that is learned a few rows at a time."""

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, without_empty_columns


class Vectors:
    """Learns by AdaGrad, touching only the rows of the last sums."""

    def __init__(self, size: int, width: int, random: np.random.Generator, rate: float) -> None:
        self.table = random.normal(0, 0.05, (size, width)).astype(np.float32)
        self._squares = np.full(size, 0.1, np.float32)
        self._rate = rate

    def sums(self, mixtures: csr_array) -> Array:
        self._used, self._mixtures = without_empty_columns(mixtures)
        self._rows = self.table[self._used]
        sums: Array = self._mixtures @ self._rows
        return sums

    def step(self, gradient_of_sums: Array) -> None:
        gradient = self._mixtures.T @ gradient_of_sums
        self._squares[self._used] += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (-self._rate / np.sqrt(self._squares[self._used]))[:, None]
        gradient += self._rows
        self.table[self._used] = gradient


def dropped(mixtures: csr_array, share: float, random: np.random.Generator) -> csr_array:
    """Dropout: a random share of the entries is zero, and the others make up for it."""
    values = mixtures.data * (random.random(mixtures.nnz) >= share) / np.float32(1 - share)
    return csr_array((values, mixtures.indices, mixtures.indptr), shape=mixtures.shape)
