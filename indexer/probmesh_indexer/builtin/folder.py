"""A model on disk: a folder with a manifest, the weights, and each term's validation figures."""

import hashlib
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from probmesh.errors import ModelError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.builtin.archive import pack, unpack
from probmesh_indexer.builtin.model import BuiltinIndexer, Stack
from probmesh_indexer.builtin.stages import STAGES
from probmesh_indexer.evaluation.figures import Figures

KIND = "builtin"
# Raise this with any change to tokens, features or evidence: old weights would be misread.
FORMAT_VERSION = 1
MANIFEST, WEIGHTS, TERM_FIGURES = "model.json", "weights.npz", "validation.tsv"


@dataclass(frozen=True, slots=True)
class Corpus:
    """What a model was trained or validated on."""

    files: list[str]
    citations: int
    left_out: dict[str, int]

    @classmethod
    def of(cls, files: Sequence[Path], citations: int, left_out: Mapping[str, int]) -> "Corpus":
        """Models get passed on, so they keep the names of files but not their paths."""
        return cls([path.name for path in files], citations, dict(sorted(left_out.items())))


@dataclass(frozen=True, slots=True)
class Provenance:
    mesh_year: int | None
    vocabulary_fingerprint: str
    training: Corpus
    validation: Corpus
    validation_figures: dict[str, Figures]


@dataclass(frozen=True, slots=True)
class _Header:
    """The part of a manifest that every format version has."""

    kind: str
    format_version: int


@dataclass(frozen=True, slots=True)
class _Manifest(_Header):
    weights_sha256: str
    provenance: Provenance


def check_destination(folder: Path) -> None:
    """Refuse, before training starts, all but a new folder, an empty one, or one with only a model."""
    nearest = next(parent for parent in (*folder.resolve().parents, folder) if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ModelError(f"cannot write {folder}: {nearest} is not a folder that you may write in")
    if not folder.exists():
        return
    if folder.is_dir():
        names = {path.name for path in folder.iterdir()}
        if not names or (names <= {MANIFEST, WEIGHTS, TERM_FIGURES} and _is_model(folder)):
            return
    raise ModelError(f"{folder} exists and holds something other than a model: choose another --output")


def _is_model(folder: Path) -> bool:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Header).kind == KIND
    except (OSError, ValueError):
        return False


def save_model(folder: Path, stack: Stack, provenance: Provenance, term_figures: str) -> None:
    """The folder is built beside its place and renamed, so it is never seen half written."""
    folder = folder.resolve()
    weights = pack(stack)
    manifest = _Manifest(KIND, FORMAT_VERSION, hashlib.sha256(weights).hexdigest(), provenance)
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        (new / WEIGHTS).write_bytes(weights)
        (new / TERM_FIGURES).write_bytes(term_figures.encode())
        (new / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        check_destination(folder)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch)


def load_model(folder: Path, vocabulary: Vocabulary | None = None) -> BuiltinIndexer:
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model: it has no {MANIFEST}")
    try:
        manifest = _read_manifest(folder)
        weights = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        stack = unpack(Stack, weights)
        if len(stack.rankers) != len(STAGES):
            raise ValueError("a ranker is missing")
    except OSError as error:
        raise ModelError(f"cannot read the model in {folder}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"the model in {folder} is damaged ({error}): copy or train it again") from error
    if vocabulary is not None and vocabulary.fingerprint != manifest.provenance.vocabulary_fingerprint:
        stack = stack.for_vocabulary(vocabulary)
    return BuiltinIndexer(stack, f"{KIND} {manifest.weights_sha256[:8]}")


def _read_manifest(folder: Path) -> _Manifest:
    content = (folder / MANIFEST).read_bytes()
    header = msgspec.json.decode(content, type=_Header)
    if header.kind != KIND:
        raise ModelError(f"{folder} holds a model of the kind {header.kind!r}, which this release cannot run")
    if header.format_version != FORMAT_VERSION:
        advice = "upgrade probmesh" if header.format_version > FORMAT_VERSION else "train it again"
        raise ModelError(
            f"the model in {folder} has format version {header.format_version}, "
            f"and this release reads version {FORMAT_VERSION}: {advice}"
        )
    return msgspec.json.decode(content, type=_Manifest)
