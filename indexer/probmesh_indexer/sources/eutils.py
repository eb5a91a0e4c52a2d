"""Fetches the citations of a PubMed query, or of a list of PMIDs, through NCBI's E-utilities."""

import os
import time
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from io import BytesIO
from urllib.parse import urlencode

from lxml import etree

from probmesh.errors import InputError, Outage
from probmesh.files import reading
from probmesh.iteration import batches
from probmesh.patience import patiently
from probmesh.references.identifiers import pmid_of
from probmesh.search.identifiers import read_listed
from probmesh.xml_stream import parse, text_of
from probmesh_indexer.citation import Citation, Record, Reject
from probmesh_indexer.readers.parcels import Parcel, Parsed
from probmesh_indexer.readers.xml_parcels import split_pubmed_xml
from probmesh_indexer.sources.source import Source, Tell
from probmesh_indexer.sources.web import fetch, url_of

# PubMed lists no more of a search than this, so a larger one is split by date.
MOST_LISTED = 9999

_FETCH_SIZE = 200
_FIRST_DAY = date(1700, 1, 1)
_NOTICE = (
    "Citations are courtesy of the U.S. National Library of Medicine, and abstracts may be under copyright. "
    "See https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
)


def query_source(query: str, tell: Tell) -> Source:
    if not query.strip():
        raise InputError('pubmed: needs a query, as in "pubmed:sepsis[tiab] AND 2024[dp]"')
    client = _Client(tell)
    pmids = client.search(query)
    tell(f"PubMed has {len(pmids):,} citations for this query.")
    return Source(f"pubmed:{query}", lambda on_bytes: client.parcels(pmids))


def list_source(path: str, tell: Tell) -> Source:
    listed, client = read_listed(path), _Client(tell)
    rejects: list[Record] = [
        Reject(entry.label, "PubMed is asked by PMID, and this has none", entry.label)
        for entry in listed
        if not pmid_of(entry.id)
    ]

    def parcels(on_bytes: object) -> Iterator[Parcel]:
        yield from [Parsed(rejects)] * bool(rejects)
        yield from client.parcels(list(dict.fromkeys(entry.id for entry in listed if pmid_of(entry.id))))

    return Source(f"pmids:{path}", parcels)


class _Client:
    def __init__(self, tell: Tell) -> None:
        tell(_NOTICE)
        given = {"api_key": os.environ.get("NCBI_API_KEY"), "email": os.environ.get("NCBI_EMAIL")}
        self._tell, self._answered_at = tell, 0.0
        self._fixed = {"db": "pubmed", "tool": "probmesh"} | {name: v for name, v in given.items() if v}

    def search(self, query: str) -> list[str]:
        # The first request is not repeated, so that a machine with no way out says so at once.
        result = self._search(query)
        for remark in result.iterfind("./*/*"):
            if remark.tag.endswith(("NotFound", "Ignored")):
                self._tell(f"Warning: PubMed could not use {text_of(remark)!r} ({remark.tag}).")
        count = _count(result)
        pmids = _pmids(result) if count <= MOST_LISTED else self._between(query, _FIRST_DAY, _last_day())
        if len(set(pmids)) < count:
            raise InputError(
                f"PubMed counts {count:,} citations for the query, and listed {len(set(pmids)):,}"
            )
        return sorted(set(pmids), key=int)

    def _between(self, query: str, first: date, last: date) -> list[str]:
        span = {"datetype": "edat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        result = patiently(partial(self._search, query, **span))
        if _count(result) <= MOST_LISTED:
            return _pmids(result)
        if first == last:
            raise InputError(
                f"PubMed lists only {MOST_LISTED:,} citations at a time, and more entered on {first}: "
                "narrow the query, or load nlm:baseline"
            )
        middle = first + (last - first) // 2
        return self._between(query, first, middle) + self._between(query, middle + timedelta(days=1), last)

    def _search(self, query: str, **span: str) -> etree._Element:
        result = self._ask("esearch", term=query, retmax=str(MOST_LISTED), **span)[1]
        if problem := text_of(result.find("ERROR")):
            raise (Outage if "backend" in problem.lower() else InputError)(f"PubMed answered: {problem}")
        return result

    def parcels(self, pmids: Sequence[str]) -> Iterator[Parcel]:
        for wanted in batches(pmids, _FETCH_SIZE):
            with reading("PubMed"):
                content = patiently(partial(self._fetch, wanted))
                records = [r for parcel in split_pubmed_xml(BytesIO(content), "") for r in parcel.records()]
            found = {record.pmid for record in records if isinstance(record, Citation)}
            missing = (pmid for pmid in wanted if pmid not in found)
            yield Parsed([*records, *(Reject(f"PMID {p}", "PubMed has no such record", p) for p in missing)])

    def _fetch(self, pmids: Sequence[str]) -> bytes:
        content, result = self._ask("efetch", id=",".join(pmids), retmode="xml")
        if problem := text_of(result.find("ERROR")):
            raise Outage(f"PubMed answered: {problem}")
        return content

    def _ask(self, utility: str, **values: str) -> tuple[bytes, etree._Element]:
        # NCBI allows three requests a second, or ten with a key.
        time.sleep(max(0, self._answered_at + (0.1 if "api_key" in self._fixed else 0.34) - time.monotonic()))
        try:
            content = fetch(
                url_of("PROBMESH_EUTILS_URL", f"{utility}.fcgi"), urlencode(self._fixed | values).encode()
            )
        finally:
            self._answered_at = time.monotonic()
        try:
            return content, parse(content)
        except etree.XMLSyntaxError:
            # It tells of too many requests in JSON, at times with the status 200. That may quote the key.
            raise Outage("PubMed's answer was cut short, or it is refusing requests for now") from None


def _count(result: etree._Element) -> int:
    if not (count := text_of(result.find("Count"))).isdecimal():
        raise Outage("PubMed's answer has no count of citations")
    return int(count)


def _pmids(result: etree._Element) -> list[str]:
    return list(filter(None, (pmid_of(text_of(element)) for element in result.iterfind("IdList/Id"))))


def _last_day() -> date:
    return date.today() + timedelta(days=2)
