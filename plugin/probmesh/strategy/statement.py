"""One numbered line of a strategy, and remarks about it."""

from dataclasses import dataclass
from enum import StrEnum

from probmesh.errors import StrategyError


class Syntax(StrEnum):
    OVID = "ovid"
    PUBMED = "pubmed"

    @property
    def label(self) -> str:
        return "Ovid" if self is Syntax.OVID else "PubMed"


@dataclass(frozen=True, slots=True)
class Statement:
    """`number` is the one that other lines use for it, and `text` has no number, hit count or line break."""

    number: int
    text: str

    def error(self, problem: str, column: int = 0, suggestions: tuple[str, ...] = ()) -> StrategyError:
        return StrategyError(problem, self.number, self.text, column, suggestions)

    def remark(self, message: str) -> str:
        return f"line {self.number}: {message}"


def list_lines(numbers: list[int]) -> str:
    """`line 3`, or `lines 1-4, 7`."""
    known = set(numbers)
    starts, ends = ([n for n in sorted(known) if n + step not in known] for step in (-1, 1))
    runs = (f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True))
    return f"line{'s' * (len(known) > 1)} {', '.join(runs)}"
