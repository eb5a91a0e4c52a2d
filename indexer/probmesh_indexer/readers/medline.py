"""Reads the MEDLINE format, which PubMed saves as "PubMed format" and as .nbib."""

import re
from collections.abc import Iterable, Iterator

from probmesh.references.tagged import Tagged, medline_identifiers, medline_records
from probmesh_indexer.citation import Citation, Comment, Record
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import family_first, from_tagged, issns_in, registered
from probmesh_indexer.readers.headings import written_headings

_LINKS = {
    **{"CIN": "CommentIn", "CON": "CommentOn", "EIN": "ErratumIn", "EFR": "ErratumFor"},
    **{"RIN": "RetractionIn", "ROF": "RetractionOf", "UIN": "UpdateIn", "UOF": "UpdateOf"},
    **{"ECI": "ExpressionOfConcernIn", "ECF": "ExpressionOfConcernFor"},
    **{"RPI": "RepublishedIn", "RPF": "RepublishedFrom"},
}


def read_medline(lines: Iterable[str]) -> Iterator[Record]:
    return from_tagged(medline_records(lines), _citation, ["EDAT", "MHDA"])


def _citation(record: Tagged) -> Citation:
    def date(*tags: str) -> str:
        return free_form_date(record.first(*tags))

    pmid, doi = medline_identifiers(record)
    substances, registry_numbers = registered(record.all("RN"))
    authors = record.all("FAU") or tuple(map(family_first, record.all("AU")))
    return Citation(
        id="",
        pmid=pmid,
        title=record.first("TI", "BTI"),
        abstract=record.first("AB"),
        original_title=record.first("TT"),
        other_abstracts=record.all("OAB"),
        keywords=tuple(keyword.lstrip("*") for keyword in record.all("OT")),
        substances=substances,
        registry_numbers=registry_numbers,
        supplementary_concepts=record.all("NM"),
        authors=authors + record.all("CN"),
        investigators=record.all("FIR"),
        affiliations=tuple(dict.fromkeys(record.all("AD"))),
        journal=record.first("JT", "BTI", "TA"),
        journal_abbreviation=record.first("TA"),
        journal_id=record.first("JID"),
        issns=issns_in(record.all("IS")),
        country=record.first("PL"),
        publisher=record.first("PB"),
        volume=record.first("VI"),
        issue=record.first("IP"),
        pages=record.first("PG"),
        doi=doi,
        pmcid=record.first("PMC"),
        accession_numbers=tuple(entry.partition("/")[2] or entry for entry in record.all("SI")),
        grants=record.all("GR"),
        languages=record.all("LA"),
        publication_types=record.all("PT"),
        comments=tuple(link(kind, text) for tag, kind in _LINKS.items() for text in record.all(tag)),
        status=record.first("STAT"),
        subsets=record.all("SB"),
        date_published=date("DP"),
        date_electronic=date("DEP"),
        date_entered=date("EDAT"),
        date_created=date("CRDT", "DA", "EDAT"),
        date_completed=date("DCOM"),
        date_indexed=date("MHDA"),
        date_revised=date("LR"),
        mesh=written_headings(record.all("MH")),
    )


def link(kind: str, text: str) -> Comment:
    source, *pmid = re.split(r"[.;]? PMID: (\d+)", text)
    return Comment(kind, source, "".join(pmid[:1]))
