"""Reads XML without fetching or expanding any entity."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree

from probmesh.errors import InputError

_SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_PARSER = etree.XMLParser(collect_ids=False, **_SAFE)


def parse(document: bytes) -> etree._Element:
    return etree.fromstring(document, _PARSER)


def stream_elements(stream: BinaryIO, *tags: str) -> Iterator[etree._Element]:
    """Yield each element with one of these tags. It is emptied afterwards, which keeps memory flat."""
    events = etree.iterparse(stream, tag=tags, **_SAFE)
    try:
        for _, element in events:
            parent = element.getparent()
            yield element
            element.clear()
            while parent is not None and element.getprevious() is not None:
                del parent[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"the XML is damaged or cut short: {error.msg}") from error


def text_of(element: etree._Element | None) -> str:
    """All of an element's text, inline markup included, with single spaces."""
    if element is None:
        return ""
    text = "".join(map(str, element.itertext())) if len(element) else element.text or ""
    is_clean = text.isprintable() and "  " not in text
    return text.strip() if is_clean else " ".join(text.split())
