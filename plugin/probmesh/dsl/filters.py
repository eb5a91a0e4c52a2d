"""A formula as classic Boolean search: a citation matches or it does not."""

import json
from collections import defaultdict
from collections.abc import Iterable

from probmesh.dsl.clauses import Query, boolean, either, exists
from probmesh.dsl.own_text import OwnTextQueries
from probmesh.dsl.text import TextQueries
from probmesh.engine.flavours import Flavour
from probmesh.index import fields
from probmesh.index.fields import Origin, Words
from probmesh.index.profile import Profile
from probmesh.logic.heading_sets import HeadingSets
from probmesh.logic.nodes import (
    And,
    Clause,
    Has,
    Node,
    Not,
    Or,
    Period,
    StoredKey,
    Terms,
    Text,
    Unrecorded,
    Value,
)
from probmesh.logic.patterns import Pattern
from probmesh.logic.simplify import flattened

_HEADING_WORDS = frozenset({Words.HEADINGS, Words.SUBHEADINGS})


def every_citation(profile: Profile) -> Query:
    """This leaves out the standard index's tombstones even where the alias's filter does not apply."""
    return {"match_all": {}} if profile.is_enriched else exists(fields.ORIGIN)


def split_conjunction(node: And | Not) -> tuple[list[Node], list[Node]]:
    """What a citation must match, and what it must not."""
    operands = node.operands if isinstance(node, And) else (node,)
    negated = [operand.operand for operand in operands if isinstance(operand, Not)]
    return [operand for operand in operands if not isinstance(operand, Not)], disjuncts(negated)


def disjuncts(nodes: Iterable[Node]) -> list[Node]:
    return flattened(nodes, Or)


class Filters:
    """`negated` says that a node stands under an odd number of NOTs, where a match removes a citation."""

    def __init__(self, profile: Profile, sets: HeadingSets, flavour: Flavour) -> None:
        self._profile = profile
        self._sets = sets
        self._text = OwnTextQueries(flavour, profile) if profile.is_enriched else TextQueries(flavour)
        self._every = every_citation(profile)

    def keys(self, node: Terms | StoredKey) -> list[str]:
        return self._sets.keys(node) if isinstance(node, Terms) else [node.key]

    def of(self, node: Node, negated: bool = False) -> Query:
        return either(self.any_of([node], negated))

    def any_of(self, nodes: Iterable[Node], negated: bool) -> list[Query]:
        """Clauses, any of which may match."""
        keys: list[str] = []
        patterns: dict[frozenset[Words], list[Pattern]] = defaultdict(list)
        values: dict[str, list[str]] = defaultdict(list)
        clauses: list[Query] = []
        for node in disjuncts(nodes):
            match node:
                case Terms() | StoredKey():
                    keys += self.keys(node)
                case Text():
                    patterns[node.fields].append(node.pattern)
                case Value() if node.value.is_literal:
                    values[node.field.value].append(node.value.spelling)
                case Value():
                    clauses.append({"regexp": {node.field.value: node.value.regexp}})
                case Period():
                    clauses.append(
                        {"range": {node.field.value: {"gte": str(node.first), "lte": str(node.last)}}}
                    )
                case Clause():
                    clauses.append(json.loads(node.json))
                case Has():
                    clauses.append(exists(node.field))
                case Unrecorded() if not negated:
                    clauses.append(boolean(filter=[self._every], must_not=[exists(node.field)]))
                case And() | Not():
                    wanted, unwanted = split_conjunction(node)
                    required = [self.of(part, negated) for part in wanted] or [self._every]
                    clauses.append(boolean(filter=required, must_not=self.any_of(unwanted, not negated)))
        if keys:
            values[self._profile.binary_field] = keys
        terms = [{"terms": {field: listed}} for field, listed in values.items()]
        return [*terms, *self._text_clauses(patterns, negated), *clauses]

    def _text_clauses(self, patterns: dict[frozenset[Words], list[Pattern]], negated: bool) -> list[Query]:
        if not negated:
            return self._in_fields(patterns.items())
        # A predicted heading's words may find a citation, but must never remove one.
        clauses = self._in_fields((wanted - _HEADING_WORDS, found) for wanted, found in patterns.items())
        if in_headings := self._in_fields(
            (wanted & _HEADING_WORDS, found) for wanted, found in patterns.items()
        ):
            predicted = {"term": {self._profile.field(fields.ORIGIN): Origin.PREDICTED.value}}
            clauses.append(boolean(filter=[either(in_headings)], must_not=[predicted]))
        return clauses

    def _in_fields(self, searches: Iterable[tuple[frozenset[Words], list[Pattern]]]) -> list[Query]:
        by_field: dict[str, list[Pattern]] = defaultdict(list)
        for wanted, patterns in searches:
            for field in self._text.fields(wanted):
                by_field[field] += patterns
        return [
            clause for field, patterns in by_field.items() for clause in self._text.any_of(field, patterns)
        ]
