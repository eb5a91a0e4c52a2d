"""Turns a network's logits into probabilities. Focal loss and up-sampling leave them far from that."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from probmesh_indexer.arrays import Array
from probmesh_indexer.logistic import fit_logistic

_AS_GIVEN = (1.0, 1.0, 0.0, 0.0, 0.0)
# Rising weights on both halves of the logit keep the order of a term's scores.
_BOUNDS = [(0.01, 20), (0.01, 20), (0, 5), (-20, 20), (-20, 20)]


@dataclass(frozen=True, slots=True)
class Curve:
    """A line with one bend, whose slope and height depend on how common the term was in training."""

    weights: tuple[float, ...] = _AS_GIVEN

    @classmethod
    def fit(cls, logits: Array, uses: Array, truths: Array) -> "Curve":
        return cls(tuple(fit_logistic(_features(logits, uses), truths, _AS_GIVEN, _BOUNDS).tolist()))

    def probabilities(self, logits: Array, uses: Array) -> Array:
        chances: Array = expit(_features(logits, uses) @ self.weights)
        return chances


def _features(logits: Array, uses: Array) -> Array:
    logits, commonness = logits.astype(float), np.log1p(uses) / 5
    upper = np.logaddexp(0, logits)
    return np.stack([upper, logits - upper, logits * commonness, commonness, np.ones_like(logits)], axis=-1)
