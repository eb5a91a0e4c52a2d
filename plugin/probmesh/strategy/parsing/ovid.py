"""Ovid's syntax."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Transformer, v_args

from probmesh.strategy.parsing import common
from probmesh.strategy.parsing.common import Problem, Warn, column_of
from probmesh.strategy.statement import Statement
from probmesh.strategy.tree import Fielded, Heading, Limit, Negation, Operator, Proximity, Term, Tree

_BREAK = r'(?![^ ()"#])'
_OPERATOR = rf"(?:and|or|not|adj[0-9]*){_BREAK}"
_END = rf"(?= ?(?:$|[)\[]|{_OPERATOR}))"
_CODE = r"(?!or\b)[a-z]{2}(?![a-z0-9])"
_CODES = rf"{_CODE}(?:(?:, ?|\.| ?\. (?={_CODE} ?\.)){_CODE})*"
# Spaces in a suffix are untidy typing only if nothing but an operator follows: `E. su` may begin a phrase.
_SUFFIX = rf"\.(?:{_CODES}(?: ?\.|(?![^ )\[]))| {_CODES}(?: ?\.)?{_END})"
# Subheadings are codes, perhaps with a gloss, or one name, whose words `protect_names` has tied together.
_SUBHEADINGS = rf"(?: ?{_CODE}(?: ?, ?{_CODE})*(?: \([a-z &,]+\))?|Q[0-9]+|[a-z_&]{{5,}})"
_SLASH = rf"\/(?:{_SUBHEADINGS}?\.?{_END}|(?= ))"
_GLUED_OPERATOR = r"[*$](?:or|and) "
_CHARACTER = rf'[^ ()"\[\].\/*$]|(?!{_SUFFIX})\.|(?!{_SLASH})\/|(?!{_GLUED_OPERATOR})[*$]'
_WORD = rf"(?!{_OPERATOR}|{common.RANGE})(?:{_CHARACTER})+[*$]?"

_GRAMMAR = rf"""
?start: expression
      | LIMIT expression      -> limit
      | DEDUPLICATE           -> reference
?expression: negatable ((OPERATOR | NOT) negatable)*
?negatable: proximity
          | NOT negatable     -> negation
?proximity: operand
          | proximity ADJ operand
?operand: atom
        | atom SUFFIX         -> fielded
        | words SLASH         -> heading
        | RANGE               -> range
        | REFERENCE           -> reference
        | operand COMMENT     -> commented
?atom: words                  -> term
     | "(" expression ")"
words: (WORDS | QUOTED)+

