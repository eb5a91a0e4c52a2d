"""A citation's versions as a document of the index, and back."""

from collections.abc import Mapping
from dataclasses import fields as dataclass_fields
from typing import Any

import msgspec

from probmesh.index import fields
from probmesh.index.features import features_of, subheading_names
from probmesh.index.fields import Values, Words
from probmesh.index.terms import PLAIN
from probmesh.review.effects import Effects
from probmesh.vocabulary import Vocabulary
from probmesh.words import words
from probmesh_indexer.citation import Citation, Deletion
from probmesh_indexer.ingest.merge import Entry, State, Versions
from probmesh_indexer.ingest.probabilities import term_probabilities

_CITATION_FIELDS = tuple(field.name for field in dataclass_fields(Citation))


class Documents:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._features = features_of(vocabulary)
        self._effects = Effects(vocabulary)

    def of(self, versions: Versions, verdicts: Mapping[str, str] = {}) -> dict[str, Any]:
        shown, *others = versions
        searched = _derived(shown.citation) | self.terms(shown, verdicts) if isinstance(shown, Entry) else {}
        return _stored(shown) | _present(searched | {fields.OTHER_VERSIONS: list(map(_stored, others))})

    def terms(self, entry: Entry, verdicts: Mapping[str, str]) -> dict[str, Any]:
        """The fields that MeSH searches use."""
        citation, vocabulary = entry.citation, self._vocabulary
        probabilities, binary = term_probabilities(entry, vocabulary)
        # A heading that is newer than the vocabulary still has the name that its source gave.
        given_names = {heading.id: heading.name for heading in citation.mesh}
        headings = {h for h, aspect in binary if aspect == PLAIN and not vocabulary.is_publication_type(h)}
        names = [vocabulary.name(h) if h in vocabulary else given_names.get(h) or h for h in headings]
        names += [heading.name for heading in citation.mesh if not (heading.id or entry.headings_ignored)]
        unreviewed = {
            fields.ORIGIN: entry.origin,
            Words.HEADINGS.value: sorted(names),
            Words.SUBHEADINGS.value: subheading_names(binary),
            fields.BINARY: self._features.binary(binary),
            fields.ODDS: self._features.odds(probabilities),
        }
        return self._effects.reviewed(_present(unreviewed), verdicts)


def _derived(citation: Citation) -> dict[str, Any]:
    return {
        Words.COMMENTS.value: [f"{_spaced(link.type)}: {link.source}" for link in citation.comments],
        Values.AUTHOR.value: [form for author in citation.authors for form in _author_forms(author)],
    }


def _stored(state: State) -> dict[str, Any]:
    """The fields that all others can be derived from."""
    if isinstance(state, Deletion):
        own = {fields.ID: state.id, "version": state.version, "nlm_file": state.nlm_file}
        return own | {fields.DELETED: True, fields.LAST_DELETION: state.date}
    return _present(
        {
            **{name: getattr(state.citation, name) for name in _CITATION_FIELDS},
            fields.BY_PERSON: state.by_person,
            fields.HEADINGS_IGNORED: state.headings_ignored,
            fields.MODEL: state.model,
            fields.PREDICTIONS: state.predictions,
        }
    )


def _present(document: dict[str, Any]) -> dict[str, Any]:
    # An empty `terms` says that the user's own indexer found nothing, which is not the same as none.
    return {name: value for name, value in document.items() if value or (name, value) == ("terms", {})}


def versions_of(document: dict[str, Any]) -> Versions:
    return tuple(map(_state_of, (document, *document.get(fields.OTHER_VERSIONS, ()))))


def _state_of(document: dict[str, Any]) -> State:
    if document.get(fields.DELETED):
        return msgspec.convert(document | {"date": document[fields.LAST_DELETION]}, Deletion)
    return Entry(
        msgspec.convert(document, Citation),
        by_person=document.get(fields.BY_PERSON, False),
        headings_ignored=document.get(fields.HEADINGS_IGNORED, False),
        predictions=document.get(fields.PREDICTIONS, {}),
        model=document.get(fields.MODEL, ""),
    )


def _spaced(camel_case: str) -> str:
    return "".join(f" {letter.lower()}" if letter.isupper() else letter for letter in camel_case).strip()


def _author_forms(author: str) -> list[str]:
    """`Smith, Jane M` is searched for as that, as `Jane M Smith` and as `Smith JM`."""
    family, _, given = author.partition(", ")
    initials = "".join(
        name if name.isupper() else name[0] for name in given.split(",")[0].replace("-", " ").split()
    )
    return [author, f"{given} {family}", f"{family} {''.join(words(initials))}"] if initials else [author]
