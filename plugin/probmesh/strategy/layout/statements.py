"""Gathers the lines of a pasted text into statements: joins wrapped lines and sets titles aside."""

import re
from dataclasses import dataclass, field

from probmesh.errors import StrategyError
from probmesh.strategy.layout import histories, shapes
from probmesh.strategy.layout.characters import plain_lines
from probmesh.strategy.layout.numbering import Row, is_reversed, rows_of
from probmesh.strategy.statement import Statement

MAX_CHARACTERS = 100_000
MAX_LINES = 2_000

_COMMENT = re.compile(r"#+\s*[^\d\s#]|(?i:key:\s|(?:mp|ab|ti|pt|sh|tw) ?= ?[a-z])|[-=*_~.\s]{3,}$|```")
_TITLE = re.compile(r"\b(?:medline|pubmed|ovid|appendix|database|search (?:strateg|histor|terms))|:$", re.I)
_LIMITS_IN_PROSE = re.compile(r"(?:limit(?:s|ed|ations)?|filters?|restricted)\b(?! #?\d)", re.I)
_LONE_OPERATOR = re.compile(r"and|or|not", re.I)


@dataclass(slots=True)
class _Draft:
    """A statement in the making. An operator alone on a line parts it into blocks, each a group."""

    number: int
    text: str
    earlier_blocks: str = ""

    @property
    def is_unfinished(self) -> bool:
        return not self.text or shapes.ends_with_operator(self.text) or shapes.has_open_group(self.text)

    @property
    def may_go_on(self) -> bool:
        return not shapes.ends_in_field(self.text) and not shapes.is_combination(self.text)

    def extend(self, line: str) -> None:
        if _LONE_OPERATOR.fullmatch(line) and not self.is_unfinished:
            self.earlier_blocks, self.text = f"{self.earlier_blocks}({self.text}) {line} ", ""
        else:
            self.text += line if self.text.endswith("-") or not self.text else f" {line}"

    def statement(self) -> Statement:
        text = f"{self.earlier_blocks}({self.text})" if self.earlier_blocks else self.text
        return Statement(self.number, text)


@dataclass(slots=True)
class Layout:
    statements: list[Statement] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_numbered: bool = False


def lay_out(text: str) -> Layout:
    if len(text) > MAX_CHARACTERS:
        raise StrategyError(f"the strategy has more than {MAX_CHARACTERS:,} characters")
    lines = plain_lines(text)
    if len(lines) > MAX_LINES:
        raise StrategyError(f"the strategy has more than {MAX_LINES:,} lines")
    comments = [line for line in lines if _COMMENT.match(line)]
    rows = rows_of(histories.from_columns([line for line in lines if not _COMMENT.match(line)]))
    layout = _Gatherer(rows).gather()
    layout.warnings[:0] = [f"skipped as a comment: {line}" for line in comments if re.search(r"[^\W_]", line)]
    if not layout.statements:
        raise StrategyError("the strategy is empty")
    return layout


def _is_count(line: str, last_number: int) -> bool:
    """A small number alone could be a reference."""
    count = re.fullmatch(r"(\()?([0-9][0-9,]{0,11})\)?", line)
    return bool(count and (count[1] or int(count[2].replace(",", "")) > last_number))


def _could_be_page_furniture(line: str, draft: _Draft) -> bool:
    """A page number or running header in the middle of a wrapped search."""
    has_signs = re.search(rf'[]["()]|\b{shapes.OPERATOR}\b', line, re.I) or shapes.has_search_syntax(line)
    return not shapes.is_combination(draft.text) and (line.isdecimal() or not has_signs)