LIMIT.4: /^limit #?[0-9]{{1,6}} to\b/i
DEDUPLICATE.4: /^(?:remove duplicates from|dedup) #?[0-9]{{1,6}}$/i
RANGE.3: /{common.RANGE}/i
REFERENCE.3: /{common.REFERENCE}/
OPERATOR.3: /(?:and|or){_BREAK}/i
NOT.3: /not{_BREAK}/i
ADJ.3: /adj[0-9]*{_BREAK}/i
SUFFIX.2: /{_SUFFIX}/i
SLASH.2: /{_SLASH}/i
COMMENT: /\[[^\[\]]*\]/
QUOTED: /"[^"]*"/
WORDS: /{_WORD}(?: {_WORD})*/i
%ignore " "
"""

_HEADING = re.compile(
    r"(?P<early_star>\* ?(?=exp ))?(?P<exp>exp(?:lode)?(?: |(?=[*\"])))?(?P<star>\* ?)?(?P<name>.*)", re.I
)
# Ovid's guides disagree on whether it reads from left to right or in this order.
_PRECEDENCE = (Operator.AND, Operator.NOT, Operator.OR)
_MAX_DISTANCE = 99
_GROUPING = re.compile(r'"[^"]*"|\[[^][]*\]|([()]|(?<![^ )./"])(?:and|or|not|adj)(?=[0-9]*[ ("]))')


@v_args(inline=True)
class _Builder(Transformer[Token, Tree]):
    range = staticmethod(common.line_range)
    reference = staticmethod(common.reference)

    def limit(self, command: Token, condition: Tree) -> Tree:
        return Limit(common.reference(command), condition)

    def expression(self, result: Tree, *rest: Token | Tree) -> Tree:
        tokens = [token for token in rest if isinstance(token, Token)]
        operators = [Operator(token.upper()) for token in tokens]
        for token, (earlier, later) in zip(tokens[1:], pairwise(operators), strict=True):
            if _PRECEDENCE.index(earlier) > _PRECEDENCE.index(later):
                raise Problem(
                    f"{earlier} followed by {later} can be read in two ways: add parentheses", token
                )
        for operator, operand in zip(operators, (o for o in rest if not isinstance(o, Token)), strict=True):
            result = common.combine(operator, result, operand)
        return result

    def negation(self, _: Token, operand: Tree) -> Tree:
        return Negation(operand)

    def proximity(self, left: Tree, operator: Token, right: Tree) -> Tree:
        digits = operator[len("adj") :]
        if digits and not (len(digits) < 9 and 1 <= int(digits) <= _MAX_DISTANCE):
            raise Problem(f"the distance of adj runs from 1 to {_MAX_DISTANCE}", operator)
        near = Proximity(left, right, int(digits) if digits else None, column_of(operator))
        if isinstance(right, Fielded) and not (isinstance(left, Term) and left.text.isdecimal()):
            # In `heart adj3 attack.ti.` the field is that of both words.
            return replace(right, operand=replace(near, right=right.operand))
        return near

    def fielded(self, operand: Tree, suffix: Token) -> Tree:
        return Fielded(operand, tuple(re.findall("[a-z]{2}", suffix.lower())), column_of(suffix))

    def commented(self, operand: Tree, comment: Token) -> Tree:
        return operand

    def words(self, *tokens: Token) -> Token:
        return tokens[0].update(value=" ".join(tokens))

    def term(self, words: Token) -> Tree:
        if re.match(r"exp \S", words, re.I):
            return self.heading(words, words.update(value="/"))
        return Term(words.replace('"', "").strip(), column_of(words), '"' in words)

    def heading(self, words: Token, slash: Token) -> Tree:
        parts = _HEADING.match(words)
        assert parts
        qualifiers = tuple(filter(None, map(str.strip, slash.strip("/.").partition("(")[0].split(","))))
        name = parts["name"].replace('"', "").strip()
        major = bool(parts["star"] or parts["early_star"] or name.startswith("*"))
        return Heading(name.lstrip("*"), column_of(words), bool(parts["exp"]), major, qualifiers)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


def parse(statement: Statement, text: str, warn: Warn) -> Tree:
    for glued in re.findall(rf"\b\w+{_GLUED_OPERATOR}", text, re.I):
        warn(f"in {glued.strip()!r}, the letters after the truncation sign were read as an operator")
    if re.search(r"\badj [0-9]+ (?!or |and )\w", text, re.I):
        warn("a number that stands apart from adj was read as a word, not as the distance")
    for word in re.findall(r"(?<=[*$] )(?:next|near|[NW][0-9]{1,2})(?= \w)", text):
        warn(f"{word!r} was read as a word: Ovid's proximity operator is adj")
    tree = common.parse_with(_parser(), statement, text)
    for operators in _operators_by_group(text):
        if "or" in operators and operators & {"and", "not"}:
            warn("OR stands beside AND or NOT without parentheses, and was read from left to right")
        if "adj" in operators and len(operators) > 1:
            warn("adj was applied before the AND, OR or NOT that stands beside it without parentheses")
    return tree


def _operators_by_group(text: str) -> Iterator[set[str]]:
    groups: list[set[str]] = [set()]
    for token in _GROUPING.findall(text.lower()):
        if token == "(":
            groups.append(set())
        elif token == ")":
            yield groups.pop()
        elif token:
            groups[-1].add(token)
    yield from groups
