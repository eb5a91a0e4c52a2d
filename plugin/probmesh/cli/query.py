"""`mesh-search query`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from probmesh.cli.base import Command, note, warn
from probmesh.cli.options import EXISTING_FILE, NEW_FILE, engine_options, known_option
from probmesh.cli.strategy_input import (
    GivenStrategy,
    logic_option,
    min_probability_option,
    open_index,
    strategy_options,
)
from probmesh.engine.address import Address
from probmesh.files import writing_output, writing_text

if TYPE_CHECKING:
    from probmesh.search.search import Search

_TABLE_ROWS = 20
_FORMAT_BY_SUFFIX = {".jsonl": "jsonl", ".csv": "csv", ".ris": "ris"}


@click.command(cls=Command)
@strategy_options
@min_probability_option
@click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="R",
    help="Cut where this share of what indexers' terms would match is kept, such as 0.8.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Only the best N. [default: {_TABLE_ROWS} in a table]",
)
@click.option("--all", "show_all", is_flag=True, help="Show every hit in the table too.")
@logic_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "jsonl", "csv", "ris", "pmids"], case_sensitive=False),
    help="[default: table, or what the name of --output implies]",
)
@click.option(
    "-o", "--output", type=NEW_FILE, help="Write the hits to this file, which appears only once it is whole."
)
@known_option
@click.option(
    "--exclude", type=EXISTING_FILE, multiple=True, help="Leave out the citations of an earlier export."
)
@click.option("--report", type=NEW_FILE, help="Write a search record for PRISMA-S to this file.")
@engine_options
def query(
    given: GivenStrategy,
    min_probability: float | None,
    recall: float | None,
    limit: int | None,
    show_all: bool,
    logic: str,
    form: str | None,
    output: Path | None,
    known: Path | None,
    exclude: tuple[Path, ...],
    report: Path | None,
    address: Address,
    index: str,
) -> None:
    """Run an Ovid or PubMed strategy, and list its hits from the most probable down.

    With no cut, the hits include everything that classic Boolean search finds.
    """
    if min_probability is not None and recall is not None:
        raise click.UsageError("Give --min-probability or --recall, but not both.")
    if limit is not None and show_all:
        raise click.UsageError("Give --limit or --all, but not both.")
    targets = [path.resolve() for path in (output, report) if path]
    if len(set(targets) - {path.resolve() for path in (*exclude, known) if path}) < len(targets):
        raise click.UsageError("--output and --report each need a file that no other option names.")
    from probmesh.search import wording
    from probmesh.search.identifiers import read_listed

    form = form or _FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "", "table")
    if form == "table" and limit is None and not show_all:
        limit = _TABLE_ROWS
    studies = read_listed(known) if known else None
    excluded = [study for path in exclude for study in read_listed(path)]
    if exclude and not excluded:
        warn("the export to exclude lists no citation")
    if nameless := [study.place for study in excluded if not study.is_identified]:
        warn(f"{len(nameless):,} records to exclude have no PMID or DOI and may reappear; see {nameless[0]}")
    with ExitStack() as stack:
        stream = stack.enter_context(writing_output(output, for_excel=form == "csv"))
        record = stack.enter_context(writing_text(report)) if report else None
        opened = open_index(address, index)
        strategy = given.read(opened.translator)
        search = opened.search(
            strategy, logic=logic, min_probability=min_probability, recall=recall, exclude=excluded
        )
        stack.enter_context(search)
        for gap in search.gaps():
            note(f"Note: {wording.gap_note(gap)}")
        summary = wording.summary(search)
        _write_hits(search, form, limit, stream)
        notes = [f"Excluded the citations in {path.name}." for path in exclude]
        if limit is not None and limit < search.counts.kept.citations:
            notes.append(f"The list stops at {limit:,}; --all or an export gives every hit.")
        if not (search.counts.kept.citations or search.counts.below_cut.citations or search.counts.excluded):
            note("To see which line finds nothing, give the same strategy to mesh-search explain.")
        notes += wording.known_notes(search.known(studies)) if studies is not None else ()
        for sentence in (*summary, *notes):
            note(sentence)
        if record:
            from probmesh.search.report import search_record

            record.write(search_record(search, notes))


def _write_hits(search: "Search", form: str, limit: int | None, stream: TextIO) -> None:
    from probmesh.cli.tables import hit_rows
    from probmesh.search.exports import export

    if form == "table":
        stream.writelines(f"{row}\n" for row in hit_rows(search.hits(limit)))
    else:
        export(search, form, stream, limit)
    stream.flush()
