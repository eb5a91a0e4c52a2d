"""Tells line numbers from numbers that belong to the search."""

import re
from dataclasses import dataclass
from itertools import pairwise

from probmesh.strategy.layout import shapes

_NUMBER = re.compile(
    r"(?P<hash>#\s?|[(\[](?=\d+[)\]]\s))?(?P<number>\d{1,4})"
    r"(?:(?P<mark>\s?[.:)\]]\s+| - |\s*\t)|\.(?![a-z]{2}(?:[,.]|$))|\s+|(?=[#(]))\s*(?=\S)",
    re.I | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class Row:
    """A line of the text. If it starts with what could be its number, `rest` is what follows that."""

    text: str
    number: int | None = None
    rest: str = ""
    is_marked: bool = False


def rows_of(lines: list[str]) -> list[Row]:
    """The lines as rows, which have numbers only if the strategy as a whole is numbered."""
    rows = list(map(_row, lines))
    return rows if _are_numbered(rows) else [Row(row.text) for row in rows]


def is_reversed(rows: list[Row]) -> bool:
    """PubMed's history lists the last search first."""
    steps = [
        later - earlier for earlier, later in pairwise(row.number for row in rows if row.number is not None)
    ]
    return sum(step < 0 for step in steps) > sum(step > 0 for step in steps)


def _row(line: str) -> Row:
    match = _NUMBER.match(line)
    # In `4 and 5` the 4 is a reference.
    if not match or (
        shapes.starts_with_operator(line[match.end() :]) and (line[0] == "(" or not match["mark"])
    ):
        return Row(line)
    return Row(line, int(match["number"]), line[match.end() :], bool(match["hash"] or match["mark"]))


def _are_numbered(rows: list[Row]) -> bool:
    numbered = [row for row in rows if row.number is not None]
    searches = [row for row in rows if row.number is not None or shapes.has_search_syntax(row.text)]
    if not numbered:
        return False
    if searches[0].is_marked:
        return True
    in_sequence = sum(abs((b.number or 0) - (a.number or 0)) == 1 for a, b in pairwise(numbered))
    if searches[0].number == 1:
        # Alone, `1 year.tw.` is more likely a phrase than line 1.
        first = searches[0]
        reads_on = re.match(r"1[ .](?!exp )[a-z\d]", first.text) and not first.rest.endswith("/")
        return in_sequence > 0 or not reads_on
    return in_sequence > 0 and 2 * len(numbered) > len(searches)
