"""What the readers of exports share: identifiers for records without a PMID, and the checks on a record."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

from probmesh.index.languages import language_code
from probmesh.references.tagged import Tagged
from probmesh.words import words
from probmesh_indexer.citation import KEYWORDS, MAX_ID_LENGTH, Citation, Record, Reject, is_retracted
from probmesh_indexer.readers.headings import written_headings

_FROM_TEXT = "text:"
_INLINE_TAG = re.compile(r'</?(?:i|b|em|strong|sub|sup|inf|span)(?: \w+="[^"<>]*")*>', re.I)


def text_identifier(citation: Citation) -> str:
    """The same for one study in each export of a database, and another for two letters of one title."""
    author = citation.authors[0].partition(",")[0] if citation.authors else ""
    parts = [
        citation.title,
        author,
        str(citation.year),
        citation.journal,
        citation.volume,
        citation.first_page,
    ]
    parts += [] if citation.title and author else [citation.abstract, citation.original_title]
    key = "\n".join(" ".join(words(part)) for part in parts)
    return _FROM_TEXT + blake2b(key.encode(), digest_size=10).hexdigest()


def has_derived_identifier(citation: Citation) -> bool:
    """Whether it is known by its DOI or its text, for want of a PMID or an identifier of the user's."""
    return not citation.pmid and (citation.id == citation.doi.lower() or citation.id.startswith(_FROM_TEXT))


def finished(citation: Citation) -> Citation:
    """Fill in what follows from the fields that an export has."""
    if not (citation.title or citation.abstract or citation.original_title):
        raise ValueError('a citation needs a "title" or an "abstract"')
    languages = (language_code(name.partition("-")[0]) or name for name in citation.languages)
    citation = replace(
        citation,
        year=int(citation.date_published[:4]) if citation.date_published else None,
        languages=tuple(languages),
        retracted=citation.retracted or is_retracted(citation.publication_types, citation.comments),
    )
    doi = citation.doi.lower() if len(citation.doi) <= MAX_ID_LENGTH else ""
    identifier = citation.pmid or citation.id or doi or text_identifier(citation)
    if len(identifier) > MAX_ID_LENGTH or not identifier.isprintable():
        raise ValueError(f"an identifier must have at most {MAX_ID_LENGTH} characters, all printable")
    return replace(citation, id=identifier)


def with_keyword_headings(citation: Citation, candidates: Iterable[str]) -> Citation:
    """Those that name no heading are dropped from the headings once the vocabulary is known."""
    mesh = written_headings(candidates)
    return replace(citation, mesh=mesh, indexing_method=KEYWORDS if mesh else "")


def without_markup(text: str) -> str:
    """Reference managers keep a publisher's tags, which would stand between the words of a phrase."""
    return _INLINE_TAG.sub("", text)


def listed(text: str, separator: str = ";") -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(separator, text))))


def issns_in(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"\b\d{4}-\d{3}[\dX]\b", " ".join(texts))))


def family_first(name: str) -> str:
    """`Smith JM` as `Smith, JM`."""
    return name if "," in name else re.sub(r"(?<=\w) ([A-Z]{1,3})\.?$", r", \1", name)


def registered(entries: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the registry numbers of entries such as `51-45-6 (Histamine)`."""
    parts = [entry.partition(" (") for entry in entries]
    names = tuple(name.removesuffix(")") for _, _, name in parts if name)
    return names, tuple(dict.fromkeys(number for number, _, _ in parts if number != "0"))


def from_tagged(
    records: Iterable[Tagged],
    citation_of: Callable[[Tagged], Citation],
    closing_tags: Sequence[str],
    *,
    always_closed: bool = False,
) -> Iterator[Record]:
    """The last record is cut short if it lacks a closing tag that all before it have."""
    remaining = iter(records)
    expected, is_first, record = set(closing_tags), True, next(remaining, None)
    while record:
        following = next(remaining, None)
        try:
            if not following and (always_closed or not is_first) and not all(t in record for t in expected):
                raise ValueError("the record has no end, so the file is cut short")
            yield finished(citation_of(record))
        except ValueError as error:
            yield Reject(f"line {record.line}", str(error), "".join(record.written).strip())
        expected, is_first, record = {tag for tag in expected if tag in record}, False, following
