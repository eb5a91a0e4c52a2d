"""The kinds of model, each with what can be set when it is trained. Their code is imported only when used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from probmesh.errors import ModelError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer import settings
from probmesh_indexer.indexer import Indexer

if TYPE_CHECKING:
    from probmesh_indexer.labelled.job import Job

    Trainer = Callable[[Job, Any], None]

_EXTRAS = {
    "neural": ("torch", "transformers", "accelerate", "safetensors", "sentencepiece", "huggingface_hub"),
    "triton": ("tritonclient", "grpc"),
}


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    package: str  # which has `model.load` and `training.train`
    settings: type[settings.Settings]
    # Raise this with any change that would make old weights be misread.
    format_version: int

    def load(self, folder: Path, vocabulary: Vocabulary | None) -> Indexer:
        return cast(Indexer, self._module("model").load(folder, vocabulary))

    def trainer(self) -> "Trainer":
        """A function that fits a model and writes its files to the job's draft folder."""
        return cast("Trainer", self._module("training").train)

    def _module(self, name: str) -> Any:
        with needing_extra(f"a {self.name} model"):
            return import_module(f"probmesh_indexer.{self.package}.{name}")


KINDS = {
    kind.name: kind
    for kind in (
        Kind("builtin", "builtin", settings.Builtin, format_version=2),
        Kind("biobert", "neural.biobert", settings.Biobert, format_version=1),
        Kind("cnn", "neural.cnn", settings.Cnn, format_version=1),
        Kind("stack", "stack", settings.Stack, format_version=1),
    )
}


@contextmanager
def needing_extra(subject: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        for extra, packages in _EXTRAS.items():
            if (error.name or "").partition(".")[0] in packages:
                raise ModelError(
                    f"{subject} needs {error.name}: install probmesh with its `{extra}` extra"
                ) from error
        raise
