"""How a command is given its strategy."""

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from probmesh.cli.base import note, warn
from probmesh.cli.options import with_options
from probmesh.engine.address import Address
from probmesh.files import read_text
from probmesh.strategy.statement import Syntax

if TYPE_CHECKING:
    from probmesh.dsl.translator import Translator
    from probmesh.search.index import Index
    from probmesh.strategy.reading import Strategy

logic_option = click.option(
    "--logic",
    type=click.Choice(["probabilistic", "binary"], case_sensitive=False),
    default="probabilistic",
    show_default=True,
    help="binary is classic Boolean search.",
)
min_probability_option = click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave out hits that are less probable.",
)

_OPTIONS = (
    click.argument("text", metavar="[STRATEGY]", required=False),
    click.option(
        "-f",
        "--file",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
        help="A text file that holds the strategy, or - for standard input.",
    ),
    click.option(
        "--syntax", type=click.Choice(Syntax, case_sensitive=False), help="[default: told from the text]"
    ),
    click.option(
        "--ignore-unknown", is_flag=True, help="Let an unknown heading match nothing, with a warning."
    ),
)


@dataclass(frozen=True, slots=True)
class GivenStrategy:
    text: str
    syntax: Syntax | None
    ignore_unknown: bool

    def read(self, translator: "Translator") -> "Strategy":
        strategy = translator.read(self.text, syntax=self.syntax, ignore_unknown=self.ignore_unknown)
        for warning in strategy.warnings:
            warn(warning)
        return strategy


def optional_strategy_options(command: Callable[..., None]) -> Callable[..., None]:
    return strategy_options(command, is_optional=True)


def strategy_options(command: Callable[..., None], *, is_optional: bool = False) -> Callable[..., None]:
    """Give a command its strategy as `given`."""

    @functools.wraps(command)
    def with_strategy(
        text: str | None, file: Path | None, syntax: Syntax | None, ignore_unknown: bool, **rest: Any
    ) -> None:
        from probmesh.vocabulary import packaged_vocabulary

        # zlib runs without the interpreter's lock, so this overlaps with the imports that follow.
        threading.Thread(target=packaged_vocabulary().preload).start()
        if is_optional and text is None and file is None:
            return command(given=None, **rest)
        if (text is None) == (file is None):
            raise click.UsageError("Give a strategy, or its file with -f, but not both.")
        text = read_strategy(file) if file else text or ""
        return command(given=GivenStrategy(text, syntax, ignore_unknown), **rest)

    return with_options(with_strategy, _OPTIONS)


def read_strategy(file: Path) -> str:
    """One character past the limit is enough to have the strategy refused."""
    from probmesh.strategy.layout.statements import MAX_CHARACTERS

    return read_text(file, MAX_CHARACTERS + 1)


def open_index(address: Address, name: str) -> "Index":
    from probmesh.engine.connection import Connection
    from probmesh.search.index import Index

    return Index(Connection(address, note), name)
