"""A source of citations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from probmesh_indexer.readers.formats import OnBytes
from probmesh_indexer.readers.parcels import Parcel

Tell = Callable[[str], object]


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    parcels: Callable[[OnBytes], Iterator[Parcel]]  # raises an InputError that names the source
    size: int | None = None  # in bytes, if it is a local file
    identity: str = ""  # it changes with the content; empty for what cannot be read twice alike
    is_from_nlm: bool = False  # a baseline or update file, which never changes


def total_size(sources: Sequence[Source]) -> int | None:
    sizes = [source.size for source in sources if source.size is not None]
    return sum(sizes) if len(sizes) == len(sources) else None
