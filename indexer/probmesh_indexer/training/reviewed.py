"""Reviewed citations as training examples.

An answer settles one term, and training needs all of a citation's. The others are its likeliest terms,
as many as it is expected to have, so that the labels are neither sparser nor denser than an indexer's.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TextIO

import msgspec

from probmesh.index import fields
from probmesh.index.features import stored_probabilities
from probmesh.index.fields import APPLIED, Origin
from probmesh.index.sources import applied
from probmesh.index.terms import MAJOR, PLAIN, Aspect, Term, parse_key
from probmesh.iteration import batches
from probmesh.review.answers import Verdict
from probmesh.review.log import AnswerLog
from probmesh.search.citations import citation_of, text_fields
from probmesh.search.index import Index
from probmesh.search.snapshot import Snapshot
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import REVIEWED, Heading, Subheading
from probmesh_indexer.labelled.truth import Form, form_of

_COPIED = ("pmid", "journal_id", "year", "date_completed")


def write_reviewed(index: Index, stream: TextIO) -> int:
    """In JSON Lines. Returns their number."""
    profile, count = index.stored.profile, 0
    identifiers = sorted(key for key, _ in AnswerLog(index.connection, profile).everything())
    read = [
        *text_fields(profile),
        *map(profile.field, (fields.ODDS, fields.ORIGIN, fields.MODEL, APPLIED, *_COPIED)),
    ]
    with Snapshot(index.connection, index.stored) as snapshot:
        for hit in (hit for some in batches(identifiers, 500) for hit in snapshot.documents(some, read)):
            citation = citation_of(hit, profile)
            if decided := [key for key, verdict in applied(citation).items() if verdict != Verdict.UNSURE]:
                stream.write(
                    msgspec.json.encode(_record(citation, decided, index.vocabulary)).decode() + "\n"
                )
                count += 1
    return count


def _record(citation: Mapping[str, Any], decided: list[str], vocabulary: Vocabulary) -> dict[str, Any]:
    terms = _likeliest(stored_probabilities(citation.get(fields.ODDS, {})), vocabulary)
    is_manual = citation[fields.ORIGIN] == Origin.HUMAN and not citation.get(fields.MODEL)
    # A form that no answer was about is left unrecorded, and so teaches nothing.
    aspects = [term[1] for term in map(parse_key, decided) if term]
    has_pairs = is_manual or any(aspect.qualifier for aspect in aspects)
    has_stars = is_manual or any(aspect.major for aspect in aspects)
    has_types = is_manual or any(form_of(key, vocabulary) is Form.DESIGN for key in decided)

    def heading(identifier: str) -> Heading:
        qualifiers = sorted(a.qualifier for h, a in terms if h == identifier and a.qualifier and not a.major)
        stars = {
            q: (identifier, Aspect(True, q)) in terms if has_stars else None for q in qualifiers if has_pairs
        }
        is_starred = (identifier, MAJOR) in terms and not any(stars.values())
        pairs = tuple(Subheading(*item) for item in stars.items())
        return Heading(identifier, is_starred if has_stars else None, pairs if has_pairs else None)

    plain = sorted(identifier for identifier, aspect in terms if aspect == PLAIN)
    types = [
        vocabulary.name(identifier) for identifier in plain if vocabulary.is_publication_type(identifier)
    ]
    return {
        **{
            name: citation[name]
            for name in ("id", *_COPIED, "title", "original_title", "abstract")
            if citation.get(name)
        },
        "indexing_method": "Curated" if is_manual else REVIEWED,
        "publication_types": (types or ["Journal Article"]) if has_types else [],
        "mesh": [
            heading(identifier) for identifier in plain if not vocabulary.is_publication_type(identifier)
        ],
    }


def _likeliest(probabilities: Mapping[Term, float], vocabulary: Vocabulary) -> set[Term]:
    by_form: dict[Form, dict[Term, float]] = defaultdict(dict)
    for term, p in probabilities.items():
        by_form[form_of(term[1].key(term[0]), vocabulary)][term] = p
    return {
        term
        for own in by_form.values()
        for term in sorted(own, key=own.__getitem__, reverse=True)[: round(sum(own.values()))]
    }
