"""Delimited tables, as spreadsheets save them: any separator, and perhaps a title above the header."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

HEADER_WITHIN = 20

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 10_000_000


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    columns: list[str]  # what each holds, or nothing for one that is not known


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    written: str
    cells: dict[str, list[str]]  # the cells that are not empty, by what their columns hold
    problem: str = ""

    def first(self, column: str) -> str:
        return self.cells.get(column, [""])[0]


def find_header(lines: Sequence[str], meanings: Mapping[str, str]) -> Header | None:
    """The line that names the most known columns. `meanings` has the names as lower-case letters only."""
    headers = [
        Header(number, delimiter, [meanings.get(re.sub(r"[\W_]", "", cell).lower(), "") for cell in cells])
        for number, line in enumerate(lines[:HEADER_WITHIN], start=1)
        for delimiter in _DELIMITERS
        for cells in csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
    ]
    best = max(headers, key=lambda header: len(set(header.columns) - {""}), default=None)
    return best if best and any(best.columns) else None


def read_rows(lines: Iterable[str], header: Header) -> Iterator[Row]:
    """`lines` start at the top of the file, and keep their line ends."""
    csv.field_size_limit(_LONGEST_CELL)
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for line in islice(lines, header.line, None):
            taken.append(line)
            yield line

    reader = csv.reader(noting(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        line, problem = header.line + reader.line_num + 1, ""
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cells, problem = [], f"a quotation mark is out of place, or the file is cut short ({error})"
        if any(cells[len(header.columns) :]):
            problem = f"it has more cells than the header: put text with a {header.delimiter!r} in quotes"
        if problem or (re.search(r"[^\W_]", "".join(cells)) and cells[0].lower() != "total"):
            if len(cells) < len(header.columns) and not taken[-1].endswith(("\n", "\r")):
                problem = problem or "it ends before its last cell, so the file is cut short"
            by_column: dict[str, list[str]] = {}
            for column, cell in zip(header.columns, cells, strict=False):
                if column and cell:
                    by_column.setdefault(column, []).append(cell)
            yield Row(line, "".join(taken), by_column, problem)
