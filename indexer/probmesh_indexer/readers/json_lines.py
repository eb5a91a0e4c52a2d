"""Reads probmesh's JSON Lines format, one citation to a line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import msgspec

from probmesh.errors import InputError
from probmesh.index.terms import parse_key
from probmesh.references.identifiers import doi_in
from probmesh_indexer.citation import NLM_METHODS, REVIEWED, Citation, Record, Reject
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import finished

_TEXT_FIELDS = {field.name for field in fields(Citation) if field.type is str}
_LIST_FIELDS = {field.name for field in fields(Citation) if field.type == tuple[str, ...]}
_PLACEHOLDERS = ("na", "n/a", "nan", "none", "null", "-")
_HEADING_ID = re.compile(r"D\d+", re.ASCII)


def read_json_lines(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield _citation(_parsed(line))
        except ValueError as error:
            if line.strip() == "{":
                raise InputError(
                    "the JSON is spread over many lines, where one citation goes on each line"
                ) from None
            yield Reject(f"line {number}", str(error), line.strip())


def _parsed(line: str) -> dict[str, Any]:
    try:
        given = json.loads(line)
        # Half a surrogate pair is valid JSON, but cannot be sent to the engine.
        msgspec.json.encode(given)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg}, at character {error.pos + 1}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(given, dict):
        raise ValueError("not a JSON object")
    return given


def _citation(given: dict[str, Any]) -> Citation:
    # pandas writes NaN, which is unequal to itself, for a missing value.
    values = {name.strip().lower(): v for name, v in given.items() if v not in (None, "") and v == v}
    if "language" in values:
        values.setdefault("languages", values["language"])
    for name, value in values.items():
        if name in _TEXT_FIELDS and type(value) in (int, float, str):
            # Spreadsheets and pandas turn the PMID 7 into 7.0.
            values[name] = str(value).strip() if isinstance(value, str) else str(value).removesuffix(".0")
        elif name in _LIST_FIELDS and isinstance(value, str):
            values[name] = list(filter(None, map(str.strip, value.split(";"))))
    _settle_identifier(values)
    values["indexing_method"] = str(values.get("indexing_method", "")).capitalize()
    _settle_dates(values)
    citation = msgspec.convert(values, Citation, strict=False)
    _check(citation)
    return finished(citation)


def _settle_identifier(values: dict[str, Any]) -> None:
    """Citations must not come to share an identifier by accident, since they would then be merged."""
    for name in ("pmid", "id", "doi"):
        if str(values.get(name)).lower() in _PLACEHOLDERS:
            values.pop(name, None)
    if values.get("pmid") == "0" and (values.get("id") or values.get("doi")):
        del values["pmid"]
    if isinstance(doi := values.get("doi"), str):
        values["doi"] = doi_in(doi) or doi
    if not (values.get("pmid") or values.get("id") or values.get("doi")):
        raise ValueError('a citation needs a "pmid", an "id" or a "doi"')
    own = values.get("id", "")
    values["id"] = f"id:{own}" if str(own).isdecimal() else own


def _settle_dates(values: dict[str, Any]) -> None:
    for year, day in (("year", "date_published"), ("year_completed", "date_completed")):
        if year in values:
            values.setdefault(day, str(values[year]).removesuffix(".0"))
    for name in [name for name in values if name.startswith("date_") and name in _TEXT_FIELDS]:
        written, values[name] = values[name], free_form_date(str(values[name]))
        if not values[name] or re.match(r"\d\d?[-/.]\d\d?[-/.]", written):
            raise ValueError(
                f"{written!r} is not a clear date: write the year first, as in 2020 or 2020-03-14"
            )
    values.pop("year", None)


def _check(citation: Citation) -> None:
    if citation.indexing_method not in ("", *NLM_METHODS, REVIEWED):
        raise ValueError('"indexing_method" must be Manual, Curated, Automated, Reviewed or null')
    for heading in citation.mesh:
        if not _HEADING_ID.fullmatch(heading.id):
            raise ValueError(f"{heading.id!r} is not a heading's identifier, such as D002968")
        for qualifier in heading.qualifiers or ():
            if not re.fullmatch(r"Q\d+", qualifier.id, re.ASCII):
                raise ValueError(f"{qualifier.id!r} is not a subheading's identifier, such as Q000293")
    for key, probability in (citation.terms or {}).items():
        if parse_key(key) is None:
            raise ValueError(f"{key!r} is not a term key, such as D002968, *D002968 or D002968/Q000293")
        if not 0 <= probability <= 1:
            raise ValueError(f"the probability of {key} is {probability}, outside 0 to 1")
