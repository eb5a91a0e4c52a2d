"""`mesh-model train`."""

from pathlib import Path

import click
import msgspec

from probmesh.cli.base import Command, note
from probmesh.vocabulary import load_vocabulary
from probmesh_indexer.cli.options import (
    SETTING_OPTIONS,
    SOURCE,
    automated_option,
    read_settings,
    set_option,
    sources_argument,
    sources_of,
    vocabulary_option,
)
from probmesh_indexer.cli.reading import Reader
from probmesh_indexer.kinds import KINDS, Kind


def _defaults(kind: Kind) -> str:
    values = msgspec.structs.asdict(kind.settings())
    return f"{kind.name}: " + ", ".join(f"{n}={v}" for n, v in values.items() if n not in SETTING_OPTIONS)


@click.command(
    cls=Command, epilog="\n\n".join(["Settings and their defaults:", *map(_defaults, KINDS.values())])
)
@sources_argument
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model's folder."
)
@click.option("--kind", type=click.Choice(list(KINDS)), default="builtin", show_default=True)
@click.option(
    "--base",
    metavar="NAME|DIR",
    help=f"For biobert, the encoder [default: {KINDS['biobert'].settings().published()['base']}]. "
    "For a stack, the model of the built-in kind [default: builtin].",
)
@click.option("--member", "members", multiple=True, metavar="DIR", help="A neural model that joins a stack.")
@click.option(
    "--validation",
    "validation_files",
    multiple=True,
    type=SOURCE,
    help="Citations to calibrate and measure on. By default a tenth of the others is held out.",
)
@vocabulary_option
@automated_option
@click.option("--max-citations", type=int, help="Use a random sample of this many.")
@set_option("Change a setting; see below.")
def train(
    arguments: tuple[str, ...],
    output: Path,
    kind: str,
    validation_files: tuple[str, ...],
    vocabulary_file: Path | None,
    include_automated: bool,
    assignments: tuple[str, ...],
    **options: object,
) -> None:
    """Train a model on citations that have headings. If it is interrupted, the same command resumes it."""
    from probmesh_indexer.labelled.job import is_leader
    from probmesh_indexer.labelled.tables import summary_table
    from probmesh_indexer.training import run

    settings = read_settings(KINDS[kind], assignments, options)
    vocabulary = load_vocabulary(vocabulary_file)
    reader, files, checks = Reader(vocabulary), sources_of(arguments), sources_of(validation_files)
    order = run.Order(KINDS[kind], settings, files, checks, vocabulary, include_automated, output)
    if provenance := run.train(order, reader.records, note if is_leader() else lambda _: None):
        note(str(summary_table("On the validation citations:", provenance.validation_figures)))
        note(f"Saved the model in {output}.")
    reader.fail_if_any_rejected()
