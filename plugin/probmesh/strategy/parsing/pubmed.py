"""PubMed's syntax, which is read strictly from left to right."""

import re
from functools import cache

from lark import Lark, Token, Transformer, v_args

from probmesh.strategy.layout.shapes import without_quoted
from probmesh.strategy.parsing import common
from probmesh.strategy.parsing.common import Problem, Warn, column_of
from probmesh.strategy.statement import Statement
from probmesh.strategy.tree import Adjoined, Fielded, Negation, Operator, Term, Tree

_BREAK = r'(?![^ ()"#])'
_OPERATOR = rf"(?:(?:and|or|not){_BREAK}|[&|](?= ))"
_WORD = rf'(?!{_OPERATOR}|{common.RANGE}|{common.REFERENCE})[^ ()"\[\]|]+'

_GRAMMAR = rf"""
?start: expression
?expression: operand
           | NOT operand                       -> negation
           | expression OPERATOR operand       -> combination
           | expression OPERATOR NOT operand   -> negated_combination
           | expression operand                -> side_by_side
?operand: atom
        | atom TAG                             -> tagged
        | atom TAG _COLON term TAG             -> between
        | term _COLON term TAG                 -> quoted_between
        | RANGE                                -> range
        | REFERENCE                            -> reference
?atom: term
     | "(" expression ")"
term: WORDS | QUOTED

RANGE.3: /{common.RANGE}/i
REFERENCE.3: /{common.REFERENCE}/
OPERATOR.3: /{_OPERATOR}|\|/i
NOT.2: /not{_BREAK}/i
_COLON.2: ":"
TAG: /\[[^\[\]]*\]/
QUOTED: /"[^"]*"(?:\/[a-z_&]+)?/i
WORDS: /{_WORD}(?: {_WORD})*/i
%ignore " "
"""

_SPLIT_PHRASE = re.compile(r"\b[\w-]{1,40} (?:and|not) [\w* -]{1,60}(?=\[)")
_SIGNS = {"&": Operator.AND, "|": Operator.OR}


def _operator(token: Token) -> Operator:
    return _SIGNS.get(token) or Operator(token.upper())


def tag_name(tag: str) -> str:
    """`[ MeSH: NoExp ]` is `mesh:noexp`."""
    return re.sub(r" ?([:~/-]) ?", r"\1", tag.strip("[] ").lower()).replace("no exp", "noexp")


@v_args(inline=True)
class _Builder(Transformer[Token, Tree]):
    range = staticmethod(common.line_range)
    reference = staticmethod(common.reference)

    def negation(self, _: Token, operand: Tree) -> Tree:
        return Negation(operand)

    def combination(self, left: Tree, operator: Token, right: Tree) -> Tree:
        return common.combine(_operator(operator), left, right)

    def negated_combination(self, left: Tree, operator: Token, _: Token, right: Tree) -> Tree:
        return common.combine(_operator(operator), left, Negation(right))

    def side_by_side(self, left: Tree, right: Tree) -> Tree:
        return common.combine(Operator.AND, left, Adjoined(right))

    def tagged(self, operand: Tree, tag: Token) -> Tree:
        return Fielded(operand, (tag_name(tag),), column_of(tag))

    def between(self, first: Tree, first_tag: Token, last: Term, tag: Token) -> Tree:
        if not isinstance(first, Term) or tag_name(first_tag) != tag_name(tag):
            raise Problem("both ends of a range need the same tag", tag)
        return self.quoted_between(first, last, tag)

    def quoted_between(self, first: Term, last: Term, tag: Token) -> Tree:
        return self.tagged(Term(f"{first.text}:{last.text}", first.column), tag)

    def term(self, words: Token) -> Tree:
        return Term(words.replace('"', "").strip(), column_of(words), words.startswith('"'))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def parse(statement: Statement, text: str, warn: Warn) -> Tree:
    for words in _SPLIT_PHRASE.findall(without_quoted(text)):
        warn(f"{words!r} was read as two terms and an operator: put a phrase in quotes")
    return common.parse_with(_parser(), statement, text)
