"""A model on disk: a folder with a manifest, the files of its kind, and each term's validation figures."""

import gzip
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from probmesh.errors import ModelError
from probmesh.files import read_text, reading
from probmesh_indexer.labelled.figures import Figures, Scoreboard
from probmesh_indexer.labelled.tables import term_table

MANIFEST, TERM_FIGURES, SEEN = "model.json", "validation.tsv", "seen.npy"
EXPLOSION_FIGURES = "explosions.tsv.gz"


@dataclass(frozen=True, slots=True)
class Corpus:
    """What a model was trained or validated on. Models get passed on, so files have names but no paths."""

    files: list[str]
    citations: int
    left_out: dict[str, int]


@dataclass(frozen=True, slots=True)
class Provenance:
    mesh_year: int | None
    vocabulary_fingerprint: str
    training: Corpus
    validation: Corpus
    settings: dict[str, Any]
    validation_figures: dict[str, Figures]


@dataclass(frozen=True, slots=True)
class Header:
    """The part of a manifest that every format version has."""

    kind: str
    format_version: int


@dataclass(frozen=True, slots=True)
class Manifest(Header):
    sha256: dict[str, str]  # by each file's path within the folder
    provenance: Provenance

    @property
    def label(self) -> str:
        return f"{self.kind} {hashlib.sha256(''.join(self.sha256.values()).encode()).hexdigest()[:8]}"


def checksums(folder: Path) -> dict[str, str]:
    return {name: _checksum(folder / name) for name in _files(folder)}


def _files(folder: Path) -> list[str]:
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
    return sorted(names - {MANIFEST, TERM_FIGURES, EXPLOSION_FIGURES})


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_header(folder: Path) -> Header:
    return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Header)


def read_manifest(folder: Path) -> Manifest:
    return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)


def read_term_figures(folder: Path) -> str:
    """Those of terms and of explosions, as one table. A model can do without them."""
    if not all((folder / name).exists() for name in (TERM_FIGURES, EXPLOSION_FIGURES)):
        return ""
    with reading(folder / EXPLOSION_FIGURES):
        explosions = gzip.decompress((folder / EXPLOSION_FIGURES).read_bytes()).decode()
    return read_text(folder / TERM_FIGURES) + explosions.partition("\n")[2]


def verify(folder: Path, manifest: Manifest) -> None:
    present = _files(folder)
    for name, expected in manifest.sha256.items():
        if name not in present:
            raise ValueError(f"{name} is missing")
        if _checksum(folder / name) != expected:
            raise ValueError(f"{name} does not match its checksum")


def check_destination(folder: Path) -> None:
    """Refuse, before training starts, all but a new folder, an empty one, or one with only a model."""
    nearest = next(parent for parent in (*folder.resolve().parents, folder) if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ModelError(f"cannot write {folder}: {nearest} is not a folder that you may write in")
    if folder.exists() and not (folder.is_dir() and _is_replaceable(folder)):
        raise ModelError(f"{folder} exists and holds something other than a model: choose another --output")


def _is_replaceable(folder: Path) -> bool:
    try:
        return not any(folder.iterdir()) or set(_files(folder)) <= set(read_manifest(folder).sha256)
    except (OSError, ValueError):
        return False


def publish(
    draft: Path, folder: Path, header: Header, provenance: Provenance, scoreboard: Scoreboard
) -> None:
    """Finish a model and rename it into place, so that it is never seen half written."""
    manifest = Manifest(header.kind, header.format_version, checksums(draft), provenance)
    (draft / TERM_FIGURES).write_bytes(term_table(scoreboard.by_term()).encode())
    explosions = term_table(scoreboard.by_term(derived=True)).encode()
    (draft / EXPLOSION_FIGURES).write_bytes(gzip.compress(explosions, mtime=0))
    (draft / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    check_destination(folder)
    replaced = draft.with_name("replaced")
    try:
        if folder.exists():
            folder.rename(replaced)
        draft.rename(folder)
    finally:
        if replaced.exists() and not folder.exists():
            replaced.rename(folder)
