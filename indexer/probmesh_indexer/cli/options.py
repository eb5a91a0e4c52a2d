"""Options that `mesh-ingest` and the `mesh-model` commands share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from probmesh.cli.base import note, warn
from probmesh.errors import InputError, ProbmeshError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Model
from probmesh_indexer.kinds import Kind
from probmesh_indexer.models import BUILTIN, load_model
from probmesh_indexer.settings import Settings

if TYPE_CHECKING:
    from probmesh_indexer.sources.source import Source

SETTING_OPTIONS = {"base": "--base", "members": "--member"}
MODEL_HELP = "builtin, a model's folder, the hub's OWNER/NAME of a classifier, or triton://HOST:PORT/NAME."


class _SourceType(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from probmesh_indexer.sources.finding import REMOTE

        return value if REMOTE.match(str(value)) else super().convert(value, param, ctx)


class _VocabularyType(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value != "nlm:mesh":
            return super().convert(value, param, ctx)
        from probmesh_indexer.sources.nlm_files import current_mesh

        try:
            path = current_mesh()
        except ProbmeshError as error:
            raise click.ClickException(str(error)) from error
        note(f"NLM's current MeSH is in {path}.")
        return path


SOURCE = _SourceType(exists=True, allow_dash=True)

sources_argument = click.argument("arguments", metavar="SOURCE...", nargs=-1, required=True, type=SOURCE)
vocabulary_option = click.option(
    "--vocabulary",
    "vocabulary_file",
    type=_VocabularyType(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE|nlm:mesh",
    help="NLM's descriptor XML, plain or gzip, or its current one, in place of the packaged MeSH.",
)
model_option = click.option(
    "--model", default=BUILTIN, show_default=True, metavar="NAME|DIR", help=MODEL_HELP
)
automated_option = click.option(
    "--include-automated", is_flag=True, help="Also use citations whose headings NLM's software assigned."
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(min=1),
    help="Processes that index. [default: enough for all cores; one for a neural model]",
)


def sources_of(arguments: Sequence[str]) -> list["Source"]:
    from probmesh_indexer.sources.finding import find_sources

    return find_sources(arguments, note)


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
