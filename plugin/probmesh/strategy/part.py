"""A piece of a strategy as it was read: its formula, its wording, and the pieces it is made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from probmesh.logic.nodes import Node
from probmesh.logic.simplify import conjunction, disjunction, negation
from probmesh.strategy.tree import Operator


@dataclass(frozen=True, slots=True)
class Part:
    """`place` says where `wording` is looked for, and `needs` which of those fields a citation may lack.

    `line` is the line that it refers to. If it only asks for dates or a language, `restricts` has the fields.
    """

    node: Node
    wording: str
    needs: frozenset[str] = frozenset()
    place: str = ""
    operator: Operator | None = None
    operands: tuple["Part", ...] = ()
    line: int | None = None
    restricts: frozenset[str] = frozenset()

    @property
    def reading(self) -> str:
        return f"{self.grouped_wording} in {self.place}" if self.place else self.wording

    @property
    def grouped_wording(self) -> str:
        return f"({self.wording})" if self.operator else self.wording

    def leaves(self) -> Iterator["Part"]:
        if not self.operands:
            yield self
        for operand in self.operands:
            yield from operand.leaves()


def joined(joint: str, parts: Sequence[Part]) -> tuple[str, str]:
    """The wording and place of several parts. A place that they all share is said once."""
    shared = parts[0].place if all(part.place == parts[0].place for part in parts) else ""
    wordings = (part.reading if part.place != shared else part.grouped_wording for part in parts)
    return f" {joint} ".join(wordings), shared


def combined(operator: Operator, operands: Sequence[Part]) -> Part:
    """With NOT, the others are taken away from the first operand. A sole operand is negated."""
    if len(operands) == 1 and operator is not Operator.NOT:
        return operands[0]
    nodes = [operand.node for operand in operands]
    wording, place = joined(operator, operands)
    if operator is not Operator.NOT:
        node = conjunction(nodes) if operator is Operator.AND else disjunction(nodes)
    elif len(operands) == 1:
        node, wording = negation(nodes[0]), f"NOT {wording}"
    else:
        node = conjunction([nodes[0], negation(disjunction(nodes[1:]))])
    is_restriction = operator is not Operator.NOT and all(operand.restricts for operand in operands)
    restricts = frozenset().union(*(operand.restricts for operand in operands if is_restriction))
    needs = frozenset().union(*(operand.needs for operand in operands))
    return Part(node, wording, needs, place, operator, tuple(operands), restricts=restricts)
