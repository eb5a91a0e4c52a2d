"""Random Boolean trees of headings, and their product t-norm in NumPy."""

import numpy as np

from probmesh.logic import nodes


def random_tree(random, leaves):
    """A tree that uses each of the leaves once, as `(operator, operand, ...)`."""
    if len(leaves) == 1:
        return ("not", leaves[0]) if random.random() < 0.1 else leaves[0]
    cuts = sorted(random.sample(range(1, len(leaves)), random.randint(1, min(3, len(leaves) - 1))))
    operands = [
        random_tree(random, leaves[a:b]) for a, b in zip([0, *cuts], [*cuts, len(leaves)], strict=True)
    ]
    return (random.choice(["and", "or", "or", "minus"]), *operands)


def written(tree, leaf="{}/"):
    if isinstance(tree, str):
        return leaf.format(tree)
    operator, *operands = tree
    if operator == "not":
        return f"(NOT {written(operands[0], leaf)})"
    return (
        "(" + f" {operator.replace('minus', 'not').upper()} ".join(written(o, leaf) for o in operands) + ")"
    )


def t_norm(tree, column):
    """The probability and its complement, kept apart so that neither rounds to zero."""
    if isinstance(tree, str):
        return column(tree), 1 - column(tree)
    operator, *operands = tree
    pairs = [t_norm(operand, column) for operand in operands]
    if operator == "not":
        return pairs[0][::-1]
    if operator == "or":
        return _all([pair[::-1] for pair in pairs])[::-1]
    return _all(pairs if operator == "and" else [pairs[0], *(pair[::-1] for pair in pairs[1:])])


def _all(pairs):
    yes, no = np.float64(1), np.float64(0)
    for p, q in pairs:
        yes, no = yes * p, no + yes * q
    return yes, no


def as_tree(node, vocabulary):
    """A formula of plain headings, after the product's rewrites."""
    if isinstance(node, nodes.Terms):
        bits = bin(node.headings)[:1:-1]
        return ("or", *(h for h, bit in zip(vocabulary.ids_by_breadth, bits, strict=False) if bit == "1"))
    return (type(node).__name__.lower(), *(as_tree(operand, vocabulary) for operand in node.operands))
