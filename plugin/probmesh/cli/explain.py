"""`mesh-search explain`."""

from pathlib import Path

import click

from probmesh.cli.base import Command, note
from probmesh.cli.options import engine_options, known_option
from probmesh.cli.strategy_input import GivenStrategy, logic_option, open_index, strategy_options
from probmesh.engine.address import Address


@click.command(cls=Command)
@strategy_options
@click.option(
    "--pmid", "--id", "identifier", metavar="PMID", help="Explain one citation's score, or why it is missed."
)
@known_option
@logic_option
@engine_options
def explain(
    given: GivenStrategy, identifier: str | None, known: Path | None, logic: str, address: Address, index: str
) -> None:
    """Show how each line of a strategy is read, with its hits.

    Binary counts what classic Boolean search finds. Expected is the sum of the probabilities. Possible
    counts the citations whose probability is above zero. Terms that the model predicts poorly are flagged.
    """
    from probmesh.cli import tables
    from probmesh.review.quality import weak_terms
    from probmesh.search import wording
    from probmesh.search.identifiers import read_listed

    studies = read_listed(known) if known else None
    opened = open_index(address, index)
    strategy = given.read(opened.translator)
    with opened.search(strategy, logic=logic) as search:
        note(f"Read as {strategy.syntax.label}, with {opened.vocabulary.label}.")
        rows = (
            tables.explanation_rows(search.explain(identifier))
            if identifier
            else tables.history_rows(search.history(), weak_terms(search))
        )
        for row in rows:
            click.echo(row)
        for gap in search.gaps():
            note(f"Note: {wording.gap_note(gap)}")
        for row in wording.known_notes(search.known(studies)) if studies is not None else ():
            click.echo(row)