class _Gatherer:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._layout = Layout(is_numbered=any(row.number is not None for row in rows))
        self._step = -1 if is_reversed(rows) else 1
        self._drafts: list[_Draft] = []
        self._counted: dict[int, histories.CountStyle] = {}
        self._has_marks = any(row.is_marked for row in rows)
        self._has_prefixes = histories.have_search_prefixes([row.rest or row.text for row in rows])
        self._has_references = any(shapes.is_combination(row.text) or "#" in row.text for row in rows)

    def gather(self) -> Layout:
        for position, row in enumerate(self._rows):
            if row.number is not None and self._begins_statement(row):
                self._begin(row.number, row.rest)
            elif self._drafts and (self._drafts[-1].is_unfinished or shapes.starts_with_operator(row.text)):
                if _could_be_page_furniture(row.text, self._drafts[-1]):
                    self._join(self._drafts[-1].number, row.text)
                else:
                    self._continue(row.text)
            elif self._layout.is_numbered:
                self._place_unnumbered(row.text, self._rows[position + 1 :])
            else:
                self._place_by_position(row.text, is_last=position + 1 == len(self._rows))
        if len(self._drafts) == 1 and re.match(r"1[ .]\w", self._rows[0].text):
            taken = "the line's number" if self._layout.is_numbered else "part of the search"
            if not self._layout.is_numbered or not self._drafts[0].text.endswith("/"):
                self._warn(1, f"the 1 at its start was taken for {taken}")
        for draft in self._drafts:
            if draft.earlier_blocks:
                self._warn(
                    draft.number, "the text on each side of an operator that stands alone was read as a group"
                )
        statements = histories.without_counts(
            [d.statement() for d in self._drafts[:: self._step]], self._counted, self._layout.warnings
        )
        self._layout.statements = [Statement(s.number, shapes.tidied(s.text)) for s in statements]
        return self._layout

    @property
    def _expected(self) -> int:
        return self._drafts[-1].number + self._step if self._drafts else 1

    def _begins_statement(self, row: Row) -> bool:
        """A wrapped line may start with a number too."""
        looks_the_part = row.number == self._expected and row.is_marked == self._has_marks
        return looks_the_part or not self._drafts or not self._drafts[-1].is_unfinished

    def _begin(self, number: int, line: str) -> None:
        if self._drafts and (number - self._expected) * self._step < 0:
            used = any(draft.number == number for draft in self._drafts)
            raise StrategyError(
                f"this line number is {'used twice' if used else 'out of order'}", number, line
            )
        self._drafts.append(_Draft(number, ""))
        search = histories.without_search_prefix(line, self._has_prefixes)
        if histories.may_have_search_prefix(line) and (search == line or len(self._rows) == 1):
            taken = "a word to search for" if search == line else "the prefix of PubMed's history"
            self._warn(number, f"the word Search was taken for {taken}")
        if label := histories.leading_label(search):
            self._warn(number, f"{label.strip()!r} was taken for a label, and is not searched for")
        self._continue(search.removeprefix(label))

    def _continue(self, line: str) -> None:
        draft = self._drafts[-1]
        if broken := re.search(r"[a-z]{2,30}-$", draft.text[-40:]):
            self._warn(
                draft.number,
                f"the hyphen of {broken[0]!r} was kept: remove it if it splits a word",
            )
        draft.extend(line)
        draft.text, count_style = histories.without_evident_count(draft.text)
        if count_style:
            self._counted[draft.number] = count_style

    def _place_unnumbered(self, line: str, later: list[Row]) -> None:
        """In a numbered strategy, this is a title, part of a wrapped line, or a line that lost its number."""
        following = next((row.number for row in later if row.number is not None), None)
        has_room = following is None or (following - self._expected) * self._step > 0
        last = self._drafts[-1] if self._drafts else None
        is_search = shapes.has_search_syntax(line)
        if _LIMITS_IN_PROSE.match(line) and not is_search:
            raise StrategyError("limits in prose cannot be run: write them as a search line", None, line)
        if last is None and (not is_search or not has_room or self._step < 0):
            self._skip(line)
        elif last and _is_count(line, last.number) and last.number not in self._counted:
            self._counted[last.number] = "in parentheses" if line[0] == "(" else "bare"
        elif last and line.startswith(("[", ".")):
            self._continue(line)
        elif last and self._may_continue(last, line) and not (has_room and following):
            self._join(last.number, line)
        elif has_room and (is_search or following is not None):
            self._warn(self._expected, "this line has no number, and was numbered by its position")
            self._begin(self._expected, line)
        elif is_search or following is None:
            problem = f"the text after line {self._expected - self._step} has no number and continues no line"
            raise StrategyError(f"{problem}: number or remove it", None, line)
        else:
            self._skip(line)

    def _place_by_position(self, line: str, is_last: bool) -> None:
        last = self._drafts[-1] if self._drafts else None
        is_prose = not shapes.has_search_syntax(line)
        if last is None and not is_last and is_prose and _TITLE.search(line):
            self._skip(line)
        elif last and line.startswith("["):
            self._continue(line)
        elif last and is_prose and is_last and (self._has_references or shapes.ends_in_field(last.text)):
            raise StrategyError(
                "the last line is no search, or leaves out all the others", self._expected, line
            )
        elif last and last.may_go_on and not self._has_references and shapes.has_search_syntax(last.text):
            self._join(last.number, line)
        else:
            self._begin(self._expected, line)

    def _may_continue(self, last: _Draft, line: str) -> bool:
        return last.may_go_on and last.number not in self._counted and not shapes.is_combination(line)

    def _join(self, number: int, line: str) -> None:
        self._warn(number, f"the next line of text was read as its continuation: {line[:60]}")
        self._continue(line)

    def _skip(self, line: str) -> None:
        self._layout.warnings.append(f"skipped as a title: {line}")

    def _warn(self, number: int, message: str) -> None:
        self._layout.warnings.append(Statement(number, "").remark(message))
