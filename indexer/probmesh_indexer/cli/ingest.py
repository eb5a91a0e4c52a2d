"""The `mesh-ingest` command."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from probmesh.cli.base import Command, note, warn
from probmesh.cli.options import engine_options
from probmesh.engine.address import Address
from probmesh.errors import InputError
from probmesh.vocabulary import Vocabulary, load_vocabulary, packaged_vocabulary
from probmesh_indexer.cli.options import SOURCE, model_option, sources_of, vocabulary_option, workers_option
from probmesh_indexer.models import BUILTIN, runs_on_all_cores

if TYPE_CHECKING:
    from probmesh_indexer.sources.source import Source

# Of NLM's files, which makes about three million citations.
_FILES_PER_SHARD = 100
_EPILOG = """\b
A SOURCE is one of:
  FILE, FOLDER, -   PubMed XML, MEDLINE (.nbib), RIS, Ovid's text, CSV, BioASQ JSON or JSON Lines
  pubmed:QUERY      the hits of a PubMed query
  pmids:FILE        the citations that a list of PMIDs names
  nlm:baseline      all of PubMed, as of the start of the year
  nlm:updates       the daily updates that this index has not had yet"""


@dataclass(frozen=True, slots=True)
class _Settings:
    address: Address
    index: str
    model: str
    vocabulary: Vocabulary | None
    shards: int | None
    workers: int
    rejects: Path | None


def _part(context: click.Context, option: click.Parameter, value: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("give it as K/N, such as 2/4 for the second of four machines.")
    return int(found[1]), int(found[2])


@click.command(cls=Command, epilog=_EPILOG)
@click.argument("arguments", metavar="SOURCE...", nargs=-1, type=SOURCE)
@model_option
@vocabulary_option
@click.option(
    "--ignore-headings", is_flag=True, help="Search by the model's terms, even where a citation has headings."
)
@click.option(
    "--rebuild",
    is_flag=True,
    help="Apply --model and --vocabulary to all that is stored, while searches go on.",
)
@click.option(
    "--rejects",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Add records that cannot be loaded to this file. [default: rejects-INDEX-TIME.jsonl]",
)
@click.option(
    "--part", default="1/1", metavar="K/N", callback=_part, help="Load every Nth file, from the Kth."
)
@click.option(
    "--shards",
    type=click.IntRange(1, 1024),
    help=f"For a new or rebuilt index. [default: one for each {_FILES_PER_SHARD} of NLM's files]",
)
@workers_option
@engine_options
@click.version_option(package_name="probmesh")
@click.pass_context
def main(
    context: click.Context,
    arguments: tuple[str, ...],
    model: str,
    vocabulary_file: Path | None,
    ignore_headings: bool,
    rebuild: bool,
    rejects: Path | None,
    part: tuple[int, int],
    shards: int | None,
    workers: int | None,
    address: Address,
    index: str,
) -> None:
    """Load citations into the index, with each MeSH term's probability.

    If it is interrupted, the same command resumes it. The exit status is 1 if anything could not be loaded.
    """
    from probmesh_indexer.workers import usable_cores

    if rebuild and (arguments or ignore_headings or part != (1, 1)):
        raise click.UsageError("--rebuild takes no SOURCE, --ignore-headings or --part.")
    if not (rebuild or arguments):
        raise click.UsageError("Give a SOURCE to load, or --rebuild.")
    vocabulary = load_vocabulary(vocabulary_file) if vocabulary_file else None
    # A worker waits for the engine part of the time, so there is one more than there are cores.
    workers = workers or (1 if runs_on_all_cores(model) else usable_cores() + 1)
    settings = _Settings(address, index, model, vocabulary, shards, workers, rejects)
    if rebuild:
        _rebuild(settings, is_model_named=context.get_parameter_source("model") != ParameterSource.DEFAULT)
    else:
        _load(settings, sources_of(arguments), part, ignore_headings)


def _load(
    settings: _Settings, sources: Sequence["Source"], part: tuple[int, int], ignore_headings: bool
) -> None:
    from probmesh.engine.connection import Connection
    from probmesh.index.catalog import create_index, find_index
    from probmesh_indexer.cli.ingest_report import Report
    from probmesh_indexer.ingest.bookmarks import Bookmarks
    from probmesh_indexer.ingest.ledger import Ledger
    from probmesh_indexer.ingest.pipeline import ingest
    from probmesh_indexer.ingest.updater import Job
    from probmesh_indexer.sources.source import total_size

    # Mistakes in the arguments should show before the engine starts or an index is made.
    if settings.rejects and any(settings.rejects.resolve() == Path(s.name).resolve() for s in sources):
        raise InputError(f"{settings.rejects} is one of the sources: name another file for the rejects")
    _refuse_if_none_is_readable(sources)
    label = _checked_label(settings.model, settings.vocabulary)
    connection = Connection(settings.address, note)
    nlm_files = sum(bool(re.search(r"pubmed\d\dn\d{4}", source.name)) for source in sources)
    shards = settings.shards or max(1, round(nlm_files / _FILES_PER_SHARD))
    index = find_index(connection, settings.index) or create_index(
        connection, settings.index, settings.vocabulary or packaged_vocabulary(), shards
    )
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
    from probmesh_indexer.completion import load_completed

    return (
        model if model == BUILTIN else load_completed(model, vocabulary or packaged_vocabulary(), warn).label
    )


def _refuse_if_none_is_readable(sources: Sequence["Source"]) -> None:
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


def _rebuild(settings: _Settings, *, is_model_named: bool) -> None:
    from probmesh.engine.connection import Connection
    from probmesh.index import generations
    from probmesh.index.catalog import open_index
    from probmesh_indexer.cli.ingest_report import Report
    from probmesh_indexer.completion import load_completed
    from probmesh_indexer.ingest.rebuild import Rebuild
    from probmesh_indexer.ingest.updater import Job

    connection = Connection(settings.address, note)
    old = open_index(connection, settings.index)
    vocabulary = settings.vocabulary or old.vocabulary
    model = load_completed(settings.model, vocabulary, warn)
    if not is_model_named and (others := [label for label, _ in old.profile.models if label != model.label]):
        raise InputError(
            f"{old.name} has the terms of another model ({others[0]}), which a rebuild replaces: "
            f"name the one to use with --model, even if it is {BUILTIN}"
        )
    new = generations.next_generation(
        connection, old, vocabulary, (model.label, model.misses), settings.shards
    )
    del model
    with connection.errors():
        total = connection.client.count(index=old.concrete_name)["count"]
    with closing(Report(old.name, settings.rejects, total, " citations")) as report:
        summary = Rebuild(old, Job(connection.address, new, settings.model), settings.workers, report).run()
    note(f"{new.name} now stands for {new.concrete_name}, with {vocabulary.label}.")
    if not generations.retire(connection, old):
        note(
            f"Searches still use {old.concrete_name}, so it is kept. Delete that index once they have ended."
        )
    report.finish(summary, new)
