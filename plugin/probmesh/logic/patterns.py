"""What to look for in text: words with wildcards, phrases, and words near each other."""

import re
from dataclasses import dataclass
from functools import cached_property

# A word's spelling uses Ovid's signs: * for any number of characters, ? for one or none, # for exactly one.
_WILDCARDS = {"*": ".*", "?": ".?", "#": "."}
_WILDCARD = re.compile(r"[*?#]")


@dataclass(frozen=True)
class Word:
    spelling: str
    size = 1

    @cached_property
    def stem(self) -> str:
        """The letters before the first wildcard."""
        return _WILDCARD.split(self.spelling, maxsplit=1)[0]

    @property
    def is_literal(self) -> bool:
        return self.stem == self.spelling

    @property
    def regexp(self) -> str:
        return "".join(_WILDCARDS.get(character, character) for character in self.spelling)

    def may_match_same_word(self, other: "Word") -> bool:
        if self.is_literal and other.is_literal:
            return self == other
        return self.stem.startswith(other.stem) or other.stem.startswith(self.stem)


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Pattern", ...]

    @cached_property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


@dataclass(frozen=True)
class Near:
    """All the parts, with at most `gaps` other words among them. A phrase is ordered, and has no gaps."""

    parts: tuple["Pattern", ...]
    gaps: int = 0
    ordered: bool = True

    @cached_property
    def size(self) -> int:
        # The engine may need an unordered pair once in each order.
        return sum(part.size for part in self.parts) * (1 if self.ordered else 2)


Pattern = Word | AnyOf | Near


def any_of(patterns: list[Pattern]) -> Pattern:
    parts = tuple(dict.fromkeys(part for pattern in patterns for part in alternatives(pattern)))
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def alternatives(pattern: Pattern) -> tuple[Pattern, ...]:
    return pattern.parts if isinstance(pattern, AnyOf) else (pattern,)


def words_in(pattern: Pattern) -> list[Word]:
    return (
        [pattern]
        if isinstance(pattern, Word)
        else [word for part in pattern.parts for word in words_in(part)]
    )
