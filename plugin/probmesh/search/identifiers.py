"""Reads which citations a file lists: a list of PMIDs or DOIs, or an earlier export."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from probmesh.errors import InputError
from probmesh.files import read_text, reading
from probmesh.references import tagged
from probmesh.references.identifiers import DOI, PMID, doi_in, pmid_of, unformatted
from probmesh.references.table import Header, find_header, read_rows

_RANK = re.compile(r"^\s*([0-9]+)[.),;\s]+(?=\S+\s*$)")
_COLUMNS = {"pmid": "pmid", "pmids": "pmid", "pubmedid": "pmid", "doi": "doi", "id": "id"}


@dataclass(frozen=True, slots=True)
class Listed:
    """One citation of a list. `id` is its PMID, if it has one."""

    id: str = ""
    doi: str = ""
    place: str = ""

    @property
    def is_identified(self) -> bool:
        return bool(self.id or self.doi)

    @property
    def label(self) -> str:
        return self.id or self.doi or f"{self.place}, which has neither a PMID nor a DOI"


def read_listed(path: str | PathLike[str]) -> list[Listed]:
    """The citations in a list of identifiers, or in a JSON Lines, CSV, RIS or MEDLINE export."""
    text = read_text(Path(path))
    with reading(path):
        listed = list(_entries(text))
        if listed and not any(entry.is_identified for entry in listed):
            raise InputError("none of its records has a PMID or a DOI")
    placed = (e if e.is_identified else Listed(place=f"record {n}") for n, e in enumerate(listed, start=1))
    return list(dict.fromkeys(placed))


def as_listed(identifier: "str | int | Listed") -> Listed:
    if isinstance(identifier, Listed):
        return identifier
    text = str(identifier).strip()
    return Listed(doi=doi) if (doi := doi_in(text)) else Listed(pmid_of(text) or text)


def _entries(text: str) -> Iterable[Listed]:
    lines = [line + "\n" for line in text.split("\n")]
    if text.lstrip().startswith("{"):
        return _from_json_lines(lines)
    if tagged.RIS_START.search(text):
        return map(_from_ris, tagged.ris_records(lines))
    if tagged.MEDLINE_START.search(text):
        return (Listed(*tagged.medline_identifiers(record)) for record in tagged.medline_records(lines))
    if header := find_header(lines, _COLUMNS):
        return _from_table(lines, header)
    return _from_list(lines)


def _listed(*values: object) -> Listed:
    identifier, doi = (str(value or "") for value in values)
    identifier = unformatted(identifier)
    return Listed(pmid_of(identifier) or identifier, doi_in(doi))


def _from_json_lines(lines: list[str]) -> Iterator[Listed]:
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                values = {name.lower(): value for name, value in json.loads(line).items()}
                yield _listed(values.get("pmid") or values.get("id"), values.get("doi"))
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"line {number} is not a JSON object") from None


def _from_ris(record: tagged.Tagged) -> Listed:
    pmid, doi = tagged.ris_identifiers(record)
    return Listed(pmid or tagged.own_identifier(record), doi)


def _from_table(lines: list[str], header: Header) -> Iterator[Listed]:
    # Beside other columns, another tool's `id` is a row number.
    has_own_ids = header.columns == ["id"] or "pmid" in header.columns
    for row in read_rows(lines, header):
        if row.problem:
            raise InputError(f"line {row.line} cannot be read: {row.problem}")
        yield _listed(row.first("pmid") or row.first("id") * has_own_ids, row.first("doi"))


def _is_identifier(cell: str) -> bool:
    return bool(PMID.fullmatch(cell) or DOI.fullmatch(cell))


def _from_list(lines: list[str]) -> Iterator[Listed]:
    has_begun = False
    ranks = [rank[1] for line in lines if (rank := _RANK.match(line))]
    if len(ranks) > 1 and ranks == [str(rank) for rank in range(1, len(ranks) + 1)]:
        lines = [_RANK.sub("", line) for line in lines]
    for number, line in enumerate(lines, start=1):
        cells = re.sub(r"pmid[: ]*|[,;\"']", " ", line, flags=re.I).split()
        # One number beside a DOI is the same study's PMID, or its year.
        if len(cells) < 3 or not all(map(_is_identifier, cells)):
            cells = DOI.findall(line) or cells
        if line.lstrip().startswith("#") or not cells:
            continue
        if (len(cells) == 1 and re.search(r"\d", cells[0])) or all(map(_is_identifier, cells)):
            has_begun = True
            yield from map(as_listed, cells)
        elif has_begun or number == len(lines):
            raise InputError(f"line {number} is not a PMID or a DOI: {line.strip()[:60]}")
    if not has_begun and any(map(str.strip, lines)):
        raise InputError("it lists no PMID or DOI, and has no column called pmid or doi")
