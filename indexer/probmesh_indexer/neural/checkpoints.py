"""A network's state in mid-training, as one safetensors file. Nothing in it is pickled."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file


@dataclass(slots=True)
class Progress:
    epoch: int = 0
    step: int = 0  # within the epoch
    seconds: float = 0.0
    best_score: float = -1.0
    flat_epochs: int = 0
    slowdowns: int = 0
    finished: bool = False


@dataclass(frozen=True, slots=True)
class State:
    network: torch.nn.Module
    optimizer: torch.optim.Optimizer
    best: dict[str, torch.Tensor]  # the weights of the best epoch, if epochs are scored

    def save(self, path: Path, progress: Progress) -> None:
        groups = {
            "network": self.network.state_dict(),
            "best": self.best,
            **self.optimizer.state_dict()["state"],
        }
        tensors = {
            f"{group}/{name}": tensor.detach().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        partial = path.with_suffix(".partial")
        save_file(tensors, partial, {"progress": msgspec.json.encode(progress).decode()})
        partial.replace(path)

    def restore(self, path: Path) -> Progress:
        groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in load_file(path).items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
        self.network.load_state_dict(groups.pop("network"))
        self.best.update(groups.pop("best", {}))
        moments = {int(parameter): state for parameter, state in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        with safe_open(path, "pt") as file:
            return msgspec.json.decode(file.metadata()["progress"], type=Progress)
