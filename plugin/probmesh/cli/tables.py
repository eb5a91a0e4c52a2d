"""Hits, histories and explanations as tables for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

from probmesh.search import wording
from probmesh.search.exports import one_line
from probmesh.search.results import Explanation, Hit, LineCounts, Verdict

_NARROWEST_TEXT = 30
_PMID_WIDTH = 8


def hit_rows(hits: Iterable[Hit]) -> Iterator[str]:
    for rank, hit in enumerate(hits, start=1):
        if rank == 1:
            width = max(_PMID_WIDTH, len(hit.id))
            yield f"{'Rank':>5}  Probability  Binary  {'PMID':<{width}}  Year  Title"
        start = f"{rank:>5}  {_verdict(hit)}{hit.id:<{width}}  {hit.year or '':<4}  "
        title = one_line("[RETRACTED] " * hit.retracted + (hit.title or hit.original_title))
        room = _room(len(start))
        yield start + (title if len(title) <= room else title[: room - 3] + "...")


def history_rows(lines: Iterable[LineCounts]) -> Iterator[str]:
    yield wording.HISTORY_HEADER
    for line in lines:
        start = wording.history_columns(line)
        yield from _wrapped(start, line.text)
        if _says_more(line.reading, line.text):
            yield from _wrapped(" " * len(start) + "  read as ", line.reading)


def explanation_rows(explanation: Explanation) -> Iterator[str]:
    yield one_line(f"{explanation.id}, {wording.ORIGINS[explanation.origin]}: {explanation.title}")
    yield f"\n{'Line':>4}  Probability  Binary  Search"
    for line in explanation.lines:
        yield from _wrapped(f"{line.number:>4}  {_verdict(line.verdict)}", line.text)
        for term in line.terms:
            yield from _wrapped(f"{'':>4}  {_verdict(term)}  has ", term.reading)
    result = explanation.lines[-1].verdict
    if explanation.loss:
        yield f"\nMissed. It is lost at line {explanation.loss.line}: {explanation.loss.reason}."
    else:
        binary = "finds it too" if result.binary else "misses it"
        yield f"\nFound, with probability {_probability(result.probability)}. Binary search {binary}."


def _says_more(reading: str, text: str) -> bool:
    return reading.replace("#", "").lower() != text.replace("#", "").lower()


def _verdict(verdict: Verdict | Hit) -> str:
    return f"{_probability(verdict.probability):>11}  {_yes(verdict.binary):<6}  "


def _probability(value: float) -> str:
    """Rounding must not make a hit look impossible or certain."""
    return f"{value:.0e}" if 0 < value < 0.0005 else f"{min(value, 0.999) if value < 1 else 1:.3f}"


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _room(taken: int) -> int:
    """Output that goes to a file or a pipe is neither cut nor wrapped."""
    return (
        max(_NARROWEST_TEXT, shutil.get_terminal_size().columns - taken)
        if sys.stdout.isatty()
        else sys.maxsize
    )


def _wrapped(start: str, text: str) -> Iterator[str]:
    for position, row in enumerate(textwrap.wrap(one_line(text), _room(len(start)), break_on_hyphens=False)):
        yield (" " * len(start) if position else start) + row
