"""Reads Ovid's text export, with long field names or with two-letter tags."""

import re
from collections.abc import Iterable, Iterator

from probmesh.references.identifiers import doi_in, pmid_of
from probmesh.references.tagged import DASH, Tagged
from probmesh_indexer.citation import NLM_METHODS, Citation, Record
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import (
    family_first,
    from_tagged,
    issns_in,
    listed,
    registered,
    with_keyword_headings,
)
from probmesh_indexer.readers.headings import written_headings
from probmesh_indexer.readers.medline import link

START = re.compile(r"^(?:Result )?<\d+\.? ?>\.?\s*$", re.M)

_TAG = re.compile(rf"([A-Z]{{2}}){DASH}")
_TAGS_BY_NAME = {
    **{"unique identifier": "UI", "accession number": "AN", "pmid": "PM", "database": "DB", "status": "ST"},
    **{"title": "TI", "original title": "OT", "abstract": "AB", "other abstract": "OA", "source": "SO"},
    **{"authors": "AU", "author": "AU", "authors full name": "FA", "institution": "IN", "language": "LG"},
    **{"mesh subject headings": "MH", "subject headings": "SH", "keyword heading": "KW", "keyword": "KW"},
    **{"registry number/name of substance": "RN", "publication type": "PT", "indexing method": "IG"},
    **{"digital object identifier": "DO", "doi": "DO", "other id": "OI", "comments": "CM", "issn": "IS"},
    **{"abbreviated source": "AS", "country of publication": "CP", "year of publication": "YR"},
    **{"date created": "DT", "create date": "DT", "entry date": "ED", "entrez date": "EZ", "mesh date": "DA"},
    "link to the ovid full text or citation": "XL",
}
_SOURCE = re.compile(
    r"(?P<journal>.*?)\.?(?: +(?P<volume>[^\s(:]+)?(?:\((?P<issue>[^()]*)\))?(?::(?P<pages>[^,]*))?,)?"
    r" +(?P<date>[12]\d{3}\b.*)"
)
_BETWEEN_ITEMS = r"\.(?:\s{2,}|\s*$)"


def read_ovid_text(lines: Iterable[str]) -> Iterator[Record]:
    return from_tagged(_records(lines), _citation, ["YR", "XL"])


def _records(lines: Iterable[str]) -> Iterator[Tagged]:
    record = None
    for number, line in enumerate(lines, start=1):
        if START.match(line):
            yield from [record] if record else []
            record = Tagged(number)
        elif not record:
            continue
        elif tag := _TAG.match(line):
            record.add(line, tag[1], tag.end())
        elif (name := " ".join(line.split()).rstrip(":").lower()) and not line[0].isspace():
            record.add(line, _TAGS_BY_NAME.get(name, name), len(line))
        else:
            record.add(line)
    yield from [record] if record else []


def _citation(record: Tagged) -> Citation:
    def items(*tags: str) -> tuple[str, ...]:
        return tuple(item for line in record.lines(*tags) for item in listed(line, _BETWEEN_ITEMS))

    def date(tag: str) -> str:
        return free_form_date(record.first(tag))

    # Ovid serves Embase and others in the same layout, with their own numbers and their own thesauri.
    is_medline = not ("AN" in record or "D=em" in record.first("XL")) and (
        "medline" in (record.first("DB").lower() or "medline")
    )
    source = _SOURCE.fullmatch(record.first("SO")[:1000])
    cited = source.groupdict("") if source else {"journal": record.first("SO").split(". ")[0]}
    substances, registry_numbers = registered(items("RN"))
    comments = (line.partition(": ") for line in record.lines("CM"))
    keywords = items("KW") + (() if is_medline else record.lines("MH", "SH"))
    method = record.first("IG").strip(".").capitalize()
    citation = Citation(
        id="",
        pmid=pmid_of(record.first("PM", *["UI"] * is_medline).partition(" ")[0]),
        title=record.first("TI"),
        abstract=record.first("AB"),
        original_title=record.first("OT"),
        other_abstracts=record.all("OA"),
        keywords=keywords,
        substances=substances,
        registry_numbers=registry_numbers,
        authors=items("FA") or tuple(map(family_first, items("AU"))),
        affiliations=record.lines("IN"),
        journal=cited["journal"].removesuffix(" [Electronic Resource]"),
        journal_abbreviation=record.first("AS").split(". ")[0],
        issns=issns_in(record.all("IS")),
        country=record.first("CP"),
        volume=cited.get("volume", ""),
        issue=cited.get("issue", ""),
        pages=cited.get("pages", ""),
        doi=doi_in(record.first("DO")) or doi_in(_linked_doi(record)),
        pmcid="".join(re.findall(r"PMC\d+", record.first("OI"))[:1]),
        languages=items("LG"),
        publication_types=items("PT") if is_medline else (),
        comments=tuple(link(kind.title().replace(" ", ""), text) for kind, _, text in comments if text),
        status=record.first("ST"),
        date_published=free_form_date(cited.get("date", "")) or date("YR"),
        date_entered=date("EZ"),
        date_created=date("DT"),
        date_completed=date("ED"),
        date_indexed=date("DA"),
        indexing_method=method if method in NLM_METHODS else "",
        mesh=written_headings(record.lines("MH"), stars_pairs=True),
    )
    return citation if is_medline else with_keyword_headings(citation, keywords)


def _linked_doi(record: Tagged) -> str:
    found = re.search(r"id=doi:([^&\s]+)", record.first("link to the external link resolver"))
    return f"https://doi.org/{found[1]}" if found else ""
