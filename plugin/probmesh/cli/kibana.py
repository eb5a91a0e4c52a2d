"""`mesh-search kibana`."""

from dataclasses import replace
from pathlib import Path

import click

from probmesh.cli.base import Command, note
from probmesh.cli.options import NEW_FILE, engine_options
from probmesh.cli.strategy_input import (
    GivenStrategy,
    min_probability_option,
    open_index,
    optional_strategy_options,
)
from probmesh.engine.address import Address
from probmesh.files import writing_text

_LONGEST_TITLE = 60


@click.command(cls=Command)
@optional_strategy_options
@min_probability_option
@click.option("--title", help="For the saved search and the dashboard. [default: the strategy's start]")
@click.option("-o", "--output", type=NEW_FILE, help="Write the objects to this .ndjson file.")
@click.option(
    "--kibana", "kibana_url", metavar="URL", help="Import them here, with the engine's credentials."
)
@click.option("--overwrite", is_flag=True, help="Replace the objects of an earlier import.")
@engine_options
def kibana(
    given: GivenStrategy | None,
    min_probability: float | None,
    title: str | None,
    output: Path | None,
    kibana_url: str | None,
    overwrite: bool,
    address: Address,
    index: str,
) -> None:
    """Write or import a data view, a saved search ranked by probability, and a dashboard.

    They need no gateway. With no strategy, they show all citations.
    """
    from probmesh.kibana.importing import Kibana
    from probmesh.kibana.objects import as_lines, saved_objects

    if min_probability is not None and not given:
        raise click.UsageError("--min-probability needs a strategy.")
    opened = open_index(address, index)
    strategy = given.read(opened.translator) if given else None
    query = opened.translate(strategy, min_probability=min_probability) if strategy else None
    text = given.text.strip() if given else ""
    title = title or f"MeSH: {' '.join(text.split())[:_LONGEST_TITLE] or index}"
    objects = saved_objects(index, opened.stored.profile, title, query, text)
    if output:
        with writing_text(output) as stream:
            stream.write(as_lines(objects))
    if kibana_url:
        server = Kibana(replace(opened.connection.address, url=kibana_url, cloud_id=None))
        server.take(objects, overwrite=overwrite)
        note(f"Imported. The dashboard is at {server.url}/app/dashboards#/view/{objects[-1]['id']}")
        return
    if not output:
        click.echo(as_lines(objects), nl=False)
    note("Import these in Kibana, under Stack Management, Saved Objects.")
