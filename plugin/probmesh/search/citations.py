"""A hit's document as the fields of a Hit, from the standard index or a user's own."""

from typing import Any

from probmesh.index import fields
from probmesh.index.fields import Words
from probmesh.index.profile import Profile
from probmesh.index.sources import own_values
from probmesh.search.results import HIT_FIELDS


def text_fields(profile: Profile) -> list[str]:
    return [own.name for own in profile.own_fields] or [Words.TITLE, Words.ORIGINAL_TITLE, Words.ABSTRACT]


def hit_fields(profile: Profile) -> list[str]:
    if not profile.is_enriched:
        return [*HIT_FIELDS, fields.ORIGIN]
    return [*text_fields(profile), *map(profile.field, (fields.ORIGIN, Words.HEADINGS))]


def citation_of(hit: dict[str, Any], profile: Profile) -> dict[str, Any]:
    source = hit.get("_source", {})
    ours = profile.part_of(source)
    citation = ours | {fields.ID: hit["_id"], "origin": ours.get(fields.ORIGIN, "")}
    if profile.is_enriched:
        citation |= {
            str(role): " ".join(own_values(profile, source, role)) for role in (Words.TITLE, Words.ABSTRACT)
        }
        citation[Words.KEYWORDS.value] = own_values(profile, source, Words.KEYWORDS)
    return citation
