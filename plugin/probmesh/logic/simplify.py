"""AND, OR and NOT, rewritten as they are built so that a term counts once where it can.

The t-norm takes two mentions of a term for independent events. Every rewrite here keeps the Boolean meaning.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from probmesh.index.terms import Aspect
from probmesh.logic.facts import Facts, are_related
from probmesh.logic.nodes import FALSE, TRUE, And, Node, Not, Or, Terms

# A shared part of this many terms is factored out, which keeps a query from doubling with every line.
_WORTH_FACTORING = 8
# An operand is held against only this many others, so that thousands which share a term take linear time.
_MOST_FACTS = 64


def negation(node: Node) -> Node:
    if isinstance(node, Not):
        return node.operand
    return FALSE if node == TRUE else TRUE if node == FALSE else Not((node,))


def conjunction(nodes: Iterable[Node]) -> Node:
    operands = flattened(nodes, And)
    negated = [operand.operand for operand in operands if isinstance(operand, Not)]
    if len(negated) > 1:
        return conjunction([*(o for o in operands if not isinstance(o, Not)), negation(disjunction(negated))])
    return _combined(And, operands)


def disjunction(nodes: Iterable[Node]) -> Node:
    headings: dict[Aspect, int] = defaultdict(int)
    others = []
    for operand in flattened(nodes, Or):
        if isinstance(operand, Terms):
            headings[operand.aspect] |= operand.headings
        else:
            others.append(operand)
    return _combined(Or, [*(Terms(aspect, mask) for aspect, mask in headings.items()), *others])


def flattened(nodes: Iterable[Node], kind: type[And | Or]) -> list[Node]:
    return list(
        dict.fromkeys(o for node in nodes for o in (node.operands if isinstance(node, kind) else (node,)))
    )


def _build(kind: type[And | Or], nodes: Iterable[Node]) -> Node:
    return conjunction(nodes) if kind is And else disjunction(nodes)


def _combined(kind: type[And | Or], operands: list[Node]) -> Node:
    decisive = FALSE if kind is And else TRUE
    if decisive in operands:
        return decisive
    if len(operands) == 1:
        return operands[0]
    if rewritten := _factored(kind, operands) or _substituted(kind, operands):
        return _build(kind, rewritten)
    return kind(tuple(operands))


def _substituted(kind: type[And | Or], operands: list[Node]) -> list[Node] | None:
    """An operand of AND matters only where the others are true, and one of OR only where they are false."""
    involved = _sharing_a_term(operands)
    result = list(operands)
    for position in involved:
        operand = result[position]
        if isinstance(operand, And | Or | Not | Terms):
            related = (result[p] for p in involved if p != position and are_related(operand, result[p]))
            result[position] = _given(operand, Facts(islice(related, _MOST_FACTS), kind is And))
    return result if result != operands else None


def _sharing_a_term(operands: list[Node]) -> list[int]:
    """The positions of the operands that mention something which another does, the smallest first."""
    seen = shared = 0
    seen_atoms: set[object] = set()
    shared_atoms: set[object] = set()
    for operand in operands:
        shared |= seen & operand.mentioned
        seen |= operand.mentioned
        shared_atoms |= seen_atoms & operand.atoms
        seen_atoms |= operand.atoms
    positions = (
        p for p, o in enumerate(operands) if o.mentioned & shared or not o.atoms.isdisjoint(shared_atoms)
    )
    return sorted(positions, key=lambda position: operands[position].size) if shared or shared_atoms else []


def _given(node: Node, facts: Facts) -> Node:
    if not are_related(node, facts):
        return node
    if (value := facts.value_of(node)) is not None:
        return TRUE if value else FALSE
    match node:
        case Terms():
            possible = node.headings & ~facts.absent_headings(node.aspect)
            return node if possible == node.headings else Terms(node.aspect, possible) if possible else FALSE
        case Not():
            operand = _given(node.operand, facts)
            return node if operand is node.operand else negation(operand)
        case And() | Or():
            operands = tuple(_given(operand, facts) for operand in node.operands)
            return node if operands == node.operands else _build(type(node), operands)
    return node


def _factored(kind: type[And | Or], operands: list[Node]) -> list[Node] | None:
    """Turn `(x and a) or (x and b)` into `x and (a or b)`, or likewise with the operators swapped."""
    inner: type[And | Or] = Or if kind is And else And
    holders: dict[Node, list[And | Or]] = defaultdict(list)
    for operand in operands:
        if isinstance(operand, inner) and operand.size > _WORTH_FACTORING:
            for part in operand.operands:
                holders[part].append(operand)
    for group in dict.fromkeys(tuple(group) for group in holders.values() if len(group) > 1):
        common = frozenset.intersection(*(holder.members for holder in group))
        if sum(part.size for part in common) >= _WORTH_FACTORING:
            rests = (
                _build(inner, (part for part in holder.operands if part not in common)) for holder in group
            )
            factored = _build(
                inner, [*(part for part in group[0].operands if part in common), _build(kind, rests)]
            )
            taken = set(group)
            return [*(operand for operand in operands if operand not in taken), factored]
    return None
