"""The training citations that lie nearest to a text in the embedding, and their headings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, best, entries, group_max

_MAX_CITATIONS = 60_000
_NEAREST = 64
_SHARPNESS = 12
_STEPS = 48


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """`owners` and `headings` have an item for each heading of each neighbour."""

    likeness: Array  # of each neighbour
    owners: Array
    headings: Array

    def votes(self, size: int, bonus: Array | float = 0.0) -> Array:
        """For every heading, the weighted share of the neighbours that have it."""
        weights = np.exp(_SHARPNESS * (self.likeness + bonus - 1))
        return np.bincount(self.headings, weights[self.owners] / weights.sum(), size)

    def evidence(self, headings: Array, votes: Array) -> list[Array | float]:
        return [
            votes[headings],
            np.bincount(self.headings, minlength=len(votes))[headings] / _NEAREST,
            group_max(self.headings, self.likeness[self.owners], len(votes))[headings],
            self.likeness[0],
            votes.sum(),
        ]

    def agreement(self, estimate_of: Array) -> Array:
        """For each neighbour, the F1 that its headings would be expected to have for this text."""
        size = len(self.likeness)
        shared = np.bincount(self.owners, estimate_of[self.headings], size)
        scores: Array = 2 * shared / (np.bincount(self.owners, minlength=size) + estimate_of.sum() + 1)
        return scores


@dataclass(frozen=True)
class Neighbours:
    """A citation is only a coarse direction and its headings, from which no text can be had."""

    directions: Array
    headings: csr_array

    @cached_property
    def _directions(self) -> Array:
        return self.directions.astype(np.float32)

    def near(self, placed: Array) -> list[Neighbourhood]:
        """`placed` has a row for each text. Sums of small whole numbers do not depend on the other rows."""
        found = []
        for products in _coarse(placed) @ self._directions.T:
            # A sample gives a bar that rules out most of them at little cost.
            sample = products[::16]
            bar = np.partition(sample, -_NEAREST)[-_NEAREST] - 1 if len(sample) > _NEAREST else -np.inf
            rows = best(products, _NEAREST, above=bar)
            owners, headings, _ = entries(self.headings, rows)
            found.append(Neighbourhood(products[rows] / _STEPS**2, owners, headings.astype(np.int32)))
        return found


def fit_neighbours(placed: Array, headings: csr_array) -> Neighbours:
    return Neighbours(_coarse(placed[:_MAX_CITATIONS]).astype(np.int8), headings[:_MAX_CITATIONS])


def _coarse(vectors: Array) -> Array:
    steps: Array = np.round(_STEPS * vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))
    return steps.astype(np.float32)
