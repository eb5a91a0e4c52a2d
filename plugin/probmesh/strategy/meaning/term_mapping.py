"""PubMed's automatic term mapping: untagged words are searched as MeSH and as text."""

from collections.abc import Iterator
from dataclasses import replace

from probmesh.strategy.meaning import headings, text
from probmesh.strategy.meaning.former_names import FORMER_NAMES
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, combined
from probmesh.strategy.tree import Operator, Term
from probmesh.vocabulary.names import name_key
from probmesh.vocabulary.qualifiers import find_qualifier
from probmesh.words import words

_LONGEST_NAME = 12
# The stop words that PubMed's user guide lists.
_STOP_WORD_LIST = """
a about again all almost also although always among an and another any are as at be because been before
being between both but by can could did do does done due during each either enough especially etc for found
from further had has have having here how however i if in into is it its itself just kg km made mainly make
may mg might ml mm most mostly must nearly neither no nor obtained of often on our overall perhaps pmid
quite rather really regarding seem seen several should show showed shown shows significantly since so some
such than that the their theirs them then there therefore these they this those through thus to upon use
used using various very was we were what when which while with within without would
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())

# The words of something that was typed without a space: several if it has hyphens, and then a phrase.
Chunk = list[str]


def map_term(scope: Scope, term: Term) -> Part:
    if term.is_quoted:
        return text.words_part(text.ALL_FIELDS, text.pubmed_spellings(scope, term))
    pieces = [piece for piece in term.text.replace("_", " ").split() if words(piece)] or [term.text]
    chunks = [text.pubmed_spellings(scope, replace(term, text=piece)) for piece in pieces]
    concepts = list(_concepts(scope, chunks, term.column))
    return combined(Operator.AND, concepts or [_all_words(chunks)])


def _concepts(scope: Scope, chunks: list[Chunk], column: int) -> Iterator[Part]:
    """Take the longest run of words that names something in MeSH, and go on from its end."""
    start = 0
    while start < len(chunks):
        for end in range(min(len(chunks), start + _LONGEST_NAME), start, -1):
            if not all(map(_is_stop_word, chunks[start:end])) and (
                mapped := _mapped(scope, chunks[start:end], column)
            ):
                yield combined(Operator.OR, [*mapped, _all_words(chunks[start:end])])
                break
        else:
            if not _is_stop_word(chunks[start]):
                yield _all_words([chunks[start]])
        start = end


def _mapped(scope: Scope, chunks: list[Chunk], column: int) -> list[Part]:
    name = " ".join(word for chunk in chunks for word in chunk)
    if "*" in name:
        return []
    parts = []
    if found := scope.vocabulary.find(name) or scope.vocabulary.find(FORMER_NAMES.get(name, "")):
        parts.append(headings.of_headings(scope, found, explode=True))
        preferred = (name_key(scope.vocabulary.name(heading)) for heading in found)
        parts += [_all_words([[word] for word in other.split()]) for other in preferred if other != name]
    if len(name) > 2 and find_qualifier(name):
        parts.append(headings.floating_subheading(scope, name, column, explode=True))
    return parts


def _all_words(chunks: list[Chunk]) -> Part:
    kept = [chunk for chunk in chunks if not _is_stop_word(chunk)] or chunks
    return combined(Operator.AND, [text.words_part(text.ALL_FIELDS, chunk) for chunk in kept])


def _is_stop_word(chunk: Chunk) -> bool:
    return len(chunk) == 1 and chunk[0] in _STOP_WORDS
