"""The settings and mapping of a new index."""

from typing import Any

from probmesh.index import fields
from probmesh.index.fields import Dates, Values, Words
from probmesh.index.profile import Profile
from probmesh.words import ENGINE_SEPARATOR, FOLDINGS

# Searches go through an alias with this filter, which hides the tombstones of deleted citations.
LIVE_CITATIONS = {"bool": {"must_not": [{"term": {fields.DELETED: True}}]}}

_LONGEST_TOKEN = 1000
_KEYWORD = {"type": "keyword", "ignore_above": _LONGEST_TOKEN}
_WHOLE = {"type": "text", "analyzer": "whole", "index_options": "docs", "norms": False}
_STORED_ONLY = {"type": "object", "enabled": False}
_KEYWORDS = (
    *("pmid", "pmcid", "journal_id", "journal_abbreviation", "issns", "volume", "issue", "pages"),
    *("country", "publisher", "languages", "status", "subsets", "indexing_method", "registry_numbers"),
    *("accession_numbers", "grants", "supplementary_concepts", "investigators", "nlm_file"),
    *(fields.ID, fields.ORIGIN, fields.MODEL, fields.LAST_DELETION),
)
_FACETS = (Words.HEADINGS, Words.PUBLICATION_TYPES, Words.JOURNAL, Words.KEYWORDS, Words.AUTHORS)
# Parts of a citation that are searched as part of another field.
_SEARCHED_AS = {
    "other_abstracts": Words.ABSTRACT,
    "supplementary_concepts": Words.SUBSTANCES,
    "investigators": Words.AUTHORS,
    **dict.fromkeys(("journal_abbreviation", "journal_id", "issns"), Words.JOURNAL),
    **dict.fromkeys(("pmid", "doi", "accession_numbers", "registry_numbers", "grants"), Words.IDENTIFIERS),
}


def settings() -> dict[str, Any]:
    def escaped(text: str) -> str:
        return "".join(f"\\u{ord(character):04x}" for character in text)

    folding = [f"{escaped(character)}=>{plain}" for character, plain in FOLDINGS.items()]
    words = {"char_filter": ["fold"], "tokenizer": "words", "filter": ["lowercase", "bounded"]}
    return {
        "auto_expand_replicas": "0-1",
        "analysis": {
            "char_filter": {
                "fold": {"type": "mapping", "mappings": folding},
                "spaces": {"type": "pattern_replace", "pattern": ENGINE_SEPARATOR, "replacement": " "},
                "one_space": {"type": "pattern_replace", "pattern": "  +", "replacement": " "},
            },
            "tokenizer": {"words": {"type": "pattern", "pattern": ENGINE_SEPARATOR}},
            "filter": {
                "prefixes": {"type": "edge_ngram", "min_gram": 1, "max_gram": fields.LONGEST_PREFIX},
                # Lucene refuses a whole document for one enormous token, such as a DNA sequence.
                "bounded": {"type": "truncate", "length": _LONGEST_TOKEN},
            },
            "analyzer": {
                "words": words,
                "prefixes": words | {"filter": ["lowercase", "prefixes"]},
                "whole": {
                    "char_filter": ["fold", "spaces", "one_space"],
                    "tokenizer": "keyword",
                    "filter": ["lowercase", "trim", "bounded"],
                },
            },
        },
    }


def mappings(profile: Profile) -> dict[str, Any]:
    properties: dict[str, dict[str, Any]] = {
        **{name: _words_field(name) for name in Words},
        **{name: dict(_KEYWORD) for name in _KEYWORDS},
        **{name: {"type": "date", "format": "strict_date_optional_time"} for name in Dates},
        **{
            name: {"type": "boolean"}
            for name in ("retracted", fields.DELETED, fields.BY_PERSON, fields.HEADINGS_IGNORED)
        },
        **{name: {"type": "integer"} for name in ("year", "version")},
        **dict.fromkeys((fields.SUPPLIED_HEADINGS, fields.PREDICTIONS, "terms", "comments"), _STORED_ONLY),
        **dict.fromkeys((fields.OTHER_VERSIONS, fields.REVIEW), _STORED_ONLY),
        fields.DOI: _KEYWORD | {"normalizer": "lowercase"},
        "other_abstracts": {"type": "text", "index": False},
        profile.odds_field: {"type": "rank_features"},
        profile.binary_field: {"type": "keyword"},
    }
    for path in Values:
        name, _, subfield = path.partition(".")
        if subfield:
            properties[name].setdefault("fields", {})[subfield] = _WHOLE
        else:
            properties.setdefault(name, _WHOLE)
    for name in _FACETS:
        properties[name].setdefault("fields", {})[fields.FACET] = _KEYWORD
    for name, target in _SEARCHED_AS.items():
        # A copy is not copied again, so the source names every destination.
        properties[name]["copy_to"] = [target, *_combined_into(target)]
    return {"dynamic": "strict", "_meta": profile.to_meta(), "properties": properties}


def enrichment() -> dict[str, Any]:
    """The one field that a user's own index gains. An analyzer cannot be added to an open index."""
    text = {"type": "text", "position_increment_gap": fields.VALUE_GAP, "norms": False}
    names = text | {"analyzer": "pattern"}
    properties: dict[str, Any] = {
        **dict.fromkeys((fields.ID, fields.ORIGIN, fields.MODEL, fields.BINARY), _KEYWORD),
        **dict.fromkeys(
            (Words.HEADINGS.value, Words.SUBHEADINGS.value), names | {"fields": {fields.FACET: _KEYWORD}}
        ),
        **dict.fromkeys(fields.RESPELLED.values(), text | {"analyzer": "whitespace"}),
        fields.ODDS: {"type": "rank_features"},
        fields.DIGEST: {"type": "keyword", "index": False, "doc_values": False},
        fields.REVIEW: _STORED_ONLY,
    }
    return {fields.ENRICHMENT: {"type": "object", "dynamic": "strict", "properties": properties}}


def _combined_into(name: Words) -> list[Words]:
    return [combined for combined, parts in fields.COMBINED.items() if name in parts]


def _words_field(name: Words) -> dict[str, Any]:
    text = {"type": "text", "analyzer": "words", "position_increment_gap": fields.VALUE_GAP}
    field: dict[str, Any] = text | {"copy_to": _combined_into(name)}
    if name not in fields.WITHOUT_PREFIXES:
        field["fields"] = {
            fields.PREFIXES: text | {"analyzer": "prefixes", "search_analyzer": "words", "norms": False}
        }
    return field
