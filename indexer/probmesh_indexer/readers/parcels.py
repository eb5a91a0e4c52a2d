"""A run of records that one worker handles. The same file always gives the same parcels."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Protocol

from probmesh_indexer.citation import Citation, Record, Reject

_RECORDS = 250
_CHARACTERS = 10_000_000


class Parcel(Protocol):
    def identifiers(self) -> Set[str]:
        """Those of its citations, told without much work."""

    def records(self) -> Iterable[Record]: ...


@dataclass(frozen=True, slots=True)
class Parsed:
    content: list[Record]

    def identifiers(self) -> Set[str]:
        return {record.id for record in self.content if not isinstance(record, Reject)}

    def records(self) -> Iterable[Record]:
        return self.content


def parcelled(records: Iterable[Record]) -> Iterator[Parcel]:
    content: list[Record] = []
    characters = 0
    try:
        for record in records:
            content.append(record)
            characters += len(record.abstract) + len(record.title) if isinstance(record, Citation) else 0
            if len(content) == _RECORDS or characters > _CHARACTERS:
                yield Parsed(content)
                content, characters = [], 0
    except Exception:
        # What was read before a file broke off is still loaded.
        yield from [Parsed(content)] * bool(content)
        raise
    yield from [Parsed(content)] * bool(content)
