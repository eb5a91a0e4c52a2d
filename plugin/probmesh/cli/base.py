"""Click commands that report a user's mistakes without a traceback."""

import errno
import gc
import io
import sys
from typing import Any

import click

from probmesh.errors import ProbmeshError

_ALLOCATIONS_PER_COLLECTION = 200_000


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.context_settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a program. Collecting garbage while modules load, and at exit, would slow every search."""
        # The engine's client would import aiohttp if it could, which is a fifth of a search's time.
        sys.modules.setdefault("aiohttp", None)  # type: ignore[arg-type]
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Results are data for other programs, so they must not depend on the locale.
            sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="", write_through=False)
        try:
            return super().invoke(ctx)
        except ProbmeshError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


class Group(Command, click.Group):
    command_class = Command
    group_class = type


def allow_aiohttp() -> None:
    if sys.modules.get("aiohttp", True) is None:
        del sys.modules["aiohttp"]


def note(message: str) -> None:
    click.echo(message, err=True)


def warn(message: str) -> None:
    note(f"Warning: {message}")
