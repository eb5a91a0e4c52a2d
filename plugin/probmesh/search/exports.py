"""Writes hits in the formats that other programs read."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

import msgspec

from probmesh.search.results import HIT_FIELDS, Hit
from probmesh.search.search import Search

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
# Excel spills a longer cell into the next rows, which breaks the table.
_LONGEST_CELL = 32_000
_CUT_SHORT = " [cut short to fit a spreadsheet cell]"
_CSV_COLUMNS = ("pmid", "probability", "binary", "title", *(f for f in HIT_FIELDS[4:] if f != "title"), "id")


def one_line(text: str) -> str:
    """Text with no line break, and nothing that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def write_jsonl(hits: Iterable[Hit], stream: TextIO) -> None:
    for hit in hits:
        # `pmid` identifies every result, as it does in the input format.
        line = msgspec.json.encode(msgspec.to_builtins(hit) | {"pmid": hit.pmid or hit.id}).decode()
        # Many readers take these three for line ends.
        stream.write(
            line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"
        )


def write_csv(hits: Iterable[Hit], stream: TextIO) -> None:
    write_table(_CSV_COLUMNS, ([getattr(hit, column) for column in _CSV_COLUMNS] for hit in hits), stream)


def write_table(columns: Sequence[str], rows: Iterable[Iterable[object]], stream: TextIO) -> int:
    """Returns the number of rows."""
    stream.write(",".join(columns) + "\r\n")
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    return sum(bool(writer.writerow(map(_cell, row))) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    text = one_line(value if len(value) <= _LONGEST_CELL else value[:_LONGEST_CELL] + _CUT_SHORT)
    # The apostrophe keeps a spreadsheet from running the text as a formula.
    return "'" + text if _FORMULA_START.match(text) else text


def write_ris(hits: Iterable[Hit], stream: TextIO) -> None:
    for hit in hits:
        stream.writelines(f"{tag}  - {one_line(value)}\r\n" for tag, value in _ris_tags(hit) if value)
        stream.write("ER  - \r\n\r\n")


def _ris_tags(hit: Hit) -> Iterator[tuple[str, str]]:
    first_page, _, last_page = hit.pages.partition("-")
    if first_page.isdecimal() and last_page.isdecimal():
        # MEDLINE writes 1234-1240 as 1234-40.
        last_page = first_page[: -len(last_page)] + last_page
    yield from (("TY", "JOUR"), ("TI", hit.title or hit.original_title))
    yield from (("AU", author) for author in hit.authors)
    yield from (("T2", hit.journal), ("J2", hit.journal_abbreviation), ("PY", str(hit.year or "")))
    yield from (("VL", hit.volume), ("IS", hit.issue), ("SP", first_page), ("EP", last_page))
    yield from (("AB", hit.abstract), ("DO", hit.doi), ("SN", next(iter(hit.issns), "")))
    yield "LA", "; ".join(hit.languages)
    # A reference manager would show predicted headings as if NLM had assigned them.
    yield from (
        ("KW", word) for word in (*(hit.mesh_headings if hit.origin != "predicted" else ()), *hit.keywords)
    )
    yield from (("ID", hit.id), ("AN", hit.pmid), ("DB", "PubMed" if hit.pmid.isdecimal() else "probmesh"))
    yield "UR", f"https://pubmed.ncbi.nlm.nih.gov/{hit.pmid}/" if hit.pmid.isdecimal() else ""
    found = "also" if hit.binary else "not"
    remark = f"probmesh probability {hit.probability:.3g}; {found} found by binary search"
    yield "N1", "RETRACTED. " * hit.retracted + remark


_WRITERS: dict[str, Callable[[Iterable[Hit], TextIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "ris": write_ris,
}


def export(search: Search, form: str, stream: TextIO, limit: int | None = None) -> None:
    if form == "pmids":
        stream.writelines(f"{identifier}\n" for identifier in search.identifiers(limit))
    else:
        _WRITERS[form](search.hits(limit), stream)
