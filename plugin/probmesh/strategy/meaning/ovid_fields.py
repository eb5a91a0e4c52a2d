"""What a term means under Ovid's field codes."""

from collections.abc import Iterator

from probmesh.index.fields import Values, Words
from probmesh.strategy.meaning import headings, limits, text
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, combined
from probmesh.strategy.tree import Operator, Term

DEFAULT_CODES = ("mp",)

_WORDS: dict[str, frozenset[Words]] = {
    "ti": frozenset({Words.TITLE}),
    "ab": frozenset({Words.ABSTRACT}),
    "tw": text.TITLE_ABSTRACT,
    "mp": text.MULTI_PURPOSE,
    "af": text.ALL_FIELDS,
    "ot": frozenset({Words.ORIGINAL_TITLE}),
    "kf": frozenset({Words.KEYWORDS}),
    "hw": frozenset({Words.HEADINGS}),
    "fx": frozenset({Words.SUBHEADINGS}),
    **dict.fromkeys(("nm", "rn", "rs", "rx", "ps", "px", "os", "ox"), frozenset({Words.SUBSTANCES})),
    "jw": frozenset({Words.JOURNAL}),
    "in": frozenset({Words.AFFILIATIONS}),
    "cm": frozenset({Words.COMMENTS}),
}
_VALUES = {
    "kw": Values.KEYWORD,
    "rn": Values.REGISTRY_NUMBER,
    **dict.fromkeys(("jn", "ja", "nj", "is"), Values.JOURNAL),
    **dict.fromkeys(("au", "fa"), Values.AUTHOR),
    "ui": Values.PMID,
    "do": Values.DOI,
    "vo": Values.VOLUME,
    "ip": Values.ISSUE,
    "cp": Values.COUNTRY,
    "sb": Values.SUBSET,
    "st": Values.STATUS,
}
# These fields hold whole values. Next to adj, their words are searched.
_WORDS_NEAR = {
    "kw": Words.KEYWORDS,
    "sh": Words.HEADINGS,
    "fs": Words.SUBHEADINGS,
    "pt": Words.PUBLICATION_TYPES,
    "jn": Words.JOURNAL,
}
_CODES = {*_WORDS, *_VALUES, *limits.OVID_DATES, "sh", "fs", "xs", "pt", "lg", "la"}


def check_codes(scope: Scope, codes: tuple[str, ...], column: int) -> None:
    for code in codes:
        if code not in _CODES:
            raise scope.error(f"the field .{code}. is not supported", column)


def searches_words(codes: tuple[str, ...]) -> bool:
    return any(code in _WORDS for code in codes)


def term_near(scope: Scope, term: Term, codes: tuple[str, ...]) -> Part:
    """A term on one side of adj."""
    if unfit := [code for code in codes if code not in _WORDS and code not in _WORDS_NEAR]:
        raise scope.error(f"adj cannot be used in the field .{unfit[0]}.", term.column)
    fields = frozenset().union(*(_WORDS.get(code) or {_WORDS_NEAR[code]} for code in codes))
    return text.words_part(fields, text.ovid_spellings(scope, term))


def term_in(scope: Scope, term: Term, codes: tuple[str, ...]) -> Part:
    return combined(Operator.OR, list(_alternatives(scope, term, codes)))


def _alternatives(scope: Scope, term: Term, codes: tuple[str, ...]) -> Iterator[Part]:
    if fields := frozenset().union(*(_WORDS.get(code, ()) for code in codes)):
        yield text.words_part(fields, text.ovid_spellings(scope, term))
    for code in dict.fromkeys(codes):
        if code in _VALUES:
            yield text.value_part(_VALUES[code], text.ovid_spellings(scope, term))
        elif code in limits.OVID_DATES:
            yield limits.ovid_period(scope, code, term)
        elif code in ("lg", "la"):
            yield limits.language(scope, term)
        elif code not in _WORDS:
            known_before = len(scope.unknowns)
            part = _indexing(scope, term, code)
            if fields and len(scope.unknowns) > known_before:
                # In `chondroitin.sh,tw.` the word need not be a heading as well.
                del scope.unknowns[known_before:]
            else:
                yield part


def _indexing(scope: Scope, term: Term, code: str) -> Part:
    if code == "sh":
        return headings.heading(scope, term.text.lstrip("*"), term.column, major=term.text.startswith("*"))
    if code == "pt":
        return headings.publication_type(scope, term.text, term.column, explode=False)
    return headings.floating_subheading(scope, term.text, term.column, explode=code == "xs")
