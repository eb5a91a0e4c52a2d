"""The `mesh-ingest` command."""

import re
from pathlib import Path

import click
from click.core import ParameterSource

from probmesh.cli.base import Command
from probmesh.cli.options import engine_options
from probmesh.engine.address import Address
from probmesh.index.fields import Words
from probmesh.vocabulary import load_vocabulary
from probmesh_indexer.cli.ingest_settings import FILES_PER_SHARD, Settings
from probmesh_indexer.cli.options import SOURCE, model_option, sources_of, vocabulary_option, workers_option
from probmesh_indexer.models import runs_on_all_cores

_EPILOG = """\b
A SOURCE is one of:
  FILE, FOLDER, -   PubMed XML, MEDLINE (.nbib), RIS, Ovid's text, CSV, BioASQ JSON or JSON Lines
  pubmed:QUERY      the hits of a PubMed query
  pmids:FILE        the citations that a list of PMIDs names
  nlm:baseline      all of PubMed, as of the start of the year
  nlm:updates       the daily updates that this index has not had yet"""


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
@click.option("--enrich", is_flag=True, help="Add MeSH to your own documents in --index, in place.")
@click.option(
    "--title-field", multiple=True, metavar="FIELD", help="For --enrich. Later runs remember these."
)
@click.option("--abstract-field", multiple=True, metavar="FIELD", help="For --enrich. Repeatable.")
@click.option("--keywords-field", multiple=True, metavar="FIELD", help="For --enrich: searched as keywords.")
@click.option(
    "--headings-field", multiple=True, metavar="FIELD", help="For --enrich: headings that they have."
)
@click.option("--dry-run", is_flag=True, help="For --enrich: show the mapping's change, and change nothing.")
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
    help=f"For a new or rebuilt index. [default: one for each {FILES_PER_SHARD} of NLM's files]",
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
    enrich: bool,
    title_field: tuple[str, ...],
    abstract_field: tuple[str, ...],
    keywords_field: tuple[str, ...],
    headings_field: tuple[str, ...],
    dry_run: bool,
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
    if enrich and (arguments or ignore_headings or part != (1, 1) or rebuild or shards):
        raise click.UsageError("--enrich takes no SOURCE, --ignore-headings, --part, --rebuild or --shards.")
    names = {
        Words.TITLE: title_field,
        Words.ABSTRACT: abstract_field,
        Words.KEYWORDS: keywords_field,
        Words.HEADINGS: headings_field,
    }
    if not enrich and (dry_run or any(names.values())):
        raise click.UsageError("--dry-run and the options that name a field need --enrich.")
    if not (rebuild or enrich or arguments):
        raise click.UsageError("Give a SOURCE to load, --rebuild or --enrich.")
    vocabulary = load_vocabulary(vocabulary_file) if vocabulary_file else None
    # A worker waits for the engine part of the time, so there is one more than there are cores.
    workers = workers or (1 if runs_on_all_cores(model) else usable_cores() + 1)
    is_named = context.get_parameter_source("model") != ParameterSource.DEFAULT
    settings = Settings(address, index, model, is_named, vocabulary, shards, workers, rejects)
    if enrich:
        from probmesh_indexer.cli import ingest_enrich

        ingest_enrich.enrich(settings, names, dry_run=dry_run)
    elif rebuild:
        from probmesh_indexer.cli import ingest_rebuild

        ingest_rebuild.rebuild(settings)
    else:
        from probmesh_indexer.cli import ingest_load

        ingest_load.load(settings, sources_of(arguments), part, ignore_headings)
