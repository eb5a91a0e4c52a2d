"""The field `mesh`, whose values are headings or strategies, and the formulas that Discover makes of them."""

import json
import re
from collections.abc import Callable
from typing import Any

from probmesh.dsl.clauses import Query, exists
from probmesh.errors import InputError
from probmesh.index import fields
from probmesh.index.profile import Profile
from probmesh.iteration import listed
from probmesh.logic.nodes import Clause, Node
from probmesh.logic.simplify import conjunction, disjunction, negation
from probmesh.strategy.layout.statements import MAX_CHARACTERS, lay_out
from probmesh.strategy.parsing.dialects import detect_syntax
from probmesh.vocabulary import Vocabulary

OCCURRENCES = ("must", "filter", "should", "must_not")
_DEFAULTS = {"boost": 1, "adjust_pure_negative": True}
_BY_VALUE = ("term", "terms", "match", "match_phrase", "wildcard", "prefix")
_BY_STRING = ("query_string", "simple_query_string", "multi_match")
_UNANSWERABLE = (
    "regexp",
    "fuzzy",
    "range",
    "intervals",
    "match_phrase_prefix",
    "match_bool_prefix",
    "terms_set",
)
# PubMed's strategies need no tag.
_UNTAGGED = re.compile(r" (?:AND|OR|NOT) |\) (?:and|or|not) \(")
_HEADING = re.compile(r"(exp +)?(\*?)(.*)", re.I | re.S)


def mentions(query: Any, field: str) -> bool:
    """Whether this is a query on the field, or a `bool` that holds one."""
    if not isinstance(query, dict) or len(query) != 1:
        return False
    [(kind, body)] = query.items()
    if not isinstance(body, dict):
        return False
    if kind == "bool":
        return any(mentions(clause, field) for name in OCCURRENCES for clause in listed(body.get(name)))
    if kind in _BY_STRING:
        is_named = field in (*listed(body.get("fields")), body.get("default_field"))
        return is_named or (kind == "query_string" and is_in_lucene(str(body.get("query")), field))
    return (
        body.get("field") == field
        if kind == "exists"
        else kind in (*_BY_VALUE, *_UNANSWERABLE) and field in body
    )


def is_in_lucene(text: str, field: str) -> bool:
    return bool(re.search(rf"(?<![\w.\\]){field} *:", re.sub(r'"(?:[^"\\]|\\.)*+"?', "", text)))


def lucene_refusal(field: str) -> InputError:
    return InputError(
        f"the field {field} cannot be used in Lucene's syntax: switch to KQL, or use a mesh query"
    )


def split(body: dict[str, Any]) -> tuple[dict[str, list[Query]], dict[str, Any]]:
    """The part of a `bool` that is plain Boolean logic, and the rest of it."""
    rest = {key: value for key, value in body.items() if key not in _DEFAULTS or value != _DEFAULTS[key]}
    logic = {name: listed(rest.pop(name, None)) for name in OCCURRENCES}
    needed = rest.pop("minimum_should_match", 0 if logic["must"] or logic["filter"] else 1)
    if logic["should"] and needed not in (1, "1"):
        rest |= {"should": logic["should"], "minimum_should_match": needed}
        logic["should"] = []
    return logic, rest


class Formulas:
    """`read` understands a value of the field, and `rewrite` any other query."""

    def __init__(
        self, field: str, profile: Profile, read: Callable[[str], Node], rewrite: Callable[[Any], Any]
    ) -> None:
        self._field, self._profile, self._read, self._rewrite = field, profile, read, rewrite

    def of(self, query: Any) -> Node:
        if not mentions(query, self._field):
            return Clause(json.dumps(self._rewrite(query)))
        [(kind, body)] = query.items()
        if kind == "exists":
            return Clause(json.dumps(exists(self._profile.field(fields.ORIGIN))))
        if kind != "bool":
            return disjunction(map(self._read, self._values(kind, body)))
        # A boost or an optional clause only changes a score, and inside a formula there is none to change.
        parts, rest = split(body)
        if rest.get("minimum_should_match", 0) not in (0, "0"):
            raise InputError(f"around the field {self._field}, minimum_should_match can only be 1")
        logic = {name: list(map(self.of, clauses)) for name, clauses in parts.items()}
        any_of = [disjunction(logic["should"])] if logic["should"] else []
        return conjunction([*logic["must"], *logic["filter"], *any_of, *map(negation, logic["must_not"])])

    def _values(self, kind: str, body: dict[str, Any]) -> list[str]:
        if kind in _UNANSWERABLE:
            raise InputError(f"the field {self._field} takes a heading or a strategy, and no {kind} query")
        if kind in _BY_STRING:
            value = str(body.get("query"))
            is_alone = (body.get("fields") or [body.get("default_field")]) == [self._field]
            # KQL sends `mesh:Seps*` like this, for a field that its data view lacks.
            if not is_alone or (kind != "multi_match" and not re.fullmatch(r"(?:[\w ,']|\\.)+\*", value)):
                raise lucene_refusal(self._field)
            return [re.sub(r"\\(.)", r"\1", value)]
        given = body[self._field]
        values = listed(given.get("value", given.get("query")) if isinstance(given, dict) else given)
        if not all(isinstance(value, str) for value in values) or not (values or given == []):
            raise InputError(f"the field {self._field} takes a heading or a strategy as text")
        if kind == "wildcard" and any(re.search(r"\?|\*.", value) for value in values):
            raise InputError("a heading takes a wildcard only at its end; put a strategy in quotes")
        return [value + "*" * (kind == "prefix") for value in values]


def as_strategy(value: str, vocabulary: Vocabulary) -> str:
    """A bare name is that heading alone, as in Ovid. As PubMed's free text, a mistyped one would pass."""
    if len(value) > MAX_CHARACTERS:
        return value
    if "\n" not in value and value.lstrip().startswith("1. "):
        return _on_lines(value)
    parts = _HEADING.fullmatch(value.strip())
    assert parts
    explode, star, name = parts.groups("")
    if exact := [found for found in vocabulary.find(name) if vocabulary.name(found).lower() == name.lower()]:
        return f"{explode}{star}{exact[0]}/"
    has_syntax = re.search(r'["/\n[]', name) or (_UNTAGGED.search(name) and not vocabulary.find(name))
    if has_syntax or not name or detect_syntax(lay_out(name).statements)[1]:
        return value
    return f'{explode}{star}"{name}"/'


def _on_lines(text: str) -> str:
    """A search bar may turn the line breaks of a pasted strategy into spaces."""
    lines: list[str] = []
    while len(parts := text.split(f" {len(lines) + 2}. ", 1)) == 2:
        lines.append(parts[0])
        text = f"{len(lines) + 1}. {parts[1]}"
    return "\n".join([*lines, text])
