"""Walks a statement's tree, and gives each term its meaning from the fields and lines around it."""

import re
from dataclasses import dataclass, replace

from probmesh.strategy import tree
from probmesh.strategy.meaning import headings, limits, ovid_fields, pubmed_tags, text
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, combined
from probmesh.strategy.statement import Syntax
from probmesh.strategy.tree import Operator, Term, Tree

MAX_NESTING = 60
MAX_TERMS = 20_000

# In PubMed a longer number without # is a year or a PMID.
_DIGITS_OF_A_PUBMED_LINE = 3
_LINE_NUMBER = re.compile(r"[0-9]{1,6}")
_CODE = "(?:ti|abs?|tiab|tw|mp|pt|fs|sh|kf|kw|hw|af|xs|nm)"
_CODES = rf"{_CODE}(?:[,;. ]+{_CODE})*"
_MISTYPED_SUFFIX = re.compile(rf"(?:(?:[.,;:]|[*$] |\b(?=ti[,; .]*ab)){_CODES}[.,;]*| {_CODES}[.,;]+)$", re.I)
_HEADING_ID = re.compile(r"(\*?)(D[0-9]{6,9})")


@dataclass(frozen=True, slots=True)
class _Place:
    """Where in its statement a node stands."""

    codes: tuple[str, ...] = ()
    is_near: bool = False
    is_limit: bool = False
    depth: int = 0


class Resolver:
    def __init__(self, scope: Scope, syntax: Syntax, has_other_lines: bool) -> None:
        self._scope = scope
        self._syntax = syntax
        self._has_other_lines = has_other_lines

    def resolve(self, node: Tree) -> Part:
        return self._part(node, _Place())

    def _part(self, node: Tree, place: _Place) -> Part:
        part = (
            self._unchecked_part(node, replace(place, depth=place.depth + 1))
            if place.depth < MAX_NESTING
            else None
        )
        if part is None or part.node.depth > MAX_NESTING:
            raise self._scope.error(f"the search nests more than {MAX_NESTING} levels deep", 0)
        if part.node.size > MAX_TERMS:
            raise self._scope.error(
                f"with the lines that it refers to, the search has over {MAX_TERMS:,} terms", 0
            )
        return part

    def _unchecked_part(self, node: Tree, place: _Place) -> Part:
        match node:
            case Term():
                return self._term(node, place)
            case tree.Heading():
                return self._heading(node, place)
            case tree.Reference():
                return self._line(node, place)
            case tree.Negation():
                return combined(Operator.NOT, [self._part(node.operand, place)])
            case tree.Adjoined():
                part = self._part(node.operand, place)
                self._scope.warn(
                    f"there is no operator before {part.reading[:60]}, so it is ANDed, as in PubMed"
                )
                return part
            case tree.Combination():
                operands = [self._part(operand, place) for operand in node.operands]
                if node.operator is Operator.AND and not all(operand.restricts for operand in operands):
                    # ANDed with a search, a date or language is a limit.
                    operands = [
                        limits.lenient(operand) if operand.restricts else operand for operand in operands
                    ]
                return combined(node.operator, operands)
            case tree.Proximity():
                left, right = (
                    self._part(side, replace(place, is_near=True)) for side in (node.left, node.right)
                )
                return text.near(self._scope, left, right, node.distance, node.column)
            case tree.Fielded():
                return self._fielded(node, place)
            case tree.Limit():
                condition = self._part(node.condition, replace(place, is_limit=True))
                return combined(Operator.AND, [self._line(node.line, place), limits.lenient(condition)])

    def _fielded(self, node: tree.Fielded, place: _Place) -> Part:
        if self._syntax is Syntax.PUBMED:
            pubmed_tags.check_tag(self._scope, node.codes[0], node.column)
            if not isinstance(node.operand, Term):
                self._scope.warn(
                    f"[{node.codes[0]}] was applied to each untagged term of its group; PubMed ignores it"
                )
        else:
            ovid_fields.check_codes(self._scope, node.codes, node.column)
        return self._part(node.operand, replace(place, codes=node.codes))

    def _term(self, term: Term, place: _Place) -> Part:
        scope, codes = self._scope, place.codes
        if place.is_limit:
            return limits.limit(scope, term)
        if not codes and not term.is_quoted and (suffix := _MISTYPED_SUFFIX.search(term.text[-40:])):
            raise scope.error(
                f"{suffix[0].strip()!r} looks like a mistyped field, such as .ti,ab.", term.column
            )
        if not term.is_quoted and (special := self._number_or_identifier(term, place)):
            return special
        if self._syntax is Syntax.PUBMED:
            return pubmed_tags.term_in(scope, term, codes[0]) if codes else pubmed_tags.untagged(scope, term)
        if place.is_near:
            return ovid_fields.term_near(scope, term, codes or ovid_fields.DEFAULT_CODES)
        if not codes and not term.is_quoted and "/" in term.text:
            raise scope.error("this is neither a heading with subheadings nor text with a field", term.column)
        return ovid_fields.term_in(scope, term, codes or ovid_fields.DEFAULT_CODES)

    def _number_or_identifier(self, term: Term, place: _Place) -> Part | None:
        scope = self._scope
        is_number = _LINE_NUMBER.fullmatch(term.text)
        if place.codes:
            is_text = self._syntax is Syntax.OVID and ovid_fields.searches_words(place.codes)
            if is_text and is_number and int(term.text) in scope.earlier:
                if not place.is_near:
                    raise scope.error(
                        f"{term.text} may be a line or a number: put a number in quotes", term.column
                    )
                scope.warn(f"{term.text} was read as a number in the text, not as line {term.text}")
            return None
        is_large = len(term.text) > _DIGITS_OF_A_PUBMED_LINE and term.text.isdecimal()
        if self._syntax is Syntax.OVID or (self._has_other_lines and not is_large):
            if is_number:
                return self._line(tree.Reference(int(term.text), term.column), place)
            if re.fullmatch(r"[\d #,.:;/-]+", term.text):
                raise scope.error(f"{term.text!r} is no line number: is an operator missing?", term.column)
        if identifier := _HEADING_ID.fullmatch(term.text):
            return headings.heading(scope, identifier[2], term.column, major=bool(identifier[1]))
        return None

    def _heading(self, node: tree.Heading, place: _Place) -> Part:
        written = Term(f"{node.name}/{','.join(node.qualifiers)}", node.column)
        is_in_text = ovid_fields.searches_words(place.codes) and not node.explode
        if place.is_limit or (node.qualifiers and is_in_text):
            # As in `(PET/CT or SPECT/CT).tw.`
            return self._term(written, place)
        return headings.heading(
            self._scope,
            node.name,
            node.column,
            explode=node.explode,
            major=node.major,
            qualifiers=node.qualifiers,
        )

    def _line(self, reference: tree.Reference, place: _Place) -> Part:
        number, own = reference.number, self._scope.statement.number
        if number not in self._scope.earlier:
            problem = (
                "itself"
                if number == own
                else f"line {number}, which {'comes later' if number > own else 'is missing'}"
            )
            raise self._scope.error(f"the line refers to {problem}", reference.column)
        if place.codes:
            raise self._scope.error("a field cannot be put on another line's result", reference.column)
        line = self._scope.earlier[number]
        return Part(line.node, f"#{number}", line=number, restricts=line.restricts)
