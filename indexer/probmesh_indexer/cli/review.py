"""`mesh-model review`."""

import getpass
from datetime import datetime
from itertools import islice
from pathlib import Path

import click

from probmesh.cli.base import Group, note, warn
from probmesh.cli.options import EXISTING_FILE, NEW_FILE, engine_options
from probmesh.cli.strategy_input import GivenStrategy, open_index, read_strategy
from probmesh.engine.address import Address
from probmesh.errors import InputError
from probmesh.files import writing_output

_QUESTIONS = 1000
# With people assigning the terms below this, Guo et al.'s searches reached a precision and recall of 0.95.
_POLICY_F1 = 0.8
_PROBLEMS_SHOWN = 50

_reviewer_option = click.option(
    "--reviewer",
    metavar="NAME",
    help="Who is answering. [default: the engine's username, or this computer's]",
)


@click.group(cls=Group)
def review() -> None:
    """Put the model's doubtful terms to people, and apply their answers."""


@review.command()
@click.argument("texts", metavar="[STRATEGY]...", nargs=-1)
@click.option(
    "-f", "--file", "files", multiple=True, type=EXISTING_FILE, help="A strategy's file. Repeatable."
)
@click.option("--ignore-unknown", is_flag=True, help="Let an unknown heading match nothing, with a warning.")
@click.option(
    "--below-f1",
    type=click.FloatRange(min=0),
    metavar="F1",
    help=f"Ask about every term whose validation F1 is lower. [default: {_POLICY_F1} with no strategy]",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help=f"[default: {_QUESTIONS}]")
@click.option("--all", "show_all", is_flag=True, help="List every question.")
@click.option("-o", "--output", type=NEW_FILE, help="Write the CSV to this new file.")
@engine_options
def queue(
    texts: tuple[str, ...],
    files: tuple[Path, ...],
    ignore_unknown: bool,
    below_f1: float | None,
    limit: int | None,
    show_all: bool,
    output: Path | None,
    address: Address,
    index: str,
) -> None:
    """List questions as CSV, with an empty column for the answers.

    For strategies, those that should remove the most search error come first. With --below-f1, or with no
    strategy, they are on the terms that the model predicts poorly, a citation at a time.
    """
    from probmesh.review import queues
    from probmesh.review.sheets import write_questions

    if limit and show_all:
        raise click.UsageError("Give --limit or --all, but not both.")
    if output and output.is_file() and output.stat().st_size:
        raise InputError(f"{output} exists, and may hold answers: name a new file")
    opened, limit = open_index(address, index), None if show_all else limit or _QUESTIONS
    given = [GivenStrategy(text, None, ignore_unknown) for text in (*texts, *map(read_strategy, files))]
    strategies = [one.read(opened.translator) for one in given]
    questions = (
        queues.by_value(opened, strategies, limit)
        if strategies and below_f1 is None
        else islice(queues.by_policy(opened, _POLICY_F1 if below_f1 is None else below_f1, strategies), limit)
    )
    with writing_output(output, for_excel=True) as stream:
        note(f"Questions: {(count := write_questions(questions, stream)):,}.")
    if count == limit:
        note(f"The list stops at {limit:,}. Ask again once these are answered, or give --all.")


@review.command()
@click.argument("file", type=EXISTING_FILE)
@_reviewer_option
@engine_options
def apply(file: Path, reviewer: str | None, address: Address, index: str) -> None:
    """Apply a sheet with the columns pmid, term and answer (yes, no or unsure), as CSV or a workbook.

    A row that cannot be applied is named, the others are applied, and the exit status is 1.
    """
    from probmesh.review.recording import record
    from probmesh.review.sheets import read_sheet
    from probmesh.search.exports import one_line

    opened = open_index(address, index)
    exact_ids = opened.stored.profile.is_enriched
    sheet = read_sheet(file, opened.vocabulary, _who(reviewer, address), exact_ids=exact_ids)
    recorded = record(opened, sheet.answers)
    note(f"Answers: {recorded.new:,} new, {recorded.unchanged:,} known already, {sheet.blank:,} left blank.")
    if problems := [*sheet.problems, *(f"{index} has no citation {key}" for key in recorded.unknown)]:
        for problem in problems[:_PROBLEMS_SHOWN]:
            warn(one_line(problem))
        raise InputError(f"{file}: problems: {len(problems):,}. Mend those rows, and apply the file again.")


@review.command()
@click.argument("file", type=EXISTING_FILE, required=False)
@click.option("--pmid", "--id", "identifier", metavar="PMID", help="Only this citation's.")
@click.option("--term", help="Only those on this term, by its key or name.")
@click.option("--by", "author", metavar="NAME", help="Only this reviewer's.")
@click.option("--since", type=click.DateTime(), metavar="DATE", help="Only those since this local time.")
@_reviewer_option
@engine_options
def undo(
    file: Path | None,
    identifier: str | None,
    term: str | None,
    author: str | None,
    since: datetime | None,
    reviewer: str | None,
    address: Address,
    index: str,
) -> None:
    """Withdraw the answers of a sheet, or those that the options pick. Their terms are as before again."""
    from probmesh.index.term_names import term_named
    from probmesh.index.terms import parse_key
    from probmesh.review import recording
    from probmesh.review.answers import Answer
    from probmesh.review.sheets import read_sheet

    if not (file or identifier or term or author or since):
        raise click.UsageError("Give a sheet, or --pmid, --term, --by or --since.")
    opened, who = open_index(address, index), _who(reviewer, address)
    sheet = file and read_sheet(file, opened.vocabulary, who, exact_ids=opened.stored.profile.is_enriched)
    if sheet and sheet.problems:
        raise InputError(f"{file}: {sheet.problems[0]}")
    wanted = term and (parse_key(term) or term_named(term, opened.vocabulary))

    def is_meant(key: str, answer: Answer) -> bool:
        return (
            (not sheet or any(own.term == answer.term for own in sheet.answers.get(key, ())))
            and identifier in (None, key)
            and author in (None, answer.reviewer)
            and (not wanted or parse_key(answer.term) == wanted)
            and (not since or datetime.fromisoformat(answer.time) >= since.astimezone())
        )

    note(f"Answers undone: {recording.undo(opened, is_meant, who):,}.")


@review.command()
@click.option("--history", is_flag=True, help="Also list the answers that were replaced or undone.")
@click.option("--citations", is_flag=True, help="Write the reviewed citations instead, for mesh-model train.")
@click.option("-o", "--output", type=NEW_FILE, help="Write to this file.")
@engine_options
def export(history: bool, citations: bool, output: Path | None, address: Address, index: str) -> None:
    """List the answers, with who gave each and when, as CSV that `apply` reads."""
    from probmesh.review.answers import standing
    from probmesh.review.log import AnswerLog
    from probmesh.review.sheets import write_answers
    from probmesh_indexer.training.reviewed import write_reviewed

    if history and citations:
        raise click.UsageError("Give --history or --citations, but not both.")
    opened = open_index(address, index)
    with writing_output(output, for_excel=not citations) as stream:
        if citations:
            note(f"Reviewed citations: {write_reviewed(opened, stream):,}.")
        else:
            histories = sorted(AnswerLog(opened.connection, opened.stored.profile).everything())
            answers = [(key, one) for key, own in histories for one in (own if history else standing(own))]
            write_answers(answers, opened.vocabulary, stream)
            note(f"Answers: {len(answers):,}.")


def _who(reviewer: str | None, address: Address) -> str:
    try:
        return reviewer or address.checked().username or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("this computer's user has no name: give --reviewer") from None
