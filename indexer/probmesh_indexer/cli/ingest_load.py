"""`mesh-ingest SOURCE...`."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from probmesh.cli.base import note, warn
from probmesh.engine.connection import Connection
from probmesh.errors import InputError
from probmesh.index.catalog import create_index, find_index
from probmesh.vocabulary import Vocabulary, packaged_vocabulary
from probmesh_indexer.cli.ingest_report import Report
from probmesh_indexer.cli.ingest_settings import FILES_PER_SHARD, Settings
from probmesh_indexer.completion import load_completed
from probmesh_indexer.ingest.bookmarks import Bookmarks
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.ledger import Ledger
from probmesh_indexer.ingest.pipeline import ingest
from probmesh_indexer.models import BUILTIN
from probmesh_indexer.sources.source import Source, total_size


def load(settings: Settings, sources: Sequence[Source], part: tuple[int, int], ignore_headings: bool) -> None:
    # Mistakes in the arguments should show before the engine starts or an index is made.
    if settings.rejects and any(settings.rejects.resolve() == Path(s.name).resolve() for s in sources):
        raise InputError(f"{settings.rejects} is one of the sources: name another file for the rejects")
    _refuse_if_none_is_readable(sources)
    label = _checked_label(settings.model, settings.vocabulary)
    connection = Connection(settings.address, note)
    nlm_files = sum(bool(re.search(r"pubmed\d\dn\d{4}", source.name)) for source in sources)
    shards = settings.shards or max(1, round(nlm_files / FILES_PER_SHARD))
    index = find_index(connection, settings.index) or create_index(
        connection, settings.index, settings.vocabulary or packaged_vocabulary(), shards
    )
    if index.profile.is_enriched:
        raise InputError(f"{index.name} holds your own documents: load citations into another --index")
    if settings.vocabulary and settings.vocabulary.fingerprint != index.vocabulary.fingerprint:
        raise InputError(
            f"the index {index.name} was built with another vocabulary ({index.vocabulary.label}, from "
            f"{index.vocabulary.source}); leave out --vocabulary, or apply it first with --rebuild"
        )
    if not settings.vocabulary and index.vocabulary is not packaged_vocabulary():
        _checked_label(settings.model, index.vocabulary)
    sources = sources[part[0] - 1 :: part[1]]
    bookmarks = Bookmarks(Ledger(connection, index), sources, label, ignore_headings=ignore_headings)
    with closing(Report(index.name, settings.rejects, total_size(sources), "B")) as report:
        job = Job(connection.address, index, settings.model)
        summary = ingest(
            job, sources, bookmarks, report, workers=settings.workers, ignore_headings=ignore_headings
        )
    report.finish(summary, index)


def _checked_label(model: str, vocabulary: Vocabulary | None) -> str:
    return (
        model if model == BUILTIN else load_completed(model, vocabulary or packaged_vocabulary(), warn).label
    )


def _refuse_if_none_is_readable(sources: Sequence[Source]) -> None:
    problems = []
    for source in sources:
        try:
            # Only a local file can be read twice for nothing.
            if source.size is not None:
                next(source.parcels(lambda count: None), None)
            return
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
