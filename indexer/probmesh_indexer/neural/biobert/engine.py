"""Runs a classifier quickly: in low precision, without padding, and without the work that nothing reads."""

from collections.abc import Sequence
from itertools import groupby

import torch

from probmesh.iteration import batches
from probmesh_indexer.indexer import Text
from probmesh_indexer.neural.biobert.classifier import Classifier
from probmesh_indexer.neural.biobert.shortcuts import shorten
from probmesh_indexer.neural.hardware import best_device, fastest_float, is_fastest_in_integers

_GPU_BATCH = 64
# A processor is fastest when a batch's activations fit in its cache.
_CPU_BATCH_TOKENS = 512


class Engine:
    """Takes the classifier over: its network is changed, and is no longer fit to train or save."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._device = classifier, best_device()
        # The last layer stays in full precision, since its rounding would show in the probabilities.
        self._output = classifier.detach_output()[1].to(self._device)
        network = classifier.network.eval().to(self._device, fastest_float(self._device))
        shorten(network, in_integers=is_fastest_in_integers(self._device))

    @torch.inference_mode()
    def logits(self, texts: Sequence[Text]) -> torch.Tensor:
        logits: torch.Tensor = self._output(self.features(texts).to(self._device))
        return logits

    @torch.no_grad()
    def features(self, texts: Sequence[Text]) -> torch.Tensor:
        rows = self._classifier.tokenize(texts)
        features = torch.empty(len(rows), self._output.in_features, device=self._device)
        for places in self._batches(list(map(len, rows))):
            inputs = self._classifier.padded([rows[place] for place in places])
            inputs = {name: tensor.to(self._device) for name, tensor in inputs.items()}
            features[places] = self._classifier.network(**inputs).logits.float()
        return features.cpu()

    def _batches(self, lengths: list[int]) -> list[list[int]]:
        order = sorted(range(len(lengths)), key=lengths.__getitem__)
        if self._device.type != "cpu":
            return list(batches(order, _GPU_BATCH))
        alike = groupby(order, lengths.__getitem__)
        return [batch for size, places in alike for batch in batches(places, -(-_CPU_BATCH_TOKENS // size))]
