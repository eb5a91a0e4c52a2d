"""Hits, histories and explanations as tables for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from probmesh.search import wording
from probmesh.search.exports import one_line
from probmesh.search.results import Explanation, Hit, LineCounts, Verdict, WeakTerm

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


def history_rows(lines: Iterable[LineCounts], weak: Sequence[WeakTerm]) -> Iterator[str]:
    yield wording.HISTORY_HEADER
    for line in lines:
        start = wording.history_columns(line)
        yield from _wrapped(start, line.text)
        if wording.says_more(line):
            yield from _wrapped(" " * len(start) + "  read as ", line.reading)
        for term in (term for term in weak if term.line == line.number):
            yield from _wrapped(
                " " * len(start) + "  weak: ", f"{term.term} is {wording.weakness(term.quality)}"
            )


def explanation_rows(explanation: Explanation) -> Iterator[str]:
    yield one_line(f"{explanation.id}, {wording.ORIGINS[explanation.origin]}: {explanation.title}")
    yield f"\n{'Line':>4}  Probability  Binary  Search"
    for line in explanation.lines:
        yield from _wrapped(f"{line.number:>4}  {_verdict(line.verdict)}", line.text)
        for term in line.terms:
            yield from _wrapped(f"{'':>4}  {_verdict(term)}  has ", term.reading)
    yield f"\n{wording.outcome(explanation)}"


def _verdict(verdict: Verdict | Hit) -> str:
    return f"{wording.probability(verdict.probability):>11}  {_yes(verdict.binary):<6}  "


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
