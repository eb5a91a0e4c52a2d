"""Opens a citation file and picks its reader by content, whatever the file is called."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from probmesh.errors import InputError
from probmesh.files import open_decompressed, reading
from probmesh.references.identifiers import pmid_of
from probmesh.references.table import HEADER_WITHIN
from probmesh.references.tagged import MEDLINE_START, RIS_START
from probmesh_indexer.citation import Record
from probmesh_indexer.readers import bioasq, csv_export, ovid_text
from probmesh_indexer.readers.json_lines import read_json_lines
from probmesh_indexer.readers.medline import read_medline
from probmesh_indexer.readers.parcels import Parcel, parcelled
from probmesh_indexer.readers.ris import read_ris
from probmesh_indexer.readers.xml_parcels import split_pubmed_xml

MAX_LINE_LENGTH = 10_000_000

OnBytes = Callable[[int], object]


def read_records(path: Path) -> Iterator[Record]:
    with reading(path), path.open("rb") as raw:
        for parcel in read_parcels(raw, path.name):
            yield from parcel.records()


def read_parcels(raw: io.BufferedReader, name: str, on_bytes: OnBytes = lambda n: None) -> Iterator[Parcel]:
    """`on_bytes` hears how much more of the file has been read."""
    position, stream = 0, open_decompressed(raw)
    head = stream.peek().removeprefix(codecs.BOM_UTF8).lstrip()
    is_xml = re.match(rb"<[^\d]", head)
    for parcel in split_pubmed_xml(stream, name) if is_xml else parcelled(_read(stream, head)):
        yield parcel
        if raw.seekable():
            on_bytes(raw.tell() - position)
            position = raw.tell()


def _read(stream: io.BufferedReader, head: bytes) -> Iterator[Record]:
    if not head:
        raise InputError("the file is empty")
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError("the file is a workbook or a zip archive: save it as CSV in UTF-8, or unpack it")
    if b"\0" in head[:4]:
        raise UnicodeError
    start = re.sub(r"\r\n?", "\n", head.decode(errors="replace"))
    if bioasq.START.match(start):
        return bioasq.read_bioasq(stream, start)
    if start.startswith("{"):
        return read_json_lines(_lines(stream))
    if re.match(r"\[\s*[{\]]", start):
        raise InputError(
            "the file is a JSON array, where JSON Lines has one object on each line and no brackets"
        )
    readers = {RIS_START: read_ris, MEDLINE_START: read_medline, ovid_text.START: ovid_text.read_ovid_text}
    if found := [(match.start(), read) for sign, read in readers.items() if (match := sign.search(start))]:
        return min(found, key=lambda pair: pair[0])[1](_lines(stream))
    if csv_export.has_header(start.split("\n")):
        return csv_export.read_csv(_lines(stream))
    if any(map(pmid_of, start.split("\n")[:HEADER_WITHIN])):
        raise InputError(
            "the file lists PMIDs, and no titles. To fetch them from PubMed, give it as pmids:FILE"
        )
    raise InputError(
        "the file is none of PubMed XML, MEDLINE, RIS, Ovid's text, BioASQ JSON, JSON Lines, "
        "and CSV with a column called title or abstract"
    )


def _lines(stream: io.BufferedReader) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            raise InputError(f"line {number} is longer than {MAX_LINE_LENGTH:,} characters")
        # Files that were joined end to end have a byte order mark at each seam.
        yield line.removeprefix("\ufeff")
    text.detach()
