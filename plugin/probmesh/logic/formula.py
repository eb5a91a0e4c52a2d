"""A formula over the index's keys, scored in NumPy as the engine would score it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probmesh.logic.heading_sets import heading_sets
from probmesh.logic.nodes import And, Node, Not, Or, StoredKey, Terms
from probmesh.vocabulary import Vocabulary

# Names the column of a part that has no MeSH term, given whether it stands under NOT.
NameCertain = Callable[[Node, bool], str]


@dataclass(frozen=True, slots=True)
class Formula:
    """An operator with its operands, which are formulas or the names of columns."""

    operator: type[And | Or | Not]
    operands: tuple["Formula | str", ...]

    def t_norm(self, columns: Mapping[str, NDArray[Any]], size: int) -> NDArray[Any]:
        product = np.ones(size)
        for operand in self.operands:
            values = columns[operand] if isinstance(operand, str) else operand.t_norm(columns, size)
            product *= values if self.operator is And else 1 - values
        return 1 - product if self.operator is Or else product

    def walk(self) -> Iterator["Formula | str"]:
        yield self
        for operand in self.operands:
            yield from [operand] if isinstance(operand, str) else operand.walk()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(sorted({part for part in self.walk() if isinstance(part, str)}))

    def uses_of(self, operator: type[And | Or]) -> int:
        parts = (part for part in self.walk() if isinstance(part, Formula) and part.operator is operator)
        return sum(max(len(part.operands) - 1, 0) for part in parts)


def formula_of(node: Node, vocabulary: Vocabulary, certain: NameCertain, negated: bool = False) -> Formula:
    match node:
        case Terms():
            return Formula(Or, tuple(heading_sets(vocabulary).keys(node)))
        case StoredKey():
            return Formula(Or, (node.key,))
        case Not():
            return Formula(Not, (formula_of(node.operand, vocabulary, certain, not negated),))
        case And() | Or():
            parts = (formula_of(o, vocabulary, certain, negated) for o in node.operands if not o.is_certain)
            known = tuple(operand for operand in node.operands if operand.is_certain)
            return Formula(type(node), (*parts, *([certain(type(node)(known), negated)] if known else [])))
    return Formula(Or, (certain(node, negated),))


def stored_keys(node: Node, vocabulary: Vocabulary) -> list[str]:
    """The keys of the index that a node asks for."""
    return list(filter(None, formula_of(node, vocabulary, lambda part, negated: "").columns))
