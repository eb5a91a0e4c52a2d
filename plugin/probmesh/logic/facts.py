"""What an enclosing AND or OR settles about the terms inside it."""

from collections.abc import Iterable

from probmesh.index.terms import Aspect
from probmesh.logic.nodes import And, Node, Not, Or, Terms


class Facts:
    """All that follows from some nodes being true, or from their being false."""

    def __init__(self, nodes: Iterable[Node], value: bool) -> None:
        self.mentioned = 0
        self.atoms: set[object] = set()
        self._known: dict[Node, bool] = {}
        self._present: list[Terms] = []
        self._absent: list[Terms] = []
        self._true_disjunctions: list[Or] = []
        self._false_conjunctions: list[And] = []
        for node in nodes:
            self.mentioned |= node.mentioned
            self.atoms |= node.atoms
            self._assume(node, value)

    def _assume(self, node: Node, value: bool) -> None:
        self._known[node] = value
        match node:
            case Not():
                self._assume(node.operand, not value)
            case And() if not value:
                self._false_conjunctions.append(node)
            case Or() if value:
                self._true_disjunctions.append(node)
            case And() | Or():
                for operand in node.operands:
                    self._assume(operand, value)
            case Terms():
                (self._present if value else self._absent).append(node)

    def value_of(self, node: Node) -> bool | None:
        if node in self._known:
            return self._known[node]
        if isinstance(node, Terms) and any(_implies(terms, node) for terms in self._present):
            return True
        if isinstance(node, Or | Terms):
            wider = node.members if isinstance(node, Or) else {node}
            if any(all(_implies_any(o, wider) for o in true.operands) for true in self._true_disjunctions):
                return True
        if isinstance(node, And) and any(false.members <= node.members for false in self._false_conjunctions):
            return False
        return None

    def absent_headings(self, aspect: Aspect) -> int:
        """The headings that cannot have this aspect: without Asthma there is no Asthma/drug therapy."""
        mask = 0
        for terms in self._absent:
            if aspect.implies(terms.aspect):
                mask |= terms.headings
        return mask


def are_related(node: Node, other: Node | Facts) -> bool:
    return bool(node.mentioned & other.mentioned) or not node.atoms.isdisjoint(other.atoms)


def _implies(narrow: Terms, wide: Terms) -> bool:
    return narrow.aspect.implies(wide.aspect) and narrow.headings & wide.headings == narrow.headings


def _implies_any(node: Node, others: frozenset[Node] | set[Terms]) -> bool:
    return node in others or (
        isinstance(node, Terms)
        and any(isinstance(other, Terms) and _implies(node, other) for other in others)
    )
