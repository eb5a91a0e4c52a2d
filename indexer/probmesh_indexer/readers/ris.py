"""Reads RIS, as Ovid, Embase, Cochrane, EndNote and Zotero write it."""

from collections.abc import Iterable, Iterator

from probmesh.references.tagged import Tagged, own_identifier, ris_identifiers, ris_records
from probmesh_indexer.citation import Citation, Record
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import (
    from_tagged,
    issns_in,
    listed,
    with_keyword_headings,
    without_markup,
)


def read_ris(lines: Iterable[str]) -> Iterator[Record]:
    return from_tagged(ris_records(lines), _citation, ["ER"], always_closed=True)


def _citation(record: Tagged) -> Citation:
    pmid, doi = ris_identifiers(record)
    year, *dates = map(free_form_date, (record.first("PY", "Y1", "DA"), *record.all("DA")))
    keywords = tuple(keyword for line in record.lines("KW") for keyword in listed(line))
    citation = Citation(
        id=own_identifier(record),
        pmid=pmid,
        title=without_markup(record.first("TI", "T1", "CT", "ST", "BT")),
        abstract=without_markup(" ".join(dict.fromkeys(record.all("AB", "N2")))),
        original_title=record.first("TT"),
        keywords=keywords,
        authors=record.lines("AU", "A1"),
        affiliations=record.lines("AD"),
        journal=record.first("JF", "T2", "JO", "JA", "J2"),
        journal_abbreviation=record.first("J2", "JA", "JO"),
        issns=issns_in(record.all("SN")),
        country=record.first("CY"),
        publisher=record.first("PB"),
        volume=record.first("VL"),
        issue=record.first("IS"),
        pages="-".join(filter(None, (record.first("SP"), record.first("EP")))),
        doi=doi,
        languages=listed(";".join(record.lines("LA")), "[;,]"),
        # DA may give the day of publication, or that of the download.
        date_published=max((year, *(date for date in dates if date.startswith(year))), key=len),
    )
    return with_keyword_headings(citation, keywords)
