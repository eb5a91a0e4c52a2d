"""Turns the value of `--model` into an indexer."""

import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from warnings import warn

from probmesh.errors import ModelError
from probmesh.index.profile import Misses
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Indexer, Model
from probmesh_indexer.kinds import KINDS, needing_extra

BUILTIN = "builtin"
BUILTIN_FOLDER = Path(__file__).parent / "builtin" / "weights"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_CLASSIFIER_CONFIG = "config.json"

Warn = Callable[[str], object]


def load_indexer(name: str = BUILTIN, vocabulary: Vocabulary | None = None) -> Indexer:
    return load_model(name, vocabulary).indexer


def load_model(
    name: str = BUILTIN, vocabulary: Vocabulary | None = None, on_warning: Warn | None = warn
) -> Model:
    """Load the shipped model, a trained folder or a Hugging Face classifier, or reach a model on Triton.

    The indexer emits only the headings of `vocabulary`; by default, of the one it was trained with.
    A worker process gives no `on_warning`, since its command has loaded the model once already.
    """
    if is_served(name):
        return connect(name, vocabulary, on_warning, complete=False)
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
        f"unknown model {name!r}: give {BUILTIN!r}, a model's folder, the hub's OWNER/NAME of a classifier, "
        "or triton://HOST:PORT/NAME"
    )


def is_served(name: str) -> bool:
    return name.startswith(("triton://", "tritons://"))


def connect(url: str, vocabulary: Vocabulary | None, on_warning: Warn | None, *, complete: bool) -> Model:
    with needing_extra("a model on Triton"):
        from probmesh_indexer.served import client

    return client.connect(url, vocabulary, on_warning, complete=complete)


def runs_on_all_cores(name: str) -> bool:
    """PyTorch spreads one process over the cores, or uses the GPU."""
    return not is_served(name) and is_neural(name)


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
    from probmesh_indexer.folder import read_header, read_manifest, read_term_figures, verify
    from probmesh_indexer.misses import misses_of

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
        indexer = kind.load(folder, None if is_own else vocabulary)
        return Model(indexer, manifest.label, misses_of(manifest), partial(read_term_figures, folder))
    except OSError as error:
        raise ModelError(f"cannot read the model in {folder}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"the model in {folder} is damaged ({error}): copy or train it again") from error


def _load_foreign(name: str, vocabulary: Vocabulary | None, on_warning: Warn | None) -> Model:
    with needing_extra(f"the classifier {name}"):
        from probmesh_indexer.neural.biobert.model import load_foreign

    indexer, digest, unknown = load_foreign(name, vocabulary)
    on_warning = on_warning or (lambda warning: None)
    if unknown:
        on_warning(
            f"{len(unknown):,} labels of {name} are no headings of the vocabulary, and are left out, "
            f"such as {'; '.join(unknown[:3])}"
        )
    on_warning(
        f"nothing shows that the scores of {name} are probabilities. To calibrate them, run: "
        f"mesh-model train FILE --kind biobert --base {name} --set epochs=0 --output DIR"
    )
    return Model(indexer, f"classifier {digest}", Misses())
