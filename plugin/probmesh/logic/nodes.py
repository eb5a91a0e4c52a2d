"""The nodes of a formula. Build And, Or and Not through `simplify`, which keeps them in normal form."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from operator import or_

from probmesh.index.fields import Dates, Values, Words
from probmesh.index.terms import Aspect
from probmesh.logic.patterns import Pattern, Word


class _Leaf:
    """A node mentions some headings, as a mask, and some other leaves, its `atoms`."""

    size = 1
    depth = 1
    is_certain = True
    mentioned = 0

    @cached_property
    def atoms(self) -> frozenset[object]:
        return frozenset([self])


@dataclass(frozen=True)
class Terms(_Leaf):
    """Any of a set of headings, with this aspect. `headings` is a mask, as `HeadingSets` makes them."""

    aspect: Aspect
    headings: int
    is_certain = False
    atoms = frozenset()

    @property
    def mentioned(self) -> int:  # type: ignore[override]
        return self.headings


@dataclass(frozen=True)
class StoredKey(_Leaf):
    """One key of the index as it is: a subheading on any heading."""

    key: str
    is_certain = False


@dataclass(frozen=True)
class Text(_Leaf):
    fields: frozenset[Words]
    pattern: Pattern

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return self.pattern.size


@dataclass(frozen=True)
class Value(_Leaf):
    """A whole value of a field. Its words are joined by single spaces."""

    field: Values
    value: Word


@dataclass(frozen=True)
class Period(_Leaf):
    field: Dates
    first: date
    last: date


@dataclass(frozen=True)
class Has(_Leaf):
    field: str


@dataclass(frozen=True)
class Unrecorded(_Leaf):
    """The benefit of the doubt for a citation that lacks a field: true, except under NOT."""

    field: str


@dataclass(frozen=True)
class Clause(_Leaf):
    """A query of the user's own, which a citation matches or does not."""

    json: str


@dataclass(frozen=True, eq=False)
class _Compound:
    """The order of the operands is kept for a stable output, and is no part of equality."""

    operands: tuple["Node", ...]

    @cached_property
    def members(self) -> frozenset["Node"]:
        return frozenset(self.operands)

    @cached_property
    def mentioned(self) -> int:
        return reduce(or_, (operand.mentioned for operand in self.operands), 0)

    @cached_property
    def atoms(self) -> frozenset[object]:
        return frozenset().union(*(operand.atoms for operand in self.operands))

    @cached_property
    def size(self) -> int:
        return sum(operand.size for operand in self.operands)

    @cached_property
    def depth(self) -> int:
        return 1 + max((operand.depth for operand in self.operands), default=0)

    @cached_property
    def is_certain(self) -> bool:
        return all(operand.is_certain for operand in self.operands)

    def __hash__(self) -> int:
        return hash((type(self), self.members))

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self.members == other.members)


class And(_Compound):
    """Has at most one Not among its operands, and no And."""


class Or(_Compound):
    """Has at most one Terms of each aspect among its operands, and no Or."""


class Not(_Compound):
    @property
    def operand(self) -> "Node":
        return self.operands[0]


Node = Terms | StoredKey | Text | Value | Period | Has | Unrecorded | Clause | And | Or | Not

TRUE = And(())
FALSE = Or(())
