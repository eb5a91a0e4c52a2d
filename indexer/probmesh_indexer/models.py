"""Turns the value of `--model` into an indexer."""

from pathlib import Path

from probmesh.errors import ModelError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Indexer

BUILTIN = "builtin"
BUILTIN_FOLDER = Path(__file__).parent / "builtin" / "weights"


def load_indexer(name_or_dir: str = BUILTIN, vocabulary: Vocabulary | None = None) -> Indexer:
    """Load the shipped model, or a folder that `mesh-model train` wrote.

    The indexer emits only the headings of `vocabulary`; by default, of the one it was trained with.
    """
    folder = BUILTIN_FOLDER if name_or_dir == BUILTIN else Path(name_or_dir)
    if not name_or_dir or not folder.is_dir():
        if name_or_dir == BUILTIN:
            raise ModelError(f"the built-in model is missing from {folder}: install probmesh again")
        raise ModelError(
            f"unknown model {name_or_dir!r}: give {BUILTIN!r}, or a folder that `mesh-model train` wrote"
        )
    # NumPy and SciPy are slow to import, and not every command needs them.
    from probmesh_indexer.builtin.folder import load_model

    return load_model(folder, vocabulary)
