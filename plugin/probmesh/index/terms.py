"""Term keys: `D002968` is a heading, `D002968/Q000293` a pair, and a leading `*` marks a major topic.

An index also holds keys derived from those: `+D002968` is any heading of that subtree, which takes the
same star and subheading (`*+D002968/Q000293`), and `Q000293` is that subheading on any heading.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

ANIMALS = "D000818"
HUMANS = "D006801"
# Most reviews leave out `exp Animals/ not Humans/`, which would otherwise take some fifty clauses.
NON_HUMAN_ANIMALS = f"+{ANIMALS}-{HUMANS}"

_KEY = re.compile(r"(\*?)(D\d+)(?:/(Q\d+))?", re.ASCII)


class Aspect(NamedTuple):
    """What is said about a heading: that it is a major topic, that it has a subheading, both or neither."""

    major: bool = False
    qualifier: str = ""

    def key(self, heading: str) -> str:
        return f"{'*' if self.major else ''}{heading}{'/' if self.qualifier else ''}{self.qualifier}"

    def implies(self, other: "Aspect") -> bool:
        return self.major >= other.major and other.qualifier in ("", self.qualifier)

    @property
    def implied(self) -> frozenset["Aspect"]:
        """Itself, and all that is said with it."""
        return _implied(self)


PLAIN = Aspect()
MAJOR = Aspect(major=True)
Term = tuple[str, Aspect]


@lru_cache(maxsize=512)
def _implied(aspect: Aspect) -> frozenset[Aspect]:
    return frozenset({aspect, PLAIN, Aspect(aspect.major), Aspect(False, aspect.qualifier)})


def subtree_of(heading: str) -> str:
    return f"+{heading}"


@lru_cache(maxsize=1 << 16)
def parse_key(key: str) -> Term | None:
    """Split a term key into its heading and aspect. None if it is not a term key."""
    match = _KEY.fullmatch(key)
    return (match[2], Aspect(bool(match[1]), match[3] or "")) if match else None


def parsed(given: Mapping[str, float]) -> dict[Term, float]:
    return {term: p for key, p in given.items() if p > 0 and (term := parse_key(key))}
