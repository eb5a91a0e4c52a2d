"""What `mesh-ingest` tells its user, while it runs and at the end."""

import os
import sys
import time
from collections.abc import Collection
from pathlib import Path

import msgspec
from tqdm import tqdm

from probmesh.cli.base import note, warn
from probmesh.errors import InputError
from probmesh.files import home_folder, reading
from probmesh.index.catalog import StoredIndex
from probmesh.index.fields import Origin
from probmesh.search.exports import one_line
from probmesh_indexer.citation import Reject
from probmesh_indexer.ingest.summary import Outcome, Summary
from probmesh_indexer.sources.finding import REJECTS_PREFIX
from probmesh_indexer.sources.source import Source

_REJECTS_SHOWN = 20
_ORIGINS = {
    Origin.HUMAN: "by a person",
    Origin.AUTOMATED: "by NLM's software or keywords, with the model",
    Origin.PREDICTED: "by prediction alone",
}


class Report:
    """The rejects file is made at the first reject, and only ever added to."""

    def __init__(self, index: str, rejects: Path | None, total: int | None, unit: str) -> None:
        self._rejects, self._rejected = rejects or _default_rejects_file(index), 0
        self._unreadable: list[str] = []
        self._started = time.perf_counter()
        self._bar = tqdm(total=total, unit=unit, unit_scale=True, leave=False, disable=None)

    def advance(self, amount: int) -> None:
        self._bar.update(amount)

    def tell(self, message: str) -> None:
        self._bar.write(one_line(message), file=sys.stderr)

    def reject(self, reject: Reject) -> None:
        if self._rejected < _REJECTS_SHOWN:
            self.tell(f"Rejected {reject.place}: {reject.reason}")
        self._keep(reject)

    def unreadable(self, source: Source, error: InputError) -> None:
        self._unreadable.append(str(error))
        self._keep(Reject(source.name, str(error)))

    def close(self) -> None:
        self._bar.close()

    def finish(self, summary: Summary, index: StoredIndex) -> None:
        """Sum the run up, and exit with status 1 if anything was left out."""
        total, seconds = summary.outcomes.total(), time.perf_counter() - self._started
        note(
            f"Read {total:,} records into {index.name} in {seconds:.1f} s ({total / seconds:,.0f} a second)."
        )
        for outcome in filter(summary.outcomes.get, Outcome):
            note(f"{summary.outcomes[outcome]:>11,} {outcome}")
        if origins := [f"{count:,} {_ORIGINS[origin]}" for origin, count in summary.origins.most_common()]:
            note(f"Indexed {', '.join(origins)}.")
        _warn_of_headings(summary.unplaced_headings, index, "exploding a broader heading misses them")
        _warn_of_headings(summary.unknown_headings, index, "only searches for heading words find them")
        if self._rejected:
            note(f"What was not loaded is in {self._rejects}, with the reasons.")
        if self._unreadable:
            raise InputError("\n".join(self._unreadable))
        if self._rejected:
            raise SystemExit(1)

    def _keep(self, reject: Reject) -> None:
        self._rejected += 1
        # A file's name need not be valid Unicode.
        place, reason = (text.encode(errors="replace").decode() for text in (reject.place, reject.reason))
        with reading(self._rejects):
            self._rejects.parent.mkdir(parents=True, exist_ok=True)
            with self._rejects.open("ab") as file:
                file.write(msgspec.json.encode(Reject(place, reason, reject.record)) + b"\n")


def _default_rejects_file(index: str) -> Path:
    folder = Path() if os.access(".", os.W_OK) else home_folder()
    return folder / f"{REJECTS_PREFIX}{index}-{time.strftime('%Y%m%d-%H%M%S')}.jsonl"


def _warn_of_headings(headings: Collection[str], index: StoredIndex, effect: str) -> None:
    if headings:
        warn(
            f"the trees of {index.vocabulary.label} lack {len(headings):,} of the headings, such as "
            f"{one_line('; '.join(sorted(headings)[:3]))}. They are stored, but {effect}. "
            "To apply NLM's current MeSH: mesh-ingest --rebuild --vocabulary nlm:mesh"
        )
