"""Options that several commands share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from probmesh.engine.address import Address
from probmesh.index.profile import default_index

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

vocabulary_option = click.option(
    "--vocabulary",
    "vocabulary_file",
    type=EXISTING_FILE,
    help="NLM's descriptor XML, plain or gzip, in place of the packaged MeSH.",
)

known_option = click.option(
    "--known",
    type=EXISTING_FILE,
    help="A list of studies known to be relevant: say where each ranks or is lost.",
)

_ENGINE_OPTIONS = (
    click.option("--index", default=default_index, help="Or PROBMESH_INDEX. [default: probmesh]"),
    click.option("--url", help="Elasticsearch or OpenSearch. Or PROBMESH_URL. [default: the local engine]"),
    click.option("--cloud-id", help="An Elastic Cloud deployment. Or PROBMESH_CLOUD_ID."),
    click.option(
        "--ca-file",
        type=click.Path(exists=True),
        help="The authority behind the engine's certificate. Or PROBMESH_CA_FILE.",
    ),
)
_CREDENTIAL_OPTIONS = (
    click.option("--api-key", help="Or PROBMESH_API_KEY, which other users of this computer cannot see."),
    click.option("--username", help="Or PROBMESH_USERNAME."),
    click.option("--password", help="Or PROBMESH_PASSWORD, which other users of this computer cannot see."),
)


def engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `index`, and the connection's settings as one `address`."""
    return engine_options_without_credentials(command, _CREDENTIAL_OPTIONS)


def engine_options_without_credentials(
    command: Callable[..., None], further: Sequence[Callable[[Any], Any]] = ()
) -> Callable[..., None]:
    @functools.wraps(command)
    def with_address(**arguments: Any) -> None:
        given = {field.name: arguments.pop(field.name, None) for field in fields(Address)}
        command(address=Address.from_environment(**given), **arguments)

    return with_options(with_address, (*_ENGINE_OPTIONS, *further))


def with_options(
    command: Callable[..., None], options: Sequence[Callable[[Any], Any]]
) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command
