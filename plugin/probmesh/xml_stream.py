"""Streams the records of a large XML file, without fetching or expanding any entity."""

from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from probmesh.errors import InputError


def stream_elements(stream: BinaryIO, *tags: str, within: tuple[str, ...] = ()) -> Iterator[etree._Element]:
    """Yield each element with one of these tags, unless its parent has a tag of `within`.

    The element is emptied afterwards, which keeps memory flat.
    """
    events = etree.iterparse(
        stream, tag=tags, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        for _, element in events:
            parent = element.getparent()
            if parent is not None and parent.tag in within:
                continue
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
    return " ".join(text.split())
