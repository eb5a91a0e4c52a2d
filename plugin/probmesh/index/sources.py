"""Reads from a document's source."""

from collections.abc import Iterator, Mapping
from typing import Any

from probmesh.index import fields
from probmesh.index.profile import Profile


def applied(part: Mapping[str, Any]) -> dict[str, str]:
    """The verdicts that a document reflects."""
    return dict(part.get(fields.REVIEW, {}).get("answers", {}))


def own_values(profile: Profile, source: dict[str, Any], role: str) -> list[str]:
    """The values of the fields that stand for a standard one."""
    return [value for own in profile.own_fields if own.role == role for value in _values(source, own.name)]


def _values(value: object, path: str) -> Iterator[str]:
    """The engine takes `{"a": {"b": 1}}` and `{"a.b": 1}` alike, with lists at any level."""
    if isinstance(value, list):
        for item in value:
            yield from _values(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if f"{path}.".startswith(f"{key}."):
                yield from _values(inner, path[len(key) + 1 :])
    elif not path and value is not None:
        yield str(value)
