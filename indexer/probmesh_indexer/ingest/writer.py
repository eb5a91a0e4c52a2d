"""Merges incoming records into the index."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import msgspec

from probmesh.iteration import batches
from probmesh.patience import patiently
from probmesh.review.log import AnswerLog
from probmesh_indexer.citation import Citation, Deletion, Reject
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.merge import DifferentStudy, Entry, State, Versions, merge
from probmesh_indexer.ingest.summary import Outcome, Summary, outcome_of
from probmesh_indexer.ingest.twins import stored_copies, twins_of
from probmesh_indexer.ingest.updater import Updater
from probmesh_indexer.readers.exported import has_derived_identifier, text_identifier
from probmesh_indexer.readers.headings import with_identifiers
from probmesh_indexer.readers.parcels import Parcel

_BATCH = 1000


class Writer:
    def __init__(self, job: Job, *, ignore_headings: bool = False) -> None:
        self._updater, self._index, self._ignore_headings = Updater(job), job.index, ignore_headings

    def write(self, parcel: Parcel) -> Summary:
        summary = Summary()
        for records in batches(parcel.records(), _BATCH):
            citations = [record for record in records if isinstance(record, Citation)]
            twins = iter(patiently(partial(twins_of, self._updater.connection, self._index, citations)))
            incoming: list[State] = []
            for record in records:
                if isinstance(record, Reject):
                    summary.reject(record)
                else:
                    incoming.append(
                        self._entry(record, next(twins)) if isinstance(record, Citation) else record
                    )
            self._merge(incoming, summary)
        return summary

    def join_copies(self) -> int:
        """Merge each citation known only by its DOI into the one that has since brought a PMID for it."""
        joined = 0
        for page in stored_copies(self._updater.connection, self._index):
            for keys in batches(page, _BATCH):
                joined += self._join({key: page[key] for key in keys})
        return joined

    def _join(self, twins: Mapping[str, Citation]) -> int:
        own = Summary()
        AnswerLog(self._updater.connection, self._index.profile).move(
            {k: twin.id for k, twin in twins.items()}
        )
        copies = self._updater.update(twins, lambda _, stored: stored, own, predict=False)
        entries = {
            key: c.before[0] for key, c in copies.items() if c.before and isinstance(c.before[0], Entry)
        }
        written = self._merge(
            [replace(e, citation=_as_copy_of(twins[k], e.citation)) for k, e in entries.items()], own
        )
        # A copy goes only once it is part of its twin, and only if it has not changed since.
        removed = self._updater.update(
            (key for key in entries if twins[key].id in written),
            lambda key, stored: () if stored == copies[key].before else stored,
            own,
            predict=False,
        )
        return sum(not update.after for update in removed.values())

    def _entry(self, citation: Citation, twin: Citation | None) -> Entry:
        citation = with_identifiers(_as_copy_of(twin, citation) if twin else citation, self._index.vocabulary)
        return Entry.of(citation, headings_ignored=self._ignore_headings)

    def _merge(self, states: Sequence[State], summary: Summary) -> set[str]:
        """Returns the citations that are stored with all that came for them."""
        incoming: dict[str, list[State]] = defaultdict(list)
        for state in states:
            incoming[state.id if isinstance(state, Deletion) else state.citation.id].append(state)
        strangers: dict[str, dict[int, str]] = {}

        def change(key: str, versions: Versions) -> Versions:
            strangers[key] = {}
            for place, state in enumerate(incoming[key]):
                try:
                    versions = merge(versions, state)
                except DifferentStudy as error:
                    strangers[key][place] = str(error)
            return versions

        updates, renamed = self._updater.update(incoming, change, summary), []
        for key, update in updates.items():
            merged = []
            for place, state in enumerate(incoming[key]):
                if place in strangers[key] and (own := _known_by_text(state)):
                    renamed.append(own)
                elif problem := strangers[key].get(place, update.problem):
                    record = state.citation if isinstance(state, Entry) else state
                    summary.reject(Reject(f"citation {key}", problem, msgspec.json.encode(record).decode()))
                else:
                    merged.append(state)
            if merged:
                summary.outcomes[Outcome.REPEATED] += len(merged) - 1
                summary.outcomes[outcome_of(merged[-1], update.before, update.after)] += 1
        if renamed:
            self._merge(renamed, summary)
        return {key for key, update in updates.items() if not (update.problem or strangers[key])}


def _as_copy_of(twin: Citation, citation: Citation) -> Citation:
    """It stays without a PMID, so that it only fills its twin's gaps."""
    return replace(citation, id=twin.id, version=twin.version, date_revised="")


def _known_by_text(state: State) -> Entry | None:
    """A record whose DOI another study has taken."""
    if not isinstance(state, Entry) or not has_derived_identifier(citation := state.citation):
        return None
    renamed = replace(citation, id=text_identifier(citation))
    return None if renamed == citation else replace(state, citation=renamed)
