"""Turns the value of `--model` into an indexer."""

import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from warnings import warn

from probmesh.errors import ModelError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Indexer
from probmesh_indexer.kinds import KINDS, needing_neural_extra

if TYPE_CHECKING:
    from probmesh_indexer.folder import Manifest

BUILTIN = "builtin"
BUILTIN_FOLDER = Path(__file__).parent / "builtin" / "weights"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_CLASSIFIER_CONFIG = "config.json"


@dataclass(frozen=True, slots=True)
class Model:
    indexer: Indexer
    label: str  # the kind and a digest of the weights, such as `builtin 3fa9c1d2`
    manifest: "Manifest | None"  # a classifier that was trained elsewhere has none


def load_indexer(name: str = BUILTIN, vocabulary: Vocabulary | None = None) -> Indexer:
    return load_model(name, vocabulary).indexer


def load_model(
    name: str = BUILTIN, vocabulary: Vocabulary | None = None, on_warning: Callable[[str], object] = warn
) -> Model:
    """Load the shipped model, a folder that `mesh-model train` wrote, or a Hugging Face classifier.

    The indexer emits only the headings of `vocabulary`; by default, of the one it was trained with.
    """
    # NumPy and SciPy are slow to import, and not every command needs them.
    from probmesh_indexer.folder import MANIFEST

    folder = folder_of(name)
    if name and (folder / MANIFEST).is_file():
        return _load_own(folder, vocabulary)
    if name and (folder / _CLASSIFIER_CONFIG).is_file():
        return _load_foreign(name, vocabulary, on_warning)
    if name and folder.is_dir():
        raise ModelError(f"{folder} is not a model: it has no {MANIFEST} and no {_CLASSIFIER_CONFIG}")
    # With a folder of the owner's name at hand, this is a mistyped path, and not a stranger's model.
    if _HUB_NAME.fullmatch(name) and not folder.parent.exists():
        return _load_foreign(name, vocabulary, on_warning)
    if name == BUILTIN:
        raise ModelError(f"the built-in model is missing from {folder}: install probmesh again")
    if name in KINDS:
        raise ModelError(
            f"no {name} model ships with probmesh: make one with `mesh-model train --kind {name}`, "
            "and give its folder"
        )
    raise ModelError(
        f"unknown model {name!r}: give {BUILTIN!r}, a model's folder, or the hub's OWNER/NAME of a classifier"
    )


def is_neural(name: str) -> bool:
    """Told from the files, without loading anything."""
    from probmesh_indexer.folder import read_header

    try:
        return name != BUILTIN and read_header(folder_of(name)).kind != BUILTIN
    except (OSError, ValueError):
        return True


def folder_of(name: str) -> Path:
    return BUILTIN_FOLDER if name == BUILTIN else Path(name)


def _load_own(folder: Path, vocabulary: Vocabulary | None) -> Model:
    from probmesh_indexer.folder import read_header, read_manifest, verify

    try:
        header = read_header(folder)
        if not (kind := KINDS.get(header.kind)):
            raise ModelError(
                f"{folder} holds a model of the kind {header.kind!r}, which this release cannot run"
            )
        if header.format_version != kind.format_version:
            advice = "upgrade probmesh" if header.format_version > kind.format_version else "train it again"
            raise ModelError(
                f"the model in {folder} has format version {header.format_version}, "
                f"and this release reads version {kind.format_version}: {advice}"
            )
        manifest = read_manifest(folder)
        verify(folder, manifest)
        is_own = vocabulary is None or vocabulary.fingerprint == manifest.provenance.vocabulary_fingerprint
        return Model(kind.load(folder, None if is_own else vocabulary), manifest.label, manifest)
    except OSError as error:
        raise ModelError(f"cannot read the model in {folder}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"the model in {folder} is damaged ({error}): copy or train it again") from error


def _load_foreign(name: str, vocabulary: Vocabulary | None, on_warning: Callable[[str], object]) -> Model:
    with needing_neural_extra(f"the classifier {name}"):
        from probmesh_indexer.neural.biobert.model import load_foreign

    indexer, digest, unknown = load_foreign(name, vocabulary)
    if unknown:
        on_warning(
            f"{len(unknown):,} labels of {name} are no headings of the vocabulary, and are left out, "
            f"such as {'; '.join(unknown[:3])}"
        )
    on_warning(
        f"nothing shows that the scores of {name} are probabilities. To calibrate them, run: "
        f"mesh-model train FILE --kind biobert --base {name} --set epochs=0 --output DIR"
    )
    return Model(indexer, f"classifier {digest}", None)
