"""Options that `mesh-ingest` and the `mesh-model` commands share."""

from collections.abc import Callable, Mapping

import click
import msgspec

from probmesh.cli.base import warn
from probmesh.cli.options import EXISTING_FILE
from probmesh.errors import InputError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.kinds import Kind
from probmesh_indexer.models import BUILTIN, Model, load_model
from probmesh_indexer.settings import Settings

SETTING_OPTIONS = {"base": "--base", "members": "--member"}
MODEL_HELP = "builtin, a model's folder, or the hub's OWNER/NAME of a classifier."

files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_FILE)
model_option = click.option(
    "--model", default=BUILTIN, show_default=True, metavar="NAME|DIR", help=MODEL_HELP
)
automated_option = click.option(
    "--include-automated", is_flag=True, help="Also use citations whose headings NLM's software assigned."
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(min=1),
    help="Processes that index. [default: one per core, up to 8; one for a neural model]",
)


def load_noting(name: str, vocabulary: Vocabulary | None) -> Model:
    return load_model(name, vocabulary, warn)


def set_option(text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help=text)


def read_settings(kind: Kind, assignments: tuple[str, ...], options: Mapping[str, object]) -> Settings:
    values = {name: value for name, value in options.items() if value not in (None, ())}
    for assignment in assignments:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, and {assignment!r} has no value")
        values[name.strip().replace("-", "_")] = value.strip()
    known = kind.settings.__struct_fields__
    if unknown := [SETTING_OPTIONS.get(name, name) for name in values if name not in known]:
        raise InputError(f"a {kind.name} model takes no {unknown[0]}; see mesh-model train --help")
    if "members" in known and "members" not in values:
        raise InputError("a stack needs a neural model to join it: give --member")
    try:
        return msgspec.convert(values, kind.settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"a setting is wrong: {error}".replace("$.", "")) from error
