"""Dates and ranges of dates, as Ovid and PubMed write them."""

import calendar
import re
from datetime import date, timedelta

from probmesh.index.fields import Dates
from probmesh.logic.nodes import Period
from probmesh.logic.simplify import disjunction
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part
from probmesh.strategy.tree import Term

_WORDING = {
    Dates.PUBLISHED: "published",
    Dates.ELECTRONIC: "published online",
    Dates.ENTERED: "given PubMed's entry date",
    Dates.CREATED: "added to PubMed",
    Dates.COMPLETED: "completed by NLM",
    Dates.INDEXED: "given MeSH terms",
    Dates.REVISED: "last revised by NLM",
}
_RECENT = re.compile(r"last ([0-9]{1,3} )?(day|month|year)s?", re.I)
_DAYS = {"day": 1, "month": 31, "year": 366}
_SEPARATED = re.compile(r"([0-9]{4})(?:[/-]([0-9]{1,2})(?:[/-]([0-9]{1,2}))?)?")
_DIGITS = re.compile(r"[0-9]{4}|[0-9]{6}|[0-9]{8}|[0-9]{2,8}[*$]")
_OPEN_ENDS = ("current", "present", "")

Span = tuple[date, date]


def period(scope: Scope, fields: tuple[Dates, ...], term: Term, separator: str) -> Part:
    """A date, or two with a separator between them. The first field is the one a citation may lack."""
    try:
        first, last = _span(term.text.strip().lower(), separator)
    except ValueError:
        examples = (
            "2020, 2020/03/14 or 2010:2020" if separator == ":" else "2020, 20200314, 202003* or 2010-2020"
        )
        raise scope.error(
            f"{term.text!r} is not a date or a range of dates like {examples}", term.column
        ) from None
    if first > last:
        raise scope.error(f"the range {term.text!r} ends before it starts", term.column)
    until = "on" if last == date.max else f"to {last}"
    reading = f"{' or '.join(_WORDING[field] for field in fields)} from {first} {until}"
    node = disjunction(Period(field, first, last) for field in fields)
    return Part(node, reading, frozenset(fields[:1]), restricts=frozenset(fields[:1]))


def is_recent(text: str) -> bool:
    """Whether this is a period such as `last 5 years`."""
    return bool(_RECENT.fullmatch(text))


def _span(text: str, separator: str) -> Span:
    if recent := _RECENT.fullmatch(text):
        return date.today() - timedelta(int(recent[1] or 1) * _DAYS[recent[2]]), date.max
    start, found, end = (part.strip() for part in text.partition(separator))
    if not found:
        return _single(start)
    return _single(start)[0] if start else date.min, date.max if end in _OPEN_ENDS else _single(end)[1]


def _single(text: str) -> Span:
    """The first and last day of a year, a month, a day, or of all dates that start with some digits."""
    if parts := _SEPARATED.fullmatch(text):
        text = parts[1] + "".join(part.zfill(2) for part in parts.groups()[1:] if part)
    if not _DIGITS.fullmatch(text):
        raise ValueError(text)
    digits = text.rstrip("*$")
    low, high = digits.ljust(8, "0"), digits.ljust(8, "9")
    if int(low[6:]) > 31:
        raise ValueError(text)
    first = _nearest_day(int(low[:4]) or 1, int(low[4:6]) or 1, int(low[6:]) or 1)
    return first, _nearest_day(int(high[:4]) or 1, min(int(high[4:6]), 12), int(high[6:]))


def _nearest_day(year: int, month: int, day: int) -> date:
    """Searchers end a range on 31 February to be safe."""
    return date(year, month, min(day, calendar.monthrange(year, month)[1]))
