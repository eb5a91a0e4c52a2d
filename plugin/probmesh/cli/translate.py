"""`mesh-search translate`."""

import json
from pathlib import Path

import click
from click.core import ParameterSource

from probmesh.cli.base import Command
from probmesh.cli.options import engine_options, vocabulary_option
from probmesh.cli.strategy_input import (
    GivenStrategy,
    logic_option,
    min_probability_option,
    open_index,
    strategy_options,
)
from probmesh.engine.address import Address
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
@engine_options
@click.pass_context
def translate(
    context: click.Context,
    given: GivenStrategy,
    min_probability: float | None,
    logic: str,
    vocabulary_file: Path | None,
    engine: Flavour,
    address: Address,
    index: str,
) -> None:
    """Print a strategy as a search request's body.

    No engine is needed. With --index, the query suits that index's vocabulary, fields and engine.
    """
    from probmesh.dsl.translator import Logic, Translator
    from probmesh.vocabulary import load_vocabulary

    if context.get_parameter_source("index") is ParameterSource.DEFAULT:
        translator = Translator(load_vocabulary(vocabulary_file), flavour=engine)
    elif vocabulary_file:
        raise click.UsageError("Give --index or --vocabulary, but not both.")
    else:
        translator = open_index(address, index).translator
    clause = translator.query(given.read(translator).node, Logic(logic), min_probability)
    click.echo(json.dumps({"query": clause}, indent=2, ensure_ascii=False))
