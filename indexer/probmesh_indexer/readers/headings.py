"""Headings that an export gives by name, as in `Stroke/prevention & control/*therapy`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import Qualifier, find_qualifier, find_successor
from probmesh_indexer.citation import KEYWORDS, Citation, Heading, Subheading

_BRACKETS = re.compile(r"(.*)\[([^\[\]]*)\]")


def written_headings(texts: Iterable[str], *, stars_pairs: bool = False) -> tuple[Heading, ...]:
    """Ovid gives each pair a line of its own, and `stars_pairs` by starring the heading."""
    by_name: dict[str, Heading] = {}
    for heading in map(_heading, texts):
        major, qualifiers = heading.major, heading.qualifiers or ()
        if stars_pairs and major and qualifiers:
            major, qualifiers = False, tuple(Subheading(q.id, True) for q in qualifiers)
        before = by_name.get(heading.name, Heading("", False, ()))
        qualifiers = (*(before.qualifiers or ()), *qualifiers)
        by_name[heading.name] = Heading("", before.major or major, qualifiers, heading.name)
    return tuple(heading for heading in by_name.values() if heading.name)


@lru_cache(maxsize=1 << 14)
def _heading(text: str) -> Heading:
    # Ovid spells a subheading's code out in brackets, and Cochrane lists the subheadings there.
    if (brackets := _BRACKETS.fullmatch(text)) and all(map(_qualifier, listed := brackets[2].split(","))):
        text = "/".join([brackets[1].rpartition("/")[0] or brackets[1].rstrip(), *listed])
    # A keyword may hold a slash too, as HIV/AIDS does.
    name, *parts = text.strip(" /").split("/")
    qualifiers: list[Subheading] = []
    while parts and (qualifier := _qualifier(parts[-1])):
        qualifiers.insert(0, Subheading(qualifier.id, "*" in parts.pop()))
    name = "/".join([name, *parts])
    return Heading("", "*" in name, tuple(qualifiers), name.strip(" *"))


def _qualifier(name: str) -> Qualifier | None:
    return find_qualifier(name) or find_successor(name)


def with_identifiers(citation: Citation, vocabulary: Vocabulary) -> Citation:
    """Look up the headings that have only a name. An unknown one stays, unless it is a mere keyword."""
    if all(heading.id for heading in citation.mesh):
        return citation
    mesh = [h if h.id else replace(h, id=_identifier(h.name, vocabulary)) for h in citation.mesh]
    if citation.indexing_method == KEYWORDS:
        mesh = [heading for heading in mesh if heading.id]
    return replace(citation, mesh=tuple(mesh), indexing_method=citation.indexing_method if mesh else "")


@lru_cache(maxsize=1 << 16)
def _identifier(name: str, vocabulary: Vocabulary) -> str:
    found = vocabulary.find(name)
    return found[0] if len(found) == 1 else ""
