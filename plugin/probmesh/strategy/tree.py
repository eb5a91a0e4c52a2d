"""A parsed statement. Ovid and PubMed share these nodes; `column` is where a node starts in its statement."""

from dataclasses import dataclass
from enum import StrEnum


class Operator(StrEnum):
    AND = "AND"
    OR = "OR"
    NOT = "NOT"


@dataclass(frozen=True, slots=True)
class Term:
    """Words, whose meaning depends on the field that they are given."""

    text: str
    column: int
    is_quoted: bool = False


@dataclass(frozen=True, slots=True)
class Heading:
    """Ovid's `exp *Asthma/dt,th`."""

    name: str
    column: int
    explode: bool = False
    major: bool = False
    qualifiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reference:
    number: int
    column: int


@dataclass(frozen=True, slots=True)
class Combination:
    """NOT takes all the other operands away from the first."""

    operator: Operator
    operands: tuple["Tree", ...]


@dataclass(frozen=True, slots=True)
class Negation:
    operand: "Tree"


@dataclass(frozen=True, slots=True)
class Adjoined:
    """An operand of AND that has no operator before it."""

    operand: "Tree"


@dataclass(frozen=True, slots=True)
class Proximity:
    """`adjN`, or with no distance plain `adj`."""

    left: "Tree"
    right: "Tree"
    distance: int | None
    column: int


@dataclass(frozen=True, slots=True)
class Fielded:
    """A term or group with Ovid's field codes or PubMed's tag."""

    operand: "Tree"
    codes: tuple[str, ...]
    column: int


@dataclass(frozen=True, slots=True)
class Limit:
    line: Reference
    condition: "Tree"


Tree = Term | Heading | Reference | Combination | Negation | Adjoined | Proximity | Fielded | Limit
