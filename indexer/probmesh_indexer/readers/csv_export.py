"""Reads a table of citations, such as PubMed, Zotero, Scopus or a reviewer's spreadsheet has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from probmesh.errors import InputError
from probmesh.index.fields import Origin
from probmesh.references.identifiers import doi_in, pmid_of, unformatted
from probmesh.references.table import HEADER_WITHIN, Header, Row, find_header, read_rows
from probmesh_indexer.citation import Citation, Record, Reject
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import (
    family_first,
    finished,
    issns_in,
    listed,
    with_keyword_headings,
    without_markup,
)

_NAMES = {
    "pmid": "pmid pubmedid medlinepmid",
    "doi": "doi",
    "title": "title articletitle documenttitle primarytitle ti",
    "abstract": "abstract abstractnote abstracttext ab",
    "authors": "authors author authornames",
    "journal": "journal journalbook journaltitle publicationtitle sourcetitle",
    "abbreviation": "journalabbreviation",
    "year": "year publicationyear publishedyear pubyear",
    "date": "date publicationdate datepublished",
    "created": "createdate",
    "keywords": "keywords keyword authorkeywords indexkeywords manualtags automatictags",
    "headings": "mesh meshterms meshheadings",
    "types": "publicationtypes",
    "languages": "language languages",
    "issns": "issn issns",
    "links": "url link",
    **{name: name for name in ("volume", "issue", "pages", "pmcid", "citation", "extra", "origin", "id")},
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
# As in "Elife. 2022 Nov 30;11(2):e80092."
_CITED = re.compile(
    r"\. (?P<date>\d{4}[^;.:]*)(?:;(?P<volume>[^(:.]*)(?:\((?P<issue>[^)]*)\))?)?(?::(?P<pages>[^.]*))?"
)


def has_header(lines: Sequence[str]) -> bool:
    return _header(lines) is not None


def _header(lines: Sequence[str]) -> Header | None:
    header = find_header(lines, _MEANINGS)
    return header if header and {"title", "abstract"} & set(header.columns) else None


def read_csv(lines: Iterable[str]) -> Iterator[Record]:
    remaining = iter(lines)
    top = list(islice(remaining, HEADER_WITHIN))
    if not (header := _header(top)):
        raise InputError(f"the table's header must lie within its first {HEADER_WITHIN} lines")
    for row in read_rows(chain(top, remaining), header):
        try:
            # Joined exports repeat their header.
            if row.written.strip() != top[header.line - 1].strip():
                yield finished(_citation(row))
        except ValueError as error:
            yield Reject(f"line {row.line}", str(error), row.written.strip())


def _citation(row: Row) -> Citation:
    def text(column: str) -> str:
        # An apostrophe may guard the text from being run as a formula.
        cell = re.sub(r"^'(?=[=+\-@])", "", " ".join(row.first(column).split()))
        return "" if cell in ("NA", "N/A", "NaN", "NULL", "[No abstract available]") else cell

    def items(column: str) -> tuple[str, ...]:
        return listed(";".join(row.cells.get(column, ())), r"[;|\n]")

    if row.problem:
        raise ValueError(row.problem)
    cited = found.groupdict("") if (found := _CITED.search(text("citation"))) else {}
    dates = [free_form_date(date) for date in (text("year"), text("date"), cited.get("date", ""))]
    citation = Citation(
        # Only a table that probmesh wrote has an `id` that is more than a row number.
        id=text("id") if text("origin") in tuple(Origin) else "",
        pmid=_pmid(row),
        title=without_markup(text("title")),
        abstract=without_markup(text("abstract")),
        keywords=items("keywords"),
        authors=_authors(text("authors")),
        journal=text("journal"),
        journal_abbreviation=text("abbreviation"),
        issns=issns_in(items("issns")),
        volume=text("volume").removesuffix(".0") or cited.get("volume", ""),
        issue=text("issue").removesuffix(".0") or cited.get("issue", ""),
        pages=text("pages") or cited.get("pages", ""),
        doi=doi_in(text("doi")),
        pmcid=text("pmcid"),
        languages=items("languages"),
        publication_types=items("types"),
        date_published=max((date for date in dates if date.startswith(dates[0])), key=len),
        # A spreadsheet may have put the day or the month first, and nothing tells which.
        date_created=created if len(created := free_form_date(text("created"))) > len("2020") else "",
    )
    headings = () if text("origin") == Origin.PREDICTED else items("headings")
    return with_keyword_headings(citation, (*headings, *citation.keywords))


def _pmid(row: Row) -> str:
    cell = unformatted(row.first("pmid"))
    if cell and not pmid_of(cell) and cell != row.first("id"):
        raise ValueError(f"{cell[:40]!r} is not a PMID")
    noted = re.findall(r"PMID: *\d+", row.first("extra"))
    links = (link for link in row.cells.get("links", ()) if "pubmed" in link)
    return next(filter(None, map(pmid_of, (cell, *noted, *links))), "")


def _authors(cell: str) -> tuple[str, ...]:
    """PubMed writes `Smith J, Jones AB.`, and most others `Smith, J.; Jones, A.B.`."""
    is_pubmed = ";" not in cell and re.match(r"[^,]+ [A-Z]{1,3}(?:[,.]|$)", cell)
    return tuple(map(family_first, listed(cell.rstrip("."), ",") if is_pubmed else listed(cell, ";| and ")))
