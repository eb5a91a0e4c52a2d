"""Opens a citation file and picks its reader by content, whatever the file is called."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from probmesh.errors import InputError
from probmesh.files import open_decompressed, reading
from probmesh_indexer.citation import Record, Reject
from probmesh_indexer.readers.json_lines import read_json_lines
from probmesh_indexer.readers.pubmed_xml import read_pubmed_xml

_HEAD_BYTES = 4096


def read_records(path: Path, on_bytes: Callable[[int], object] = lambda count: None) -> Iterator[Record]:
    """Stream a file's records. `on_bytes` hears how much more of the file has been read."""
    with reading(path), path.open("rb") as raw:
        position = 0
        for record in _read(open_decompressed(raw)):
            yield replace(record, place=f"{path}, {record.place}") if isinstance(record, Reject) else record
            if raw.seekable():
                on_bytes(raw.tell() - position)
                position = raw.tell()


def _read(stream: io.BufferedReader) -> Iterator[Record]:
    head = stream.peek(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    if head.startswith(b"<"):
        # Other XML would be read into memory whole before it showed itself to hold no citation.
        if b"Pubmed" not in head and b"Medline" not in head:
            raise InputError("the file is XML, but not PubMed's")
        return read_pubmed_xml(stream)
    if head.startswith(b"{"):
        return read_json_lines(stream)
    if head.startswith(b"["):
        raise InputError(
            "the file is a JSON array, where JSON Lines has one object on each line and no brackets"
        )
    if not head:
        raise InputError("the file is empty")
    if b"\0" in head[:4]:
        raise UnicodeError
    raise InputError("the file is neither PubMed XML nor JSON Lines (one JSON object on each line)")
