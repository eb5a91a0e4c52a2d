"""Cuts PubMed XML between its records without parsing it, so that all cores can parse one file.

The DOCTYPE is left behind, so no entity is ever defined, let alone fetched or expanded.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import BinaryIO, cast

from lxml import etree

from probmesh.errors import InputError
from probmesh.xml_stream import parse
from probmesh_indexer.citation import Deletion, Record, Reject
from probmesh_indexer.readers.dates import iso_date
from probmesh_indexer.readers.pubmed_xml import DELETIONS, citation_of, deleted_versions

MAX_RECORD_BYTES = 64 << 20

_PARCEL_BYTES = 1 << 20
_SET = rb"(?:PubmedArticle|PubmedBookArticle|MedlineCitation)Set\b"
_DECLARATION = re.compile(rb"<\?xml[^>]*>")
_ROOT = re.compile(rb"<(%s)[^>]*?(/?)>|(?=<(Pubmed(?:Book)?Article|MedlineCitation)[\s>])" % _SET)
# Where several downloads were joined end to end.
_SEAM = re.compile(rb"</?%s[^>]*>|<\?xml[^>]*>|<!DOCTYPE[^>\[]*>" % _SET)
_OWN_PMID = re.compile(rb"<(?:MedlineCitation|BookDocument)\b[^>]*>\s*<PMID[^>]*>\s*(\d+)")
_ANY_PMID = re.compile(rb"<PMID[^>]*>\s*(\d+)")
_REVISED = re.compile(rb"<DateRevised>\s*<Year>(\d+)</Year>\s*<Month>(\w+)</Month>\s*<Day>(\d+)")
_NLM_FILE = re.compile(r"(?:pubmed|medline)(\d\dn\d{4})")


@dataclass(frozen=True, slots=True)
class XmlParcel:
    body: bytes
    line: int
    opening: bytes  # the file's XML declaration, and the start tag of a root
    ends: tuple[bytes, ...]  # the end tags of the root's children
    nlm_file: str
    latest_revision: str = ""

    def identifiers(self) -> Set[str]:
        pattern = _ANY_PMID if b"<Delete" in self.body else _OWN_PMID
        return set(map(bytes.decode, pattern.findall(self.body)))

    def records(self) -> Iterator[Record]:
        try:
            root = parse(b"%s%s</root>" % (self.opening, self.body))
        except etree.XMLSyntaxError as error:
            yield from self._one_by_one(error)
            return
        for element in root:
            try:
                if element.tag in DELETIONS:
                    # A deletion has no date of its own, but it is no older than the file that lists it.
                    for pmid, version in deleted_versions(element):
                        yield Deletion(pmid, version, self.latest_revision, self.nlm_file)
                else:
                    yield citation_of(element, self.nlm_file)
            except ValueError as error:
                written = etree.tostring(element, encoding="unicode", with_tail=False)
                yield Reject(f"line {self.line + cast(int, element.sourceline) - 1}", str(error), written)

    def _one_by_one(self, error: etree.XMLSyntaxError) -> Iterator[Record]:
        """A damaged record costs only itself."""
        after_ends = b"|".join(b"(?<=%s)" % end for end in self.ends)
        pieces, line = [piece for piece in re.split(after_ends, self.body) if piece], self.line
        if len(pieces) == 1 and not _SEAM.search(self.body):
            reason = f"the XML is damaged: {error.msg.partition(', line')[0]}"
            yield Reject(
                f"line {line + (error.lineno or 1) - 1}", reason, self.body.decode(errors="replace").strip()
            )
            return
        for piece in pieces:
            yield from replace(self, body=_SEAM.sub(b"", piece), line=line).records()
            line += piece.count(b"\n")


def split_pubmed_xml(stream: BinaryIO, name: str) -> Iterator[XmlParcel]:
    rest = stream.read(_PARCEL_BYTES)
    if not (root := _ROOT.search(rest)):
        raise InputError("the file is XML, but not PubMed's: it has no PubmedArticle or MedlineCitation")
    is_old = (root[1] or root[3]).startswith(b"Medline")
    records = ("MedlineCitation",) if is_old else ("PubmedArticle", "PubmedBookArticle")
    ends = tuple(f"</{tag}>".encode() for tag in (*records, *DELETIONS))
    declaration = b"".join(_DECLARATION.findall(rest[: root.start()])[:1])
    namespaces = re.findall(rb"""\sxmlns:\w+=["'][^"']*["']""", root[0])
    opening = b"%s<root%s>" % (declaration, b"".join(namespaces))
    nlm_file = "".join(_NLM_FILE.findall(name)[:1])
    line, latest, rest = 1 + rest.count(b"\n", 0, root.end()), "", rest[root.end() :]
    while True:
        if cut := _last_end(rest, ends):
            body, rest = rest[:cut], rest[cut:]
            revisions = (iso_date(*map(bytes.decode, date)) for date in set(_REVISED.findall(body)))
            latest = max(latest, *revisions, "")
            yield XmlParcel(body, line, opening, ends, nlm_file, latest)
            line += body.count(b"\n")
        if len(rest) > MAX_RECORD_BYTES:
            raise InputError(f"the record at line {line} is longer than {MAX_RECORD_BYTES >> 20} MB")
        if not (more := stream.read(_PARCEL_BYTES)):
            break
        rest += more
    closing = b"</%s>" % root[1] if root[1] and not root[2] else b""
    body, found, after = rest.rpartition(closing) if closing else (rest, b"", b"")
    if found != closing or after.strip():
        raise InputError(f"the XML is cut short after line {line}")
    if body.strip():
        yield XmlParcel(body, line, opening, ends, nlm_file, latest)


def _last_end(content: bytes, ends: tuple[bytes, ...]) -> int:
    cut = 0
    for end in ends:
        if (place := content.rfind(end, cut)) >= 0:
            cut = place + len(end)
    return cut
