"""A random sample of citations, drawn in one pass and kept on disk, so that memory does not limit its size.

A citation's lot is a hash of its identifier, and the lowest lots win. So the order of the files does not
matter, and every kind of model holds out the same citations.
"""

import heapq
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from probmesh.errors import InputError
from probmesh.iteration import batches
from probmesh_indexer.arrays import Array
from probmesh_indexer.citation import Citation, Deletion
from probmesh_indexer.labelled.examples import Example, Selection

_LOT_BYTES = 7
# The table may grow this far past its limit before the highest lots are dropped.
_SLACK = 1.25
_INSERT = "INSERT INTO examples VALUES (?, ?)"
_DECODER = msgspec.msgpack.Decoder(Example)


@dataclass(frozen=True, slots=True)
class Sample:
    """Examples in random order."""

    path: Path
    lots: Array

    @classmethod
    def open(cls, path: Path) -> "Sample":
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute("SELECT lot FROM examples ORDER BY lot")
            return cls(path, np.fromiter((lot for (lot,) in rows), np.int64))

    def __len__(self) -> int:
        return len(self.lots)

    def __iter__(self) -> Iterator[Example]:
        for rows in batches(range(len(self)), 1000):
            yield from self.part(np.array(rows)).read()

    def part(self, rows: Array | slice) -> "Sample":
        return replace(self, lots=self.lots[rows])

    def read(self) -> list[Example]:
        with closing(sqlite3.connect(self.path)) as database:
            query = "SELECT example FROM examples WHERE lot = ?"
            return [
                _DECODER.decode(database.execute(query, (lot,)).fetchone()[0]) for lot in self.lots.tolist()
            ]

    def write_seen(self, path: Path) -> None:
        """A short hash of each citation's identifier, by which a stack can later avoid them."""
        np.save(path, _short(self.lots).astype("<u4"))


class Seen:
    """The lots that some models were trained on, and by chance a very few others."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._lots = [np.load(path, allow_pickle=False) for path in paths]

    def __contains__(self, lot: int) -> bool:
        short = np.uint32(_short(lot))
        return any(lots[lots.searchsorted(short) % len(lots)] == short for lots in self._lots)


def _short(lots: Any) -> Any:
    return lots >> 8 * (_LOT_BYTES - 4)


def lot_of(identifier: str) -> int:
    return int.from_bytes(blake2b(identifier.encode(), digest_size=_LOT_BYTES).digest())


def draw_sample(
    path: Path,
    records: Iterable[Citation | Deletion],
    selection: Selection,
    limit: int,
    *,
    reserved: Mapping[str, Container[int] | Seen],
    per_heading: int = 0,
) -> Sample:
    """Keep `limit` citations, and beyond those enough for each heading to have `per_heading`.

    A citation that comes again counts once, in its last form. `reserved` has lots to leave out, by reason.
    """
    with _new_table(path) as database:
        draw = _Draw(database, limit, per_heading, selection.left_out)
        for record in records:
            lot = lot_of(record.id)
            if isinstance(record, Deletion):
                draw.remove(lot, "deleted by NLM")
            elif reason := next((reason for reason, lots in reserved.items() if lot in lots), ""):
                selection.left_out[reason] += 1
            else:
                draw.remove(lot, "repeated")
                if selection.accepts(record) and draw.wants(lot, record):
                    draw.add(lot, selection.example(record))
        draw.trim()
    return Sample.open(path)


def write_sample(path: Path, examples: Iterable[Example]) -> Sample:
    with _new_table(path) as database:
        database.executemany(_INSERT, ((lot_of(e.id), msgspec.msgpack.encode(e)) for e in examples))
    return Sample.open(path)


@contextmanager
def _new_table(path: Path) -> Iterator[sqlite3.Connection]:
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("CREATE TABLE examples (lot INTEGER PRIMARY KEY, example BLOB)")
            yield database
            database.commit()
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot keep the sample in {path.parent}: {error}") from error


class _Draw:
    def __init__(self, database: sqlite3.Connection, limit: int, per_heading: int, left_out: Counter[str]):
        self._database = database
        self._limit = limit
        self._per_heading = per_heading
        self._left_out = left_out
        self._highest = 1 << 8 * _LOT_BYTES
        self._added_since_trim = -limit
        # Each heading's lowest lots, negated so that the heap yields the highest.
        self._lowest: dict[str, list[int]] = defaultdict(list)

    def wants(self, lot: int, citation: Citation) -> bool:
        is_wanted = lot <= self._highest
        for heading in citation.mesh if self._per_heading else ():
            lots = self._lowest[heading.id]
            if len(lots) < self._per_heading or lot <= -lots[0]:
                is_wanted = True
                if -lot not in lots:
                    (heapq.heappush if len(lots) < self._per_heading else heapq.heapreplace)(lots, -lot)
        if not is_wanted:
            self._count(1, "beyond the size of the sample")
        return is_wanted

    def add(self, lot: int, example: Example) -> None:
        self._database.execute(_INSERT, (lot, msgspec.msgpack.encode(example)))
        self._added_since_trim += 1
        if self._added_since_trim > (_SLACK - 1) * self._limit + 1000:
            self.trim()

    def remove(self, lot: int, reason: str) -> None:
        self._count(self._database.execute("DELETE FROM examples WHERE lot = ?", (lot,)).rowcount, reason)

    def trim(self) -> None:
        self._added_since_trim = 0
        query = "SELECT lot FROM examples ORDER BY lot LIMIT -1 OFFSET ?"
        lots = [lot for (lot,) in self._database.execute(query, (self._limit - 1,))]
        if len(lots) > 1:
            self._highest = min(self._highest, lots[0])
            losers = set(lots[1:]).difference(-lot for kept in self._lowest.values() for lot in kept)
            self._database.executemany("DELETE FROM examples WHERE lot = ?", zip(losers))
            self._count(len(losers), "beyond the size of the sample")

    def _count(self, citations: int, reason: str) -> None:
        if citations:
            self._left_out[reason] += citations
