from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from probmesh.index.terms import MAJOR, NON_HUMAN_ANIMALS, PLAIN
from probmesh.logic.heading_sets import heading_sets
from probmesh.logic.nodes import And, Has, Not, Terms
from probmesh.logic.simplify import conjunction, disjunction, negation

LEAVES = st.builds(Terms, st.sampled_from([PLAIN, PLAIN, MAJOR]), st.integers(1, 15)) | st.builds(
    Has, st.sampled_from("xyz")
)


def _branches(trees):
    operands = st.lists(trees, min_size=2, max_size=4)
    # A shared operand, as a line that is referred to twice.
    shared = st.builds(lambda a, b, c: (any, [(all, [a, b]), (all, [a, c])]), trees, trees, trees)
    return (
        st.tuples(st.sampled_from([all, any]), operands) | st.tuples(st.just(None), st.tuples(trees)) | shared
    )


TREES = st.recursive(LEAVES, _branches, max_leaves=25)
# Which headings a citation has, which of those are major, and which fields it has.
CITATIONS = [
    (has, major, fields) for has, major, fields in product(range(16), (0, 5, 15), ("", "x", "yz", "xyz"))
]


def build(tree):
    if not isinstance(tree, tuple):
        return tree
    operands = [build(operand) for operand in tree[1]]
    return {all: conjunction, any: disjunction, None: lambda nodes: negation(*nodes)}[tree[0]](operands)


def holds(node, citation):
    has, major, fields = citation
    if isinstance(node, Terms):
        return bool(node.headings & has & (major if node.aspect.major else has))
    if isinstance(node, Has):
        return node.field in fields
    combine, operands = (
        node if isinstance(node, tuple) else ({And: all, Not: None}.get(type(node), any), node.operands)
    )
    return combine(holds(o, citation) for o in operands) if combine else not holds(operands[0], citation)


@settings(max_examples=600)
@given(TREES)
def test_rewrites_keep_the_boolean_meaning(tree):
    node = build(tree)
    assert all(holds(node, citation) == holds(tree, citation) for citation in CITATIONS)


@given(TREES, TREES)
def test_a_repeated_operand_counts_once(first, second):
    a, b = build(first), build(second)
    assert conjunction([a, b, a]) == conjunction([a, b])
    assert disjunction([a, b, a]) == disjunction([a, b])


@given(st.data())
def test_keys_hold_each_heading_exactly_once(vocabulary, data):
    sets = heading_sets(vocabulary)
    roots = st.lists(st.sampled_from([*vocabulary.ids_by_breadth[-150:], "D006801"]), max_size=4)
    wanted = set().union(*map(vocabulary.subtree, data.draw(roots))) - set().union(
        *map(vocabulary.subtree, data.draw(roots))
    )
    held = []
    for key in sets.keys(Terms(PLAIN, sets.of(wanted))):
        if key == NON_HUMAN_ANIMALS:
            held += vocabulary.subtree("D000818") - {"D006801"}
        else:
            held += vocabulary.subtree(key[1:]) if key.startswith("+") else [key]
    assert sorted(held) == sorted(wanted)


def test_the_usual_animal_filter_takes_one_key(vocabulary):
    sets = heading_sets(vocabulary)
    assert sets.keys(Terms(PLAIN, sets.of(vocabulary.subtree("D000818") - {"D006801"}))) == [
        NON_HUMAN_ANIMALS
    ]
