"""Records of tagged lines, as RIS and MEDLINE files have them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from probmesh.errors import InputError
from probmesh.references.identifiers import doi_in, pmid_of

MAX_RECORD_LINES = 200_000
# What follows a tag, also once a word processor has been at it.
DASH = r"[ \xa0]*[-–—](?:\s+|$)"
RIS_START = re.compile(rf"^[ \t]*TY{DASH}", re.M)
MEDLINE_START = re.compile(rf"^PMID{DASH}", re.M)

# EndNote does not indent a value's later lines, so a line such as "HIV - a review" must not pass for a tag.
_RIS_TAG = re.compile(rf"\s*([A-Z][A-Z0-9]|PMC?ID){DASH}")
_MEDLINE_TAG = re.compile(rf"([A-Z]{{2,4}}){DASH}")
_OVID_MEDLINE_LINK = re.compile(r"ovid\S*&D=(?:me[dsz]|prem|ppez|pmnm)\S*&AN=(\d+)")


@dataclass(slots=True)
class Tagged:
    """A tag may have several values, and a value several lines."""

    line: int
    written: list[str] = field(default_factory=list)
    _values: dict[str, list[list[str]]] = field(default_factory=dict)
    _latest: list[str] = field(default_factory=list)

    def __contains__(self, tag: str) -> bool:
        return tag in self._values

    def add(self, line: str, tag: str = "", start: int = 0) -> None:
        """Begin a value at `start`. With no tag, the line goes on with the latest value."""
        if len(self.written) == MAX_RECORD_LINES:
            raise InputError(f"the record at line {self.line} has more than {MAX_RECORD_LINES:,} lines")
        self.written.append(line)
        if tag:
            self._latest = []
            self._values.setdefault(tag, []).append(self._latest)
        if text := line[start:].strip():
            self._latest.append(text)

    def lines(self, *tags: str) -> tuple[str, ...]:
        return tuple(line for tag in tags for value in self._values.get(tag, ()) for line in value)

    def all(self, *tags: str) -> tuple[str, ...]:
        values = (" ".join(" ".join(value).split()) for tag in tags for value in self._values.get(tag, ()))
        return tuple(filter(None, values))

    def first(self, *tags: str) -> str:
        return next(iter(self.all(*tags)), "")


def ris_records(lines: Iterable[str]) -> Iterator[Tagged]:
    """Counters, links and stray tags between records are skipped."""
    record = Tagged(1)
    for number, line in enumerate(lines, start=1):
        match = _RIS_TAG.match(line)
        tag = match[1] if match else ""
        if tag == "TY" and tag in record:
            yield record
        if tag == "TY" and (tag in record or not record.first("TI", "T1")):
            record = Tagged(number)
        if tag or record.written:
            record.add(line, tag, match.end() if match else 0)
        if tag == "ER":
            yield from _unless_stray(record)
            record = Tagged(number + 1)
    yield from _unless_stray(record)


def _unless_stray(record: Tagged) -> list[Tagged]:
    return [record] if "TY" in record or record.first("TI", "T1", "AB", "N2") else []


def medline_records(lines: Iterable[str]) -> Iterator[Tagged]:
    """A record begins at its PMID or, should that be missing, at its second title."""
    record = None
    for number, line in enumerate(lines, start=1):
        match = _MEDLINE_TAG.match(line)
        tag = match[1] if match else ""
        if tag == "PMID" or (record and tag in ("OWN", "TI") and record.first("TI") and _after_gap(record)):
            yield from [record] if record else []
            record = Tagged(number)
        if record:
            record.add(line, tag, match.end() if match else 0)
    yield from [record] if record else []


def _after_gap(record: Tagged) -> bool:
    return not record.written[-1].strip()


def medline_identifiers(record: Tagged) -> tuple[str, str]:
    """The PMID and the DOI."""
    dois = (doi_in(value) for value in record.all("AID", "LID") if value.endswith("[doi]"))
    return pmid_of(next(iter(record.lines("PMID")), "")), next(dois, "")


def ris_identifiers(record: Tagged) -> tuple[str, str]:
    """The PMID and the DOI. Databases and reference managers put their own numbers in the same tags."""
    links = record.lines("UR", "L2")
    database = " ".join(record.all("DB", "DP")).lower()
    origin = " ".join([database, *links]).lower()
    numbers = [*record.all("PMID", "PM"), *(link for link in links if "pubmed" in link)]
    numbers += _OVID_MEDLINE_LINK.findall(" ".join(links))
    numbers += re.findall(r"PUBMED (\d+)", record.first("C3"))
    numbers += (note for note in record.lines("N1", "M2", "AN") if note.upper().startswith("PMID"))
    numbers += record.all("C5") if "embase" in origin else record.all("C2") if "scopus" in origin else ()
    if re.search(r"pubmed|medline|\bnlm\b", origin) and "embase" not in origin:
        numbers += record.all("AN", "ID") if "ovid" in record.first("DB").lower() else record.all("AN")
    dois = (*record.all("DO", "DI"), *(link for link in links if "doi.org/" in link))
    return next(filter(None, map(pmid_of, numbers)), ""), next(filter(None, map(doi_in, dois)), "")


def own_identifier(record: Tagged) -> str:
    """That of a citation with no PMID, in RIS that probmesh wrote."""
    return record.first("ID") if record.first("DB") == "probmesh" else ""
