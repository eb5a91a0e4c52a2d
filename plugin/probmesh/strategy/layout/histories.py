"""Removes what a search history shows beside the searches: columns, hit counts, times and prefixes."""

import csv
import re
from dataclasses import replace

from probmesh.errors import StrategyError
from probmesh.strategy.layout import shapes
from probmesh.strategy.statement import Statement

_COUNT = r"\d{1,3}(?:[,.]\d{3})+|\d+"
_TRAILING_COUNT = re.compile(
    rf"(?P<gap>\s+|(?=\())(?:\((?P<round>{_COUNT})\)|(?:{_COUNT}))(?: (?:results|hits))?$"
)
_AFTER_THE_COUNT = re.compile(
    r"(?<=\d)(?:\s+\d\d?:\d\d:\d\d|(?:\t|  )(?:Advanced|Basic)(?:\s+(?:Display|Results|More))*)$"
)
_SORT_ORDER = re.compile(
    r"\sSort by: (?:Most Recent|Best Match|Relevance|Publication Date|First Author|Journal)", re.I
)
_EVIDENT_PREFIX = re.compile(r"(?:Add\s+)?Search(?::\s+(?!or\b|and\b)|\s*(?=[(\"#]))")
_POSSIBLE_PREFIX = re.compile(r"(?:Add\s+)?Search\s+(?!AND\b|OR\b|NOT\b|Engine\b|\[)")
_AWAITS_A_NUMBER = re.compile(r"(?:[=:/,#-](?<![\w\")]/)|\b(?:or|and) ?/|\b(?:from|limit|last))$", re.I)
_LONE_NUMBER = re.compile(rf"#?(?P<number>{_COUNT})\.?")


def from_columns(lines: list[str]) -> list[str]:
    """Rows of a history table as `number<tab>search`, if the lines are such a table."""
    if lines and re.match(r'"?Search number"?[,;\t]', lines[0]):
        return _from_pubmed_download(lines)
    return _from_cell_per_line(lines)


def _from_pubmed_download(lines: list[str]) -> list[str]:
    rows = []
    delimiter = lines[0].replace('"', "").removeprefix("Search number")[0]
    for row in csv.DictReader(lines, delimiter=delimiter, restval=""):
        filters = f" Filters: {row['Filters']}" if row.get("Filters") else ""
        rows.append(f"#{row['Search number']}\t{row.get('Query', '')}{filters}")
    return rows


def _from_cell_per_line(lines: list[str]) -> list[str]:
    """A table copied from Word may arrive with its number, search and count each on a line of its own."""
    numbers = [match["number"] if (match := _LONE_NUMBER.fullmatch(line)) else None for line in lines]
    if next(filter(None, numbers), None) != "1" or "2" not in numbers:
        return lines
    rows, expected, prefix = [], 1, ""
    for line, number, following in zip(lines, numbers, [*numbers[1:], "end"], strict=True):
        if number is None:
            rows.append(prefix + line)
            prefix = ""
        elif following is None:
            if number != str(expected):
                raise StrategyError(f"the number {number} stands alone where line {expected} should begin")
            prefix, expected = f"{number}.\t", expected + 1
    return rows


def without_evident_count(line: str) -> tuple[str, bool]:
    """The line less a trailing number that can only be a hit count, and whether it had one."""
    line = _SORT_ORDER.sub("", _AFTER_THE_COUNT.sub("", line))
    search, count = _split_count(line)
    if count and not shapes.has_open_group(search):
        set_apart = count["round"] or len(count["gap"]) > 1
        if (
            shapes.ends_in_field(search)
            or "\t" in count["gap"]
            or (set_apart and shapes.is_combination(search))
        ):
            return search, True
    return line, False


def without_counts(statements: list[Statement], counted: set[int]) -> list[Statement]:
    """Where the evident counts show that every line has one, `covid 19 5120` loses its last number too."""
    splits = {s.number: _split_count(s.text) for s in statements if s.number not in counted}
    if not counted or not all(count for _, count in splits.values()):
        return statements
    return [replace(s, text=splits[s.number][0]) if s.number in splits else s for s in statements]


def have_search_prefixes(lines: list[str]) -> bool:
    """Whether `Search` is PubMed's prefix here. In `Search filter*.tw.` it is a word like any other."""
    searches = [line for line in lines if shapes.has_search_syntax(line)]
    prefixed = sum(bool(_POSSIBLE_PREFIX.match(line) or _EVIDENT_PREFIX.match(line)) for line in searches)
    return 2 * prefixed > len(searches) and (prefixed > 1 or "[" in searches[0])


def without_search_prefix(line: str, is_expected: bool) -> str:
    prefix = _EVIDENT_PREFIX.match(line) or (_POSSIBLE_PREFIX.match(line) if is_expected else None)
    return line[prefix.end() :] if prefix else line


def _split_count(line: str) -> tuple[str, re.Match[str] | None]:
    count = _TRAILING_COUNT.search(line, max(0, len(line) - 40))
    search = line[: count.start()].rstrip() if count else line
    if not search or shapes.ends_with_operator(search) or _AWAITS_A_NUMBER.search(search[-12:]):
        return line, None
    return search, count
