"""How far each source of a run has been loaded, so that an interrupted run can resume."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from importlib.metadata import version

from probmesh.patience import patiently
from probmesh_indexer.ingest.ledger import SAVE_EVERY_S, Ledger
from probmesh_indexer.sources.source import Source


@dataclass(frozen=True, slots=True)
class Bookmark:
    loaded: int = 0  # parcels, with no reject among them
    parcels: int | None = None  # in the whole source
    release: str = ""  # another may cut a file into other parcels

    @property
    def is_finished(self) -> bool:
        return self.loaded == self.parcels


class Bookmarks:
    """Sources are known by their place in the run. A bookmark never passes a reject, which so shows again."""

    def __init__(
        self, ledger: Ledger, sources: Sequence[Source], model: str, *, ignore_headings: bool
    ) -> None:
        self._ledger, self._sources = ledger, sources
        # Those of NLM's files outlast the run, so that each update is fetched once. Others belong to it.
        run = sha256(" ".join(source.identity for source in sources).encode(errors="replace")).hexdigest()
        self._subjects = {
            place: f"{ignore_headings} "
            + (source.identity if source.is_from_nlm else f"{model} {place} {run}")
            for place, source in enumerate(sources)
            if source.identity
        }
        notes = ledger.read(list(self._subjects.values()), Bookmark)
        self._saved = {place: notes[subject] for place, subject in self._subjects.items() if subject in notes}
        self._start = Bookmark(release=version("probmesh"))
        self._marks = {
            p: m for p, m in self._saved.items() if m.is_finished or m.release == self._start.release
        }
        self._unsaved, self._saved_at = set[int](), time.monotonic()

    def __getitem__(self, place: int) -> Bookmark:
        return self._marks.get(place, self._start)

    def note_end(self, place: int, parcels: int) -> None:
        self._set(place, replace(self[place], parcels=parcels))

    def note_loaded(self, place: int, parcel: int) -> None:
        if parcel == self[place].loaded + 1:
            self._set(place, replace(self[place], loaded=parcel))
        if time.monotonic() - self._saved_at > SAVE_EVERY_S:
            self._save(self._unsaved)

    def close(self) -> None:
        """The run has come to its end. Run again, it will read the user's own files again."""
        self._save({place for place in self._unsaved if self._sources[place].is_from_nlm})
        for place in self._saved:
            if not self._sources[place].is_from_nlm:
                patiently(partial(self._ledger.erase, self._subjects[place]))

    def _set(self, place: int, mark: Bookmark) -> None:
        self._marks[place] = mark
        self._unsaved |= {place} & self._subjects.keys()

    def _save(self, places: set[int]) -> None:
        for place in places:
            patiently(partial(self._ledger.write, self._subjects[place], self[place]))
            self._saved[place] = self[place]
        self._unsaved, self._saved_at = set(), time.monotonic()
