"""How the `mesh-model` commands read citations."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from probmesh.cli.base import warn
from probmesh.errors import InputError
from probmesh_indexer.citation import Citation, Deletion, Reject
from probmesh_indexer.readers import read_records


class Reader:
    """Streams records, and reports those that cannot be read."""

    def __init__(self) -> None:
        self._rejected = 0

    def records(self, files: Sequence[Path], *, quiet: bool = False) -> Iterator[Citation | Deletion]:
        size = sum(path.stat().st_size for path in files)
        with tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=quiet or None) as bar:
            for path in files:
                for record in read_records(path, bar.update):
                    if isinstance(record, Reject):
                        self._rejected += 1
                        with bar.external_write_mode(sys.stderr):
                            warn(f"{record.place}: {record.reason}")
                    else:
                        yield record

    def citations(self, files: Sequence[Path], *, quiet: bool = False) -> Iterator[Citation]:
        return (record for record in self.records(files, quiet=quiet) if isinstance(record, Citation))

    def fail_if_any_rejected(self) -> None:
        if self._rejected:
            raise InputError(f"records rejected and left out: {self._rejected:,}")
