"""The trained networks behind the Indexer interface, and their files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save_file

from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import ASPECT_FLOOR, DECIMALS, FLOOR, Prediction, Text
from probmesh_indexer.neural.cnn.chain import Chain
from probmesh_indexer.neural.cnn.inputs import Inputs, Metadata
from probmesh_indexer.neural.cnn.network import Network
from probmesh_indexer.neural.hardware import best_device
from probmesh_indexer.neural.outputs import Outputs
from probmesh_indexer.settings import Cnn

_LAYOUT, _PIECES, _WEIGHTS = "layout.json", "pieces.model", "weights.safetensors"
_BATCH = 32


@dataclass(frozen=True, slots=True)
class Layout:
    """All but the weights. An end-to-end model has pairs among its outputs, and no chain."""

    settings: Cnn
    metadata: Metadata
    outputs: Outputs
    chain: Chain | None

    def networks(self, inputs: Inputs) -> torch.nn.ModuleDict:
        settings, chain = self.settings, self.chain
        dropout = settings.heading_dropout if settings.method == "chained" else settings.end_to_end_dropout
        networks = {"headings": Network(inputs, settings, len(self.outputs), dropout)}
        if chain:
            sizes = len(chain.qualifiers), settings.subheading_dropout, len(chain.headings)
            networks["subheadings"] = Network(inputs, settings, *sizes)
        return torch.nn.ModuleDict(networks)


@torch.no_grad()
def logits_of(network: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    device = next(network.parameters()).device
    logits: torch.Tensor = network(**{name: tensor.to(device) for name, tensor in batch.items()})
    return logits.cpu()


class CnnIndexer:
    def __init__(self, layout: Layout, inputs: Inputs, networks: torch.nn.ModuleDict) -> None:
        self._layout, self._inputs, self._networks = layout, inputs, networks.eval().to(best_device())

    def covers(self, key: str) -> bool:
        return (key.partition("/")[0] if self._layout.chain else key) in self._layout.outputs.positions

    def predict(self, texts: Sequence[Text], floor: float = FLOOR) -> list[Prediction]:
        return [terms for batch in batches(texts, _BATCH) for terms in self._predict_batch(batch, floor)]

    def _predict_batch(self, texts: Sequence[Text], floor: float) -> list[Prediction]:
        logits = logits_of(self._networks["headings"], self._inputs.of(texts))
        return [_below_headings(terms, floor) for terms in self._layout.outputs.terms(logits, floor)]


def _below_headings(terms: Prediction, floor: float) -> Prediction:
    """An end-to-end network may find a pair likelier than its heading, which cannot be."""
    pairs = {key: min(p, terms.get(key.partition("/")[0], 0)) for key, p in terms.items() if "/" in key}
    return {key: p for key, p in (terms | pairs).items() if key not in pairs or p > _pair_floor(floor)}


def _pair_floor(floor: float) -> float:
    return floor * ASPECT_FLOOR / FLOOR


class ChainedIndexer(CnnIndexer):
    def attach(
        self, texts: Sequence[Text], headings: Sequence[Prediction], floor: float = FLOOR
    ) -> list[Prediction]:
        chain, attached = self._layout.chain, [dict(terms) for terms in headings]
        assert chain
        for some, terms in zip(batches(texts, _BATCH), batches(attached, _BATCH), strict=True):
            asked = chain.questions([[h for h, p in own.items() if p > _pair_floor(floor)] for own in terms])
            logits = logits_of(self._networks["subheadings"], self._inputs.of(some) | asked)
            for owner, key, chance in chain.pairs(logits, asked, terms, _pair_floor(floor)):
                terms[owner][key] = round(chance, DECIMALS)
        return attached

    def _predict_batch(self, texts: Sequence[Text], floor: float) -> list[Prediction]:
        return self.attach(texts, super()._predict_batch(texts, floor), floor)


def save(folder: Path, layout: Layout, inputs: Inputs, networks: torch.nn.ModuleDict) -> None:
    (folder / _LAYOUT).write_bytes(msgspec.json.encode(layout))
    (folder / _PIECES).write_bytes(inputs.pieces.serialized_model_proto())
    save_file(networks.state_dict(), folder / _WEIGHTS)


def load(folder: Path, vocabulary: Vocabulary | None) -> CnnIndexer:
    saved = msgspec.json.decode((folder / _LAYOUT).read_bytes(), type=Layout)
    chain = saved.chain and saved.chain.within(vocabulary)
    layout = Layout(saved.settings, saved.metadata, saved.outputs.within(vocabulary), chain)
    inputs = Inputs((folder / _PIECES).read_bytes(), layout.metadata, layout.settings)
    with torch.device("meta"):
        networks = layout.networks(inputs)
    networks.load_state_dict(load_file(folder / _WEIGHTS), assign=True)
    return (ChainedIndexer if chain else CnnIndexer)(layout, inputs, networks)
