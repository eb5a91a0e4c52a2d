"""The small logistic regression that calibrates every indexer."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from probmesh_indexer.arrays import Array

# How many observations' worth of belief there is that a model is calibrated already.
_PRIOR = 5.0


def fit_logistic(
    features: Array, truths: Array, start: Sequence[float], bounds: Sequence[tuple[float, float]]
) -> Array:
    """Weights within `bounds`, drawn towards `start`, where they stay if there is nothing to learn from."""

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        margins, drift = features @ weights, weights - start
        loss = (np.logaddexp(0, margins) - truths * margins).sum() + _PRIOR * drift @ drift
        return float(loss), (expit(margins) - truths) @ features + 2 * _PRIOR * drift

    fitted: Array = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return fitted
