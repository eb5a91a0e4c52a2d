"""Downloads PubMed's baseline, its daily updates, and the current MeSH."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from probmesh.errors import InputError
from probmesh.files import GZIP_MAGIC, home_folder, reading, writing
from probmesh.patience import patiently
from probmesh_indexer.readers.formats import OnBytes, read_parcels
from probmesh_indexer.readers.parcels import Parcel
from probmesh_indexer.sources.source import Source
from probmesh_indexer.sources.web import download, fetch, url_of

_FOLDERS = {"baseline": "baseline", "updates": "updatefiles"}
_DOWNLOADS = 3


def listed_sources(kind: str) -> list[Source]:
    if kind not in _FOLDERS:
        raise InputError(f"nlm:{kind} is no source: give nlm:baseline or nlm:updates")
    folder = url_of("PROBMESH_PUBMED_URL", f"{_FOLDERS[kind]}/")
    names = _listed(folder, r"pubmed\d\dn\d{4}\.xml\.gz")
    # There are no updates just after a new baseline.
    if not names and kind == "baseline":
        raise InputError(f"{folder} lists no baseline files")
    return [Source(name, partial(_parcels, folder, name), identity=name, is_from_nlm=True) for name in names]


def _listed(folder: str, pattern: str) -> list[str]:
    return sorted(set(re.findall(pattern, fetch(folder).decode(errors="replace"))))


def _parcels(folder: str, name: str, on_bytes: OnBytes) -> Iterator[Parcel]:
    with reading(name), TemporaryFile() as file:
        if not any(patiently(partial(_download_matches, folder + name, file)) for _ in range(_DOWNLOADS)):
            raise InputError(f"{_DOWNLOADS} downloads did not match NLM's checksum")
        yield from read_parcels(cast(BufferedReader, file), name, on_bytes)


def _download_matches(url: str, file: BinaryIO) -> bool:
    expected = re.findall(rb"\b[0-9a-f]{32}\b", fetch(f"{url}.md5").lower())
    download(url, file)
    found = hashlib.file_digest(cast(BufferedReader, file), partial(hashlib.md5, usedforsecurity=False))
    file.seek(0)
    return [found.hexdigest().encode()] == expected


def current_mesh() -> Path:
    """NLM corrects the file within its year, and an index keeps to one edition, so it is fetched once."""
    folder = url_of("PROBMESH_MESH_URL", "")
    if not (names := _listed(folder, r"desc\d{4}\.gz")):
        raise InputError(f"{folder} lists no descriptor file")
    path = home_folder() / "mesh" / names[-1]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        content = patiently(partial(fetch, folder + path.name))
        # NLM answers for a missing file with a web page, and the status 200.
        if not content.startswith(GZIP_MAGIC):
            raise InputError(f"{folder}{path.name} is not a gzip file, so NLM may have moved it")
        with writing(path) as file:
            file.write(content)
    return path
