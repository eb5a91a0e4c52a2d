"""Offers the virtual field to Kibana: in its list of fields, and with completion of headings."""

import re
from typing import Any

import msgspec

from probmesh.gateway.rewriter import Rewriter
from probmesh.gateway.targets import FIELD_NAMES
from probmesh.index.fields import ORIGIN

_MOST_SUGGESTIONS = 1000
_KEYWORD = {"type": "keyword", "metadata_field": False, "searchable": True, "aggregatable": True}
_BEFORE_THE_NAME = re.compile(r"^(?:exp +)?\*?", re.I)


class _TermsEnum(msgspec.Struct):
    field: str
    string: str = ""
    size: int = 10


def suggestions(content: bytes, indices: str, rewriter: Rewriter) -> dict[str, Any] | None:
    """The answer to `_terms_enum`, if that is about the virtual field."""
    try:
        asked = msgspec.json.decode(content, type=_TermsEnum)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    if asked.field not in FIELD_NAMES or (target := rewriter.target(indices)).field != asked.field:
        return None
    name, size = _BEFORE_THE_NAME.sub("", asked.string), min(max(asked.size, 0), _MOST_SUGGESTIONS)
    terms = [asked.string.removesuffix(name) + own for own in target.first.vocabulary.completions(name, size)]
    return {
        "_shards": {"total": 1, "successful": 1, "failed": 0},
        "terms": terms,
        "complete": len(terms) < size,
    }


def with_virtual_field(answer: bytes, is_named: bool, indices: str, rewriter: Rewriter) -> bytes:
    """`_field_caps` lists it beside a MeSH index's own fields, and when it is asked for by name."""
    capabilities = msgspec.json.decode(answer)
    listed = capabilities.setdefault("fields", {})
    may_have_it = is_named or any(name.endswith(ORIGIN) for name in listed)
    if not (field := may_have_it and rewriter.target(indices).field):
        return answer
    listed[field] = {"keyword": _KEYWORD}
    return msgspec.json.encode(capabilities)
