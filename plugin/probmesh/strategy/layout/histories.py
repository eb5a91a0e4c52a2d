"""Removes what a search history shows beside the searches: columns, hit counts, times and prefixes."""

import csv
import re
from dataclasses import replace
from typing import Literal

from probmesh.errors import StrategyError
from probmesh.strategy.layout import shapes
from probmesh.strategy.statement import Statement

CountStyle = Literal["bare", "in parentheses"]

_COUNT = r"\d{1,3}(?:[,.]\d{3})+|\d+"
_TRAILING_COUNT = re.compile(
    rf"(?P<gap>\s+|(?=\())(?P<round>\()?(?P<label>(?:n ?)?= ?|(?:results|hits):? )?"
    rf"(?P<count>{_COUNT}|(?(round)\d{{1,3}}(?: \d{{3}})+|(?<=[]/.):\t] )\d{{1,3}}(?: \d{{3}})+))"
    r"(?P<unit> (?:results|hits|records))?(?(round)\))$",
    re.I,
)
_AFTER_THE_COUNT = re.compile(
    r"(?<=\d)(?:\s+\d\d?:\d\d:\d\d|(?:\t|  )(?:Advanced|Basic)(?:\s+(?:Display|Results|More))*)$"
)
_SORT_ORDER = re.compile(r"\s(?:Sort by|Schema): \w+(?: (?:Recent|Match|Date|Author|Added))?", re.I)
_EVIDENT_PREFIX = re.compile(r"(?:Add\s+)?Search(?::\s+(?!or\b|and\b)|\s*(?=[(\"#]))")
_POSSIBLE_PREFIX = re.compile(r"(?:Add\s+)?(?:Search|SEARCH|search)\s+(?!(?i:and|or|not|adj\d*|engine)\b|\[)")
_OVID_SUFFIX = re.compile(r"\.[a-z]{2}[.,]")
_LABEL = re.compile(
    r"(?!(?:AND|OR|NOT)\b)[A-Z][A-Za-z ]{1,30}(?: \d)?(?::\s|\t)\s*(?!(?i:and|or|not)\b)(?=[^\d[].*\[)"
)
# A number this large that follows a reference is no line's.
_EVIDENTLY_A_COUNT = 4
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


def without_evident_count(line: str) -> tuple[str, CountStyle | None]:
    """The line less a trailing number that can only be a hit count, and how that was written."""
    line = _SORT_ORDER.sub("", _AFTER_THE_COUNT.sub("", line))
    search, count = _split_count(line)
    if count and not shapes.has_open_group(search):
        set_apart = count["round"] or len(count["gap"]) > 1 or len(count["count"]) >= _EVIDENTLY_A_COUNT
        if (
            shapes.ends_in_field(search)
            or "\t" in count["gap"]
            or (count["round"] and (count["label"] or count["unit"] or search.endswith(("*", "$"))))
            or (set_apart and shapes.is_combination(search) and not search.endswith(" to"))
        ):
            return search, _style(count)
    return line, None


def without_counts(
    statements: list[Statement], counted: dict[int, CountStyle], warnings: list[str]
) -> list[Statement]:
    """Where the evident counts show that every line has one, `covid 19 5120` loses its last number too."""
    styles = set(counted.values())
    splits = {s.number: _split_count(s.text) for s in statements if s.number not in counted}
    doubtful = {n: search for n, (search, count) in splits.items() if count and _style(count) in styles}
    if len(doubtful) == len(splits):
        return [replace(s, text=doubtful.get(s.number, s.text)) for s in statements]
    message = "the number at its end was searched for, although other lines end in hit counts"
    warnings += [
        s.remark(message) for s in statements if s.number in doubtful and not shapes.is_combination(s.text)
    ]
    return statements


def have_search_prefixes(lines: list[str]) -> bool:
    """Whether `Search` is PubMed's prefix here. In `Search filter*.tw.` it is a word like any other."""
    prefixed = sum(bool(_EVIDENT_PREFIX.match(line)) or may_have_search_prefix(line) for line in lines)
    return prefixed > 1 or (prefixed == len(lines) == 1 and lines[0][0].isupper())


def may_have_search_prefix(line: str) -> bool:
    return bool(_POSSIBLE_PREFIX.match(line)) and not _OVID_SUFFIX.search(line)


def without_search_prefix(line: str, is_expected: bool) -> str:
    prefix = _EVIDENT_PREFIX.match(line) or (_POSSIBLE_PREFIX.match(line) if is_expected else None)
    return line[prefix.end() :] if prefix else line


def leading_label(line: str) -> str:
    """The `Population:` that a table may put before a PubMed search."""
    return label[0] if (label := _LABEL.match(line)) else ""


def _style(count: re.Match[str]) -> CountStyle:
    return "in parentheses" if count["round"] else "bare"


def _split_count(line: str) -> tuple[str, re.Match[str] | None]:
    count = _TRAILING_COUNT.search(line, max(0, len(line) - 40))
    search = line[: count.start()].rstrip() if count else line
    if not search or shapes.ends_with_operator(search) or _AWAITS_A_NUMBER.search(search[-12:]):
        return line, None
    return search, count
