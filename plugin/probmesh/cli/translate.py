"""`mesh-search translate`."""

import json
from pathlib import Path

import click

from probmesh.cli.base import Command
from probmesh.cli.options import vocabulary_option
from probmesh.cli.strategy_input import GivenStrategy, logic_option, min_probability_option, strategy_options
from probmesh.engine.flavours import Flavour


@click.command(cls=Command)
@strategy_options
@min_probability_option
@logic_option
@vocabulary_option
@click.option(
    "--engine",
    type=click.Choice(Flavour, case_sensitive=False),
    default=Flavour.ELASTICSEARCH,
    show_default=True,
    help="Matters only for a wildcard inside a phrase.",
)
def translate(
    given: GivenStrategy,
    min_probability: float | None,
    logic: str,
    vocabulary_file: Path | None,
    engine: Flavour,
) -> None:
    """Print a strategy as a search request's body. No engine is needed."""
    from probmesh.dsl.translator import Logic, Translator
    from probmesh.vocabulary import load_vocabulary

    translator = Translator(load_vocabulary(vocabulary_file), flavour=engine)
    clause = translator.query(given.read(translator.vocabulary).node, Logic(logic), min_probability)
    click.echo(json.dumps({"query": clause}, indent=2, ensure_ascii=False))
