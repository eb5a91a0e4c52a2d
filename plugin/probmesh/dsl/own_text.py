"""Text patterns as queries on fields that the standard tokenizer indexed, as in a user's own index.

That tokenizer keeps accents and possessives, and takes `i.v`, `d'Ivoire` and `0.5` for one word each.
So every word is looked for in all the spellings that probmesh's own analyzer would have made into it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from probmesh.dsl.clauses import Query
from probmesh.dsl.text import TextQueries
from probmesh.engine.flavours import Flavour
from probmesh.index.fields import Words
from probmesh.index.profile import Profile
from probmesh.logic.patterns import Near, Pattern, Word, alternatives, any_of
from probmesh.words import FOLDINGS

_JOINER = "[.,:;_'’·]"
_SHORT_START = f"(.{_JOINER}|([0-9]+[.,])+)?"
_LONGEST_JOINED_START = 2
# Each doubles a phrase's forms.
_MOST_JOINTS = 4


def _variants() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for character, plain in FOLDINGS.items():
        if plain.isalnum() and character == character.lower():
            found[plain] += character
    return dict(found)


_VARIANTS = _variants()
_PIECE = re.compile("|".join([*sorted(_VARIANTS, key=len, reverse=True), "."]))


def searched_fields(profile: Profile, wanted: frozenset[Words]) -> list[str]:
    ours = (profile.field(name) for name in (Words.HEADINGS, Words.SUBHEADINGS) if name in wanted)
    own = (f.searched for f in profile.own_fields if f.role in wanted and f.role != Words.HEADINGS)
    return [*own, *ours]


class OwnTextQueries(TextQueries):
    def __init__(self, flavour: Flavour, profile: Profile) -> None:
        super().__init__(flavour)
        self._profile = profile

    def fields(self, wanted: frozenset[Words]) -> Sequence[str]:
        return searched_fields(self._profile, wanted)

    def any_of(self, field: str, patterns: Iterable[Pattern]) -> list[Query]:
        return [
            {"regexp": {field: f"{_SHORT_START}{_spelled(pattern)}({_JOINER}.*)?"}}
            if isinstance(pattern, Word)
            else {"intervals": {field: self._rule(field, pattern)}}
            for pattern in dict.fromkeys(chain.from_iterable(alternatives(_with_joins(p)) for p in patterns))
        ]

    def _word_rule(self, field: str, word: Word) -> Query:
        return {"regexp": self._flavour.regexp_rule(f"{_spelled(word)}(['’]s)?")}


def _spelled(word: Word) -> str:
    return "".join(map(_piece, _PIECE.findall(word.spelling)))


def _piece(piece: str) -> str:
    if piece not in _VARIANTS:
        return _JOINER if piece == " " else Word(piece).regexp
    if len(piece) == 1:
        return f"[{piece}{_VARIANTS[piece]}]"
    return f"({''.join(map(_piece, piece))}|[{_VARIANTS[piece]}])"


def _with_joins(pattern: Pattern) -> Pattern:
    if isinstance(pattern, Word):
        return pattern
    parts = list(map(_with_joins, pattern.parts))
    if not isinstance(pattern, Near):
        return any_of(parts)
    if pattern.gaps or not pattern.ordered:
        return Near(tuple(parts), pattern.gaps, pattern.ordered)
    return any_of([form[0] if len(form) == 1 else Near(form) for form in _forms(parts, _MOST_JOINTS)])


def _forms(parts: Sequence[Pattern], joints: int) -> Iterator[tuple[Pattern, ...]]:
    """A phrase with each run of words that may have been joined, and without."""
    if len(parts) == 1:
        yield tuple(parts)
        return
    first, second, *rest = parts
    if joints and isinstance(first, Word) and isinstance(second, Word) and _may_join(first, second):
        joints -= 1
        yield from _forms([Word(f"{first.spelling} {second.spelling}"), *rest], joints)
    yield from ((first, *form) for form in _forms(parts[1:], joints))


def _may_join(first: Word, second: Word) -> bool:
    before, after = first.spelling.rpartition(" ")[2], second.spelling
    if before[-1].isdecimal() or after[0].isdecimal():
        return before[-1].isdecimal() and after[0].isdecimal()
    return len(before) == 1 or max(len(before), len(after)) <= _LONGEST_JOINED_START
