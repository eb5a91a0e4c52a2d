"""Turns the SOURCE arguments of a command into sources."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import cast

from probmesh.errors import InputError
from probmesh.files import reading
from probmesh_indexer.readers.formats import OnBytes, read_parcels
from probmesh_indexer.readers.parcels import Parcel
from probmesh_indexer.sources.source import Source, Tell

REMOTE = re.compile(r"(pubmed|pmids|nlm):(.*)", re.S)
REJECTS_PREFIX = "rejects-"

# What lies beside the citations in a copy of NLM's folders, and what a run of `mesh-ingest` leaves.
_NO_CITATIONS = re.compile(
    rf".*\.md5|.*_stats\.html|readme.*|desktop\.ini|thumbs\.db|{REJECTS_PREFIX}.*\.jsonl", re.I
)


def find_sources(arguments: Sequence[str], tell: Tell) -> list[Source]:
    return [source for argument in arguments for source in _sources(argument, tell)]


def _sources(argument: str, tell: Tell) -> list[Source]:
    if argument == "-":
        return [Source("standard input", _standard_input)]
    if remote := REMOTE.fullmatch(argument):
        from probmesh_indexer.sources import eutils, nlm_files

        kind, value = remote.groups()
        if kind == "nlm":
            return nlm_files.listed_sources(value)
        return [eutils.query_source(value, tell) if kind == "pubmed" else eutils.list_source(value, tell)]
    path = Path(argument)
    return list(map(_file_source, _files_in(path, tell) if path.is_dir() else [path]))


def _files_in(folder: Path, tell: Tell) -> list[Path]:
    files = list(_walk(folder, set()))
    if others := [path for path in files if _NO_CITATIONS.fullmatch(path.name)]:
        tell(f"Skipping {len(others):,} files in {folder} that hold no citations, such as {others[0].name}.")
    if len(others) == len(files):
        raise InputError(f"{folder}: the folder has no files of citations")
    return [path for path in files if not _NO_CITATIONS.fullmatch(path.name)]


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """In the order that people expect, with 2 before 10. Hidden files are left out."""
    visited.add(folder.resolve())
    with reading(folder):
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())):
        if not path.is_dir():
            yield path
        elif path.resolve() not in visited:
            yield from _walk(path, visited)


def _file_source(path: Path) -> Source:
    if not path.is_file():
        return Source(str(path), partial(_file, path))
    status = path.stat()
    identity = f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
    return Source(str(path), partial(_file, path), status.st_size, identity)


def _file(path: Path, on_bytes: OnBytes) -> Iterator[Parcel]:
    with reading(path), path.open("rb") as raw:
        yield from read_parcels(raw, path.name, on_bytes)


def _standard_input(on_bytes: OnBytes) -> Iterator[Parcel]:
    with reading("standard input"):
        yield from read_parcels(BufferedReader(cast(BufferedReader, sys.stdin.buffer)), "", on_bytes)
