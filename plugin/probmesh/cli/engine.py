"""`mesh-search engine`."""

import click

from probmesh.cli.base import Group, note


@click.group(cls=Group)
def engine() -> None:
    """Manage the local engine, which other commands start when they need it."""


@engine.command()
def start() -> None:
    """Start it, installing it the first time, and print its URL."""
    from probmesh.engine.local import LocalEngine

    click.echo(LocalEngine().start(note))


@engine.command()
def stop() -> None:
    """Stop it. Its indices are kept."""
    from probmesh.engine.local import LocalEngine

    note("Stopped the local engine." if LocalEngine().stop() else "The local engine was not running.")


@engine.command()
def status() -> None:
    """Say whether it is running, and where its files are."""
    from probmesh.engine.local import LocalEngine

    local = LocalEngine()
    click.echo(f"running at {url}" if (url := local.url()) else "stopped")
    note(f"OpenSearch {local.version}, with its files in {local.folder}")
