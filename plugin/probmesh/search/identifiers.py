"""Reads which citations a file lists: a list of PMIDs or DOIs, or an earlier export."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from probmesh.errors import InputError
from probmesh.files import read_text, reading

_DOI = re.compile(r"10\.\d{4,9}/\S*[^\s.,;\"']")
_PMID = re.compile(r"(?:pmid[: ]*|https?://\S*pubmed\S*/)?([0-9]{1,9})(?:\.0)?/?", re.I)
_RANK = re.compile(r"^\s*([0-9]+)[.),;\s]+(?=\S+\s*$)")
_TAGGED = re.compile(r"^(TY|PMID) *- ", re.M)
_TAG = re.compile(r"^([A-Z][A-Z0-9]{1,3}) *- +(.*?)\s*$", re.M)
_PUBMED_RECORD = re.compile(r"pubmed|medline|\bnlm\b", re.I)
_COLUMNS = {"pmid": "pmid", "pmids": "pmid", "pubmedid": "pmid", "doi": "doi", "id": "id"}
_HEADER_WITHIN = 20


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
    if doi := _DOI.search(text):
        return Listed(doi=doi[0])
    return Listed(pmid[1] if (pmid := _PMID.fullmatch(text)) else text)


def _entries(text: str) -> Iterable[Listed]:
    lines = text.split("\n")
    if text.lstrip().startswith("{"):
        return _from_json_lines(lines)
    if _TAGGED.search(text):
        return map(_from_tags, re.split(r"^(?=(?:TY|PMID) *- )", text, flags=re.M)[1:])
    for position, line in enumerate(lines[:_HEADER_WITHIN]):
        delimiter = max(",;\t|", key=line.count)
        columns = [_COLUMNS.get(re.sub(r"[\W_]", "", cell).lower(), "") for cell in line.split(delimiter)]
        if any(columns):
            return _from_table(columns, "\n".join(lines[position + 1 :]), delimiter)
    return _from_list(lines)


def _listed(values: dict[str, object]) -> Listed:
    identifier, doi = (
        str(value or "").strip() for value in (values.get("pmid") or values.get("id"), values.get("doi"))
    )
    identifier = _unformatted(identifier)
    return Listed(as_listed(identifier.removeprefix("'")).id or identifier, as_listed(doi).doi)


def _unformatted(cell: str) -> str:
    """A PMID that a spreadsheet has shown as a number."""
    cell = unicodedata.normalize("NFKC", cell)
    if scientific := re.fullmatch(r"(\d)[.,](\d+)E\+(\d\d?)", cell, re.I):
        if len(scientific[2]) != int(scientific[3]):
            raise InputError(f"a spreadsheet has rounded a PMID to {cell}: format that column as text")
        return scientific[1] + scientific[2]
    if re.fullmatch(r"\d{1,3}(?:[ ,.']\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    return "" if re.fullmatch(r"\W*|n/?a", cell, re.I) else cell


def _from_json_lines(lines: list[str]) -> Iterator[Listed]:
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield _listed({name.lower(): value for name, value in json.loads(line).items()})
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"line {number} is not a JSON object") from None


def _from_tags(record: str) -> Listed:
    tags: dict[str, str] = {}
    for tag, value in _TAG.findall(record):
        tags.setdefault("DO" if value.endswith("[doi]") else tag, value)
    # Other databases, and reference managers, put their own numbers in the same tags.
    database = " ".join(tags.get(tag, "") for tag in ("DB", "DP", "UR"))
    link = re.search(r"https?://\S*pubmed\S*/[0-9]+", tags.get("UR", ""))
    numbers = [tags.get("PMID"), tags.get("PM"), link and link[0]]
    if _PUBMED_RECORD.search(database):
        numbers += [tags.get("AN"), tags.get("ID") if "ovid" in database.lower() else None]
    pmid = next((number for number in numbers if number and _PMID.fullmatch(number)), "")
    own = tags.get("ID") if tags.get("DB") == "probmesh" else ""
    return _listed({"pmid": pmid, "id": own, "doi": tags.get("DO")})


def _from_table(columns: list[str], body: str, delimiter: str) -> Iterator[Listed]:
    csv.field_size_limit(max(len(body), csv.field_size_limit()))
    if "id" in columns and columns != ["id"] and "pmid" not in columns:
        # Beside other columns, another tool's `id` is a row number.
        columns = ["" if column == "id" else column for column in columns]
    try:
        for row in csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True):
            if re.search(r"[^\W_]", "".join(row)) and row[0].strip().lower() != "total":
                yield _listed(dict(zip(columns, row, strict=False)))
    except csv.Error as error:
        raise InputError(f"the table cannot be read: {error}") from None


def _from_list(lines: list[str]) -> Iterator[Listed]:
    has_begun = False
    ranks = [rank[1] for line in lines if (rank := _RANK.match(line))]
    if len(ranks) > 1 and ranks == [str(rank) for rank in range(1, len(ranks) + 1)]:
        lines = [_RANK.sub("", line) for line in lines]
    for number, line in enumerate(lines, start=1):
        cells = _DOI.findall(line) or re.sub(r"pmid[: ]*|[,;\"']", " ", line, flags=re.I).split()
        if line.lstrip().startswith("#") or not cells:
            continue
        if (len(cells) == 1 and re.search(r"\d", cells[0])) or all(
            _PMID.fullmatch(c) or _DOI.fullmatch(c) for c in cells
        ):
            has_begun = True
            yield from map(as_listed, cells)
        elif has_begun or number == len(lines):
            raise InputError(f"line {number} is not a PMID or a DOI: {line.strip()[:60]}")
    if not has_begun and any(map(str.strip, lines)):
        raise InputError("it lists no PMID or DOI, and has no column called pmid or doi")
