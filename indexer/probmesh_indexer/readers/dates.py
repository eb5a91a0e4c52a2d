"""Dates as NLM and people write them, turned into ISO 8601."""

import re
from datetime import date

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# PubMed files the seasons under these months.
_SEASONS = {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)} | _SEASONS
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)", re.ASCII)
_NAMED_MONTH = re.compile(rf"\b(?:(\d\d?)[ -])?({'|'.join(_MONTHS)})[a-z]*\.?(?: (\d\d?)\b)?", re.ASCII)
_NUMERIC = re.compile(r"([12]\d{3})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?:[T ][\d:.+Z-]+|/\D*)?", re.ASCII)
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)", re.ASCII)


def iso_date(year: str, month: str = "", day: str = "") -> str:
    """As much of the date as is real: an impossible day or month is left off."""
    if not _YEAR.fullmatch(year):
        return ""
    number = int(month) if month.isdecimal() else _MONTHS.get(month[:3].lower(), 0)
    if not 1 <= number <= 12:
        return year
    try:
        return date(int(year), number, int(day)).isoformat()
    except (ValueError, OverflowError):
        return f"{year}-{number:02}"


def free_form_date(text: str) -> str:
    """The start of a date such as `2020/3/14`, `Spring 2011` or `1998 Dec-1999 Jan`. Empty with no year."""
    if numeric := _NUMERIC.fullmatch(text) or _COMPACT.fullmatch(text):
        return iso_date(*numeric.groups(""))
    year, named = _YEAR.search(text), _NAMED_MONTH.search(text.lower())
    day_before, month, day_after = named.groups("") if named else ("", "", "")
    return iso_date(year[0], month, day_after or day_before) if year else ""
