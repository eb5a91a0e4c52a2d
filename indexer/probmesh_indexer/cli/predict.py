"""`mesh-model predict`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click
import msgspec

from probmesh.cli.base import Command
from probmesh.errors import InputError
from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary, load_vocabulary
from probmesh_indexer.cli.options import (
    load_noting,
    model_option,
    sources_argument,
    sources_of,
    vocabulary_option,
    workers_option,
)
from probmesh_indexer.cli.reading import Reader
from probmesh_indexer.indexer import Indexer, Text
from probmesh_indexer.models import runs_on_all_cores
from probmesh_indexer.workers import map_batches, usable_cores

_BATCH = 128


@dataclass(frozen=True)
class _Lines:
    model: str
    vocabulary: Vocabulary | None

    @cached_property
    def _indexer(self) -> Indexer:
        return load_noting(self.model, self.vocabulary).indexer

    def __call__(self, batch: Sequence[tuple[str, Text]]) -> bytes:
        identifiers, texts = zip(*batch, strict=True)
        answers = zip(identifiers, self._indexer.predict(texts), strict=True)
        return msgspec.json.Encoder().encode_lines([{"pmid": key, "terms": terms} for key, terms in answers])


@click.command(cls=Command)
@sources_argument
@model_option
@vocabulary_option
@workers_option
def predict(
    arguments: tuple[str, ...], model: str, vocabulary_file: Path | None, workers: int | None
) -> None:
    """Print each citation's term probabilities as a line of JSON. Its own headings are never looked at."""
    sources, reader, unreadable = sources_of(arguments), Reader(), list[InputError]()

    def texts() -> Iterator[tuple[str, Text]]:
        """What was read before a file broke off is still predicted."""
        try:
            for citation in reader.citations(sources, quiet=sys.stdout.isatty()):
                yield citation.id, Text.of(citation)
        except InputError as error:
            unreadable.append(error)

    lines = _Lines(model, load_vocabulary(vocabulary_file) if vocabulary_file else None)
    for printed in map_batches(
        lines, batches(texts(), _BATCH), workers or (1 if runs_on_all_cores(model) else usable_cores())
    ):
        click.echo(printed, nl=False)
    if unreadable:
        raise unreadable[0]
    reader.fail_if_any_rejected()
