"""Gives each of a user's documents its MeSH field, unless that is up to date."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import msgspec

from probmesh.engine.connection import Connection
from probmesh.index import fields
from probmesh.index.catalog import StoredIndex
from probmesh.index.fields import Words
from probmesh.index.patching import Place, Source, patch
from probmesh.index.sources import own_values
from probmesh.review.answers import verdicts
from probmesh.review.log import AnswerLog
from probmesh.words import words
from probmesh_indexer.citation import KEYWORDS, Citation, Reject
from probmesh_indexer.indexer import Prediction, Text, predict_each
from probmesh_indexer.ingest.documents import Documents
from probmesh_indexer.ingest.job import Worker
from probmesh_indexer.ingest.merge import Entry
from probmesh_indexer.ingest.summary import Outcome, Summary
from probmesh_indexer.readers.headings import with_identifiers, written_headings

_TOKENIZED_OTHERWISE = re.compile(r"[^\0-\x7f]|_|\w[.,:;']\w")


def outdated(
    connection: Connection, index: StoredIndex, label: str, counts: Counter[Outcome]
) -> Iterator[Place]:
    """The documents that are new, or whose text, model or vocabulary has changed. It counts the others."""
    for hit in connection.scan(index.name, _source=_read(index)):
        source = hit.get("_source", {})
        if _is_current(index, source, label):
            counts[Outcome.UNCHANGED] += 1
        else:
            yield Place.of(hit)


class Enricher(Worker):
    def enrich(self, places: Sequence[Place]) -> Summary:
        index, summary = self.job.index, Summary()
        documents = Documents(index.vocabulary)
        predictions: dict[Text, Prediction | str] = {Text(""): {}}
        outcomes: dict[Place, Outcome | str] = {}

        def change(sources: dict[Place, Source]) -> dict[Place, Source]:
            outcomes.update(dict.fromkeys(sources, Outcome.UNCHANGED))
            label, changes = self.model.label, {}
            stale = {
                p: self._citation(p, own) for p, own in sources.items() if not _is_current(index, own, label)
            }
            texts = list(set(map(Text.of, stale.values())) - predictions.keys())
            predictions.update(zip(texts, predict_each(self.model.indexer, texts), strict=True))
            histories = AnswerLog(self.connection, index.profile).read([place.id for place in stale])
            for place, citation in stale.items():
                if isinstance(terms := predictions[Text.of(citation)], str):
                    outcomes[place] = terms
                    continue
                entry = Entry(citation, by_person=False, predictions=terms, model=label)
                ours = documents.terms(entry, verdicts(histories.get(place.id, ())))
                ours |= {
                    fields.ID: place.id,
                    fields.MODEL: label,
                    fields.DIGEST: _digest(index, sources[place], label),
                }
                changes[place] = {fields.ENRICHMENT: ours | _respelled(index, sources[place])}
                written = Outcome.UPDATED if index.profile.part_of(sources[place]) else Outcome.ADDED
                outcomes[place] = written if citation.title or citation.abstract else Outcome.NO_TEXT
            return changes

        patched = patch(self.connection, index.concrete_name, places, _read(index), change)
        for place, outcome in (outcomes | patched.refused).items():
            if not isinstance(outcome, Outcome):
                summary.reject(Reject(f"document {place.id}", outcome))
            elif place in patched.written or outcome is Outcome.UNCHANGED:
                summary.outcomes[outcome] += 1
        return summary

    def _citation(self, place: Place, source: Source) -> Citation:
        index = self.job.index
        title, abstract, _, headings = _inputs(index, source)
        citation = Citation(place.id, title=" ".join(title).strip(), abstract=" ".join(abstract).strip())
        # Nothing says who assigned these headings, so they count as a machine's.
        assigned = replace(citation, mesh=written_headings(headings), indexing_method=KEYWORDS)
        return with_identifiers(assigned, index.vocabulary) if assigned.mesh else citation


def _read(index: StoredIndex) -> list[str]:
    return [*(own.name for own in index.profile.own_fields), index.profile.field(fields.DIGEST)]


def _inputs(index: StoredIndex, source: Source) -> list[list[str]]:
    return [own_values(index.profile, source, role) for role in (*fields.RESPELLED, Words.HEADINGS)]


def _respelled(index: StoredIndex, source: Source) -> dict[str, list[str]]:
    texts = {name: own_values(index.profile, source, role) for role, name in fields.RESPELLED.items()}
    return {
        name: [" ".join(words(text)) for text in own]
        for name, own in texts.items()
        if any(map(_TOKENIZED_OTHERWISE.search, own))
    }


def _digest(index: StoredIndex, source: Source, label: str) -> str:
    inputs: list[Any] = [_inputs(index, source), label, index.vocabulary.fingerprint]
    return blake2b(msgspec.json.encode(inputs), digest_size=12).hexdigest()


def _is_current(index: StoredIndex, source: Source, label: str) -> bool:
    return index.profile.part_of(source).get(fields.DIGEST) == _digest(index, source, label)
