"""The rankers' neural network: two hidden layers over a row's evidence, its term and the citation's topics.

It adds a correction to the log-odds of a rough estimate, so a network with little to learn from does no harm.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from probmesh_indexer.arrays import Array

# Products of two small numbers would otherwise be drowned by the other inputs.
_PRODUCT_GAIN = 3
_MISSING = -2.0


@dataclass(frozen=True, slots=True)
class Layer:
    weights: Array
    biases: Array


@dataclass(frozen=True, slots=True)
class Network:
    means: Array
    scales: Array
    layers: tuple[Layer, ...]

    def standardize(self, evidence: Array) -> Array:
        inputs = expand(evidence)
        inputs -= self.means
        inputs *= self.scales
        # Text unlike any in training must not push the network far outside what it has seen.
        return inputs.clip(-8, 8, out=inputs)

    def forward(self, inputs: Array, terms: Array, topics: Array) -> list[Array]:
        """Each layer's input, and then the column of corrections. Every argument has a row for each term."""
        values = [np.hstack([inputs, terms, topics, _PRODUCT_GAIN * terms * topics])]
        for layer in self.layers:
            sums = values[-1] @ layer.weights
            sums += layer.biases
            values.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return values

    def backward(self, values: list[Array], errors: Array, width: int) -> tuple[list[Layer], Array, Array]:
        """From the loss's gradient for the corrections: those for the layers, the terms and the topics."""
        gradients = []
        for layer, inputs in zip(self.layers[::-1], values[-2::-1], strict=True):
            gradients.append(Layer(inputs.T @ errors, errors.sum(axis=0)))
            if layer is not self.layers[0]:
                errors = (errors @ layer.weights.T) * (inputs > 0)
        terms, topics, _ = np.hsplit(values[0][:, -3 * width :], 3)
        by_term, by_topic, by_product = np.hsplit(errors @ self.layers[0].weights[-3 * width :].T, 3)
        by_product *= _PRODUCT_GAIN
        return gradients[::-1], by_term + by_product * topics, by_topic + by_product * terms


def expand(evidence: Array) -> Array:
    """Evidence holds counts, shares and signed scores, so each column is given on two scales."""
    known = np.fmax(evidence, _MISSING, dtype=np.float32)
    size = np.abs(known)
    return np.hstack([np.copysign(np.log(1 + 2 * size), known), np.log(size + 0.01)])


def new_network(evidence: Array, width: int, hidden: tuple[int, ...], random: np.random.Generator) -> Network:
    """An untrained network for evidence like this, and for terms and topics of this width."""
    inputs = expand(evidence)
    sizes = (inputs.shape[1] + 3 * width, *hidden, 1)
    layers = [
        Layer(random.normal(0, rows**-0.5, (rows, columns)).astype(np.float32), np.zeros(columns, np.float32))
        for rows, columns in pairwise(sizes)
    ]
    layers[-1].weights[:] *= 0.1
    return Network(inputs.mean(axis=0), 1 / (inputs.std(axis=0) + 0.01), tuple(layers))
