"""Changes stored citations: read, change, predict, and write unless another writer has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from probmesh.errors import Outage
from probmesh.patience import patiently
from probmesh_indexer.indexer import Prediction, Text, predict_each
from probmesh_indexer.ingest.job import Worker
from probmesh_indexer.ingest.merge import Entry, Versions
from probmesh_indexer.ingest.store import Store
from probmesh_indexer.ingest.summary import Summary

Change = Callable[[str, Versions], Versions]


@dataclass(frozen=True, slots=True)
class Update:
    before: Versions
    after: Versions
    problem: str = ""  # why it was not written


class Updater(Worker):
    @cached_property
    def _store(self) -> Store:
        return Store(self.connection, self.job.index)

    def update(
        self, keys: Iterable[str], change: Change, summary: Summary, *, predict: bool = True
    ) -> dict[str, Update]:
        """`change` is called again for a citation that has to be tried again."""
        waiting, updates = list(keys), dict[str, Update]()
        predictions: dict[Text, Prediction | str] = {}

        def attempt() -> None:
            stored = self._store.fetch(waiting)
            tried = {key: Update(own.versions, change(key, own.versions)) for key, own in stored.items()}
            tried |= self._predicted(tried, predictions) if predict else {}
            changed = {
                key: update.after
                for key, update in tried.items()
                if (update.after != update.before or stored[key].lacks_answers) and not update.problem
            }
            failures = self._store.put(changed, stored)
            updates.update(tried | {k: replace(tried[k], problem=f.reason) for k, f in failures.items()})
            waiting[:] = [key for key, failure in failures.items() if failure.is_passing]
            if waiting:
                raise Outage(
                    f"the engine did not take {len(waiting)} citations: {failures[waiting[0]].reason}"
                )

        if waiting:
            patiently(attempt)
        for update in updates.values():
            self._count(update, summary)
        return updates

    def _predicted(
        self, updates: dict[str, Update], known: dict[Text, Prediction | str]
    ) -> dict[str, Update]:
        shown = {key: update.after[0] for key, update in updates.items() if update.after}
        stale = {
            key: (entry, Text.of(entry.citation))
            for key, entry in shown.items()
            if isinstance(entry, Entry) and entry.needs_model and entry.model != self.model.label
        }
        if texts := list(dict.fromkeys(text for _, text in stale.values() if text not in known)):
            known.update(zip(texts, predict_each(self.model.indexer, texts), strict=True))
        predicted = {}
        for key, (entry, text) in stale.items():
            if isinstance(terms := known[text], str):
                predicted[key] = replace(updates[key], problem=terms)
            else:
                entry = replace(entry, predictions=terms, model=self.model.label)
                predicted[key] = replace(updates[key], after=(entry, *updates[key].after[1:]))
        return predicted

    def _count(self, update: Update, summary: Summary) -> None:
        if update.problem or not update.after or not isinstance(entry := update.after[0], Entry):
            return
        if update.after != update.before:
            summary.origins[entry.origin] += 1
            mesh = () if entry.headings_ignored else entry.citation.mesh
            summary.unplaced_headings |= self.job.index.vocabulary.unplaced(h.id for h in mesh if h.id)
            summary.unknown_headings.update(heading.name for heading in mesh if not heading.id)
