"""What the two parsers share: building combinations, and syntax errors in a searcher's words."""

import re
from collections.abc import Callable
from typing import Any, cast

from lark import Lark, Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from probmesh.errors import StrategyError
from probmesh.strategy.layout.shapes import without_quoted
from probmesh.strategy.statement import Statement
from probmesh.strategy.tree import Combination, Operator, Reference, Tree

Warn = Callable[[str], None]

_MAX_RANGE = 2000
# `or/1-5,7`, which PubMed does not have but its published strategies do.
RANGE = r"(?:or|and) ?\/ ?#?[0-9]{1,6}(?: ?[-,] ?#?[0-9]{1,6})*(?![^ )\[])"
REFERENCE = r"# ?[0-9]{1,6}(?![^ )\[])"


class Problem(Exception):
    """Raised while a tree is built, where the statement is not at hand."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.column = column_of(token)


def column_of(token: Token) -> int:
    return token.start_pos or 0


def combine(operator: Operator, left: Tree, right: Tree) -> Combination:
    """Extends a run of one operator, so that PubMed's `(((a) OR b) OR c)` does not nest."""
    is_run = isinstance(left, Combination) and left.operator is operator
    return Combination(operator, (*(cast(Combination, left).operands if is_run else (left,)), right))


def reference(token: Token) -> Reference:
    return Reference(int(re.findall(r"\d+", token)[0]), column_of(token))


def line_range(token: Token) -> Combination:
    operator, _, listed = token.replace("#", "").replace(" ", "").partition("/")
    numbers: list[int] = []
    for part in listed.split(","):
        first, *rest = map(int, part.split("-"))
        last = rest[0] if rest else first
        if len(rest) > 1 or not 0 <= last - first < _MAX_RANGE - len(numbers):
            raise Problem(f"{part} is not a range of lines", token)
        numbers += range(first, last + 1)
    return Combination(
        Operator(operator.upper()), tuple(Reference(number, column_of(token)) for number in numbers)
    )


def parse_with(parser: Lark, statement: Statement, text: str) -> Tree:
    """Parse `text`, which is the statement's own text or one with the same columns."""
    _check_balance(statement)
    try:
        return cast(Tree, parser.parse(text))
    except Problem as problem:
        raise statement.error(str(problem), problem.column) from None
    except UnexpectedInput as error:
        raise _explained(error, statement) from None


def _check_balance(statement: Statement) -> None:
    text = statement.text
    if text.count('"') % 2:
        raise statement.error("a quotation mark has no partner", _stray_quote(text))
    opened: list[int] = []
    for bracket in re.finditer(r"\[[^][]*\]|[][()]", without_quoted(text)):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif bracket[0] == ")" and opened:
            opened.pop()
        elif len(bracket[0]) == 1:
            raise statement.error(f"this {bracket[0]} has no partner", bracket.start())
    if opened:
        raise statement.error("this ( is never closed", opened[-1])


def _stray_quote(text: str) -> int:
    """The first quotation mark whose supposed partner lies beyond another term, or else the last."""
    spans = (
        pair for pair in re.finditer(r'"[^"]*"', text) if re.search(r"\] |\b(?:OR|AND)\b|^\"[\[/.)]", pair[0])
    )
    return next((pair.start() for pair in spans), text.rindex('"'))


def _explained(error: UnexpectedInput, statement: Statement) -> StrategyError:
    found: Any = error.token if isinstance(error, UnexpectedToken) else None
    if isinstance(error, UnexpectedCharacters):
        return statement.error(f"{error.char!r} cannot stand here", error.pos_in_stream or 0)
    if found is None or found.type == "$END":
        return statement.error("the line ends where a term should follow", len(statement.text))
    if "LPAR" in cast(UnexpectedToken, error).expected:
        advice = ": square brackets cannot group terms" if found.startswith("[") else ""
        return statement.error(f"a term should come before {found[:30]!r}{advice}", column_of(found))
    return statement.error(f"and, or or not should come before {found[:30]!r}", column_of(found))
