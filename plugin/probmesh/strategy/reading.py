"""Reads a whole strategy."""

from dataclasses import dataclass
from difflib import get_close_matches
from warnings import warn

from probmesh.errors import StrategyError, StrategyWarning
from probmesh.logic.nodes import FALSE, Node
from probmesh.strategy.layout.shapes import ends_in_field, has_search_syntax, is_combination
from probmesh.strategy.layout.statements import Layout, lay_out
from probmesh.strategy.meaning.resolve import Resolver
from probmesh.strategy.meaning.scope import Scope, Unknown
from probmesh.strategy.parsing import ovid, pubmed
from probmesh.strategy.parsing.dialects import detect_syntax, refuse_foreign
from probmesh.strategy.parsing.names import protect_names
from probmesh.strategy.part import Part
from probmesh.strategy.statement import Syntax, list_lines
from probmesh.strategy.tree import Operator
from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import QUALIFIERS

_OTHER_UNKNOWNS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    part: Part

    @property
    def reading(self) -> str:
        """The line as it was understood."""
        return self.part.reading


@dataclass(frozen=True, slots=True)
class Strategy:
    """A strategy that has been understood. Its result is that of its last line."""

    text: str
    syntax: Syntax
    lines: tuple[Line, ...]
    warnings: tuple[str, ...]
    vocabulary: str  # the fingerprint of the one that it was read with
    ignores_unknown: bool

    @property
    def node(self) -> Node:
        return self.lines[-1].part.node

    def used_leaves(self) -> list[tuple[Part, bool]]:
        """The terms that the result depends on, each with whether it stands under NOT."""
        parts = {line.number: line.part for line in self.lines}
        leaves, followed = [], set[tuple[int, bool]]()
        pending = [(self.lines[-1].part, False)]
        while pending:
            part, negated = pending.pop()
            if part.line is not None:
                pending += [(parts[part.line], negated)] * ((part.line, negated) not in followed)
                followed.add((part.line, negated))
            elif not part.operands:
                leaves.append((part, negated))
            for place, operand in reversed(list(enumerate(part.operands))):
                is_removed = part.operator is Operator.NOT and (place > 0 or len(part.operands) == 1)
                pending.append((operand, negated != is_removed))
        return leaves


def read_strategy(
    text: str, vocabulary: Vocabulary, *, syntax: Syntax | None = None, ignore_unknown: bool = False
) -> Strategy:
    layout = lay_out(text)
    syntax, is_proven = (Syntax(syntax), True) if syntax else detect_syntax(layout.statements)
    parts: dict[int, Part] = {}
    warnings, unknowns = list(layout.warnings), list[Unknown]()
    for statement in layout.statements:
        scope = Scope(statement, vocabulary, parts, warnings, unknowns)
        parts[statement.number] = _resolve(scope, syntax, has_other_lines=len(layout.statements) > 1)
    unused = _unused(parts)
    _refuse_shifted_lines(layout, unused)
    if unknowns and not ignore_unknown:
        raise _unknown_error(unknowns, vocabulary)
    warnings += [u.statement.remark(f"unknown {u.kind} {u.name!r} matches nothing") for u in unknowns]
    lines = tuple(Line(s.number, s.text, parts[s.number]) for s in layout.statements)
    if not is_proven and any(leaf.needs for line in lines for leaf in line.part.leaves()):
        warnings.append(f"nothing shows whether this is Ovid or PubMed; it was read as {syntax.label}")
    if unused:
        warnings.append(f"the result is line {lines[-1].number}, which does not use {list_lines(unused)}")
    if lines[-1].part.node == FALSE:
        warnings.append(f"no citation can satisfy line {lines[-1].number}")
    distinct = tuple(dict.fromkeys(warnings))
    return Strategy(text, syntax, lines, distinct, vocabulary.fingerprint, ignore_unknown)


def with_warnings_issued(strategy: Strategy) -> Strategy:
    """For the API's functions that take plain text, whose callers never see a Strategy."""
    for warning in strategy.warnings:
        warn(warning, StrategyWarning, stacklevel=3)
    return strategy


def _resolve(scope: Scope, syntax: Syntax, has_other_lines: bool) -> Part:
    statement = scope.statement
    refuse_foreign(statement, syntax)
    text = protect_names(statement.text, syntax, scope.vocabulary)
    tree = (ovid if syntax is Syntax.OVID else pubmed).parse(statement, text, scope.warn)
    return Resolver(scope, syntax, has_other_lines).resolve(tree)


def _unused(parts: dict[int, Part]) -> list[int]:
    used = {max(parts)}
    for number in reversed(parts):
        if number in used:
            used.update(leaf.line for leaf in parts[number].leaves() if leaf.line is not None)
    return [number for number in parts if number not in used]


def _refuse_shifted_lines(layout: Layout, unused: list[int]) -> None:
    """Without line numbers, a title or a wrapped line shifts later references, which strands a line."""
    statements = layout.statements
    if layout.is_numbered or len(statements) < 3 or statements[-2].number not in unused:
        return
    prose = [statement for statement in statements if not has_search_syntax(statement.text)]
    if prose and 2 * len(prose) < len(statements):
        raise prose[0].error("this may be a title or a search: remove it, or number the lines")
    for statement in statements[:-1]:
        text = statement.text
        if "/ " in text and not ends_in_field(text) and not is_combination(text):
            raise statement.error(
                "this may go on in the next line: join the two, or number the lines", len(text)
            )


def _unknown_error(unknowns: list[Unknown], vocabulary: Vocabulary) -> StrategyError:
    first, *others = dict.fromkeys(unknowns)
    if first.kind == "subheading":
        suggestions = tuple(get_close_matches(first.name.lower(), [q.name for q in QUALIFIERS.values()]))
    elif first.kind == "heading":
        suggestions = vocabulary.nearest_names(first.name)
    elif first.kind == "publication type":
        suggestions = vocabulary.nearest_names(first.name, vocabulary.is_publication_type)
    else:
        suggestions = ()
    error = first.statement.error(
        f"{vocabulary.label} has no {first.kind} {first.name!r}", first.column, suggestions
    )
    also = [f"{other.name!r} (line {other.statement.number})" for other in others[:_OTHER_UNKNOWNS_SHOWN]]
    error.advice, error.unknown_name = f"Also unknown: {', '.join(also)}" * bool(also), first.name
    return error
