"""How the `mesh-model` commands read citations."""

import sys
from collections.abc import Iterator, Sequence

from tqdm import tqdm

from probmesh.cli.base import warn
from probmesh.errors import InputError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import Citation, Deletion, Reject
from probmesh_indexer.readers.headings import with_identifiers
from probmesh_indexer.sources.source import Source, total_size


class Reader:
    """Streams records, and reports those that cannot be read. A vocabulary identifies named headings."""

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self._vocabulary, self._rejected = vocabulary, 0

    def records(self, sources: Sequence[Source], *, quiet: bool = False) -> Iterator[Citation | Deletion]:
        with tqdm(
            total=total_size(sources), unit="B", unit_scale=True, leave=False, disable=quiet or None
        ) as bar:
            for source in sources:
                for record in (
                    record for parcel in source.parcels(bar.update) for record in parcel.records()
                ):
                    if isinstance(record, Reject):
                        self._rejected += 1
                        with bar.external_write_mode(sys.stderr):
                            warn(f"{source.name}, {record.place}: {record.reason}")
                    elif isinstance(record, Citation) and self._vocabulary:
                        yield with_identifiers(record, self._vocabulary)
                    else:
                        yield record

    def citations(self, sources: Sequence[Source], *, quiet: bool = False) -> Iterator[Citation]:
        return (record for record in self.records(sources, quiet=quiet) if isinstance(record, Citation))

    def fail_if_any_rejected(self) -> None:
        if self._rejected:
            raise InputError(f"records rejected and left out: {self._rejected:,}")
