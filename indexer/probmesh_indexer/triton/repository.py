"""Builds a Triton model repository from trained models."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from probmesh.errors import InputError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.models import BUILTIN, folder_of, is_neural

WEIGHTS, VOCABULARY = "weights", "vocabulary.zip"
NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)

_MAX_BATCH = 128
_CONFIG_FILE = "config.pbtxt"
_FIRST_LINE = "# A probmesh indexer, in format version 1.\n"
_CONFIG = """backend: "python"
max_batch_size: %d
input [
  { name: "title", data_type: TYPE_STRING, dims: [1] },
  { name: "abstract", data_type: TYPE_STRING, dims: [1], optional: true },
  { name: "journal_id", data_type: TYPE_STRING, dims: [1], optional: true },
  { name: "year", data_type: TYPE_INT32, dims: [1], optional: true },
  { name: "year_completed", data_type: TYPE_INT32, dims: [1], optional: true },
  { name: "complete", data_type: TYPE_BOOL, dims: [1], optional: true },
  { name: "figures", data_type: TYPE_BOOL, dims: [1], optional: true }
]
output [
  { name: "terms", data_type: TYPE_STRING, dims: [1] },
  { name: "error", data_type: TYPE_STRING, dims: [1] },
  { name: "model", data_type: TYPE_STRING, dims: [1] }
]
dynamic_batching { max_queue_delay_microseconds: 2000, preferred_batch_size: [%d] }
instance_group [ { kind: %s, count: %d } ]
"""


def config(*, on_gpu: bool, instances: int) -> str:
    """KIND_AUTO puts the instances on each GPU, and with none on the processor."""
    # The built-in model gains nothing from larger batches, which would leave its other instances idle.
    batch, kind = (_MAX_BATCH, "KIND_AUTO") if on_gpu else (32, "KIND_CPU")
    return _FIRST_LINE + _CONFIG % (_MAX_BATCH, batch, kind, instances)


def build(output: Path, models: Mapping[str, str], vocabulary: Vocabulary, builtin_instances: int) -> None:
    """`models` has each model's folder by the name to serve it under. Others in the repository stay."""
    for name in models:
        if (output / name).exists() and not _is_ours(output / name):
            raise InputError(
                f"{output / name} is not a model that this command built: choose another --output"
            )
    output.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        # Triton passes over hidden folders.
        with TemporaryDirectory(prefix=".", dir=output) as scratch:
            version = Path(scratch, "new", "1")
            shutil.copytree(folder_of(model), version / WEIGHTS, copy_function=shutil.copyfile)
            shutil.copyfile(Path(__file__).with_name("backend.py"), version / "model.py")
            (version / VOCABULARY).write_bytes(vocabulary.archive)
            on_gpu = is_neural(model)
            settings = config(on_gpu=on_gpu, instances=1 if on_gpu else builtin_instances)
            version.with_name(_CONFIG_FILE).write_text(settings)
            if (output / name).exists():
                (output / name).rename(Path(scratch, "old"))
            version.parent.rename(output / name)


def model_names(repository: Path) -> list[str]:
    """Those that can be served."""
    models = (path.parent for path in sorted(repository.glob(f"[!.]*/{_CONFIG_FILE}")))
    return [model.name for model in models if NAME.fullmatch(model.name) and _has_weights(model)]


def _has_weights(model: Path) -> bool:
    return model.name == BUILTIN or any(model.glob(f"*/{WEIGHTS}"))


def _is_ours(folder: Path) -> bool:
    """Weights that were put there by hand may be the only copy."""
    config_file = folder / _CONFIG_FILE
    is_built = (folder / "1" / VOCABULARY).exists() or not (folder / "1" / WEIGHTS).exists()
    has_only_ours = {path.name for path in folder.glob("*")} == {_CONFIG_FILE, "1"}
    return has_only_ours and is_built and config_file.read_bytes().startswith(_FIRST_LINE.encode())
