"""Waits out an outage of the engine, of Triton or of NLM."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_delay,
    wait_random_exponential,
)

from probmesh.errors import InputError, Outage

T = TypeVar("T")

# Two writers that met, or a moment's back-pressure, are not worth a word.
_TELL_AT_ATTEMPT = 6


def patiently(attempt: Callable[[], T], seconds: float | None = None) -> T:
    """Call it until it raises no Outage, or until patience runs out."""
    return Retrying(
        retry=retry_if_exception_type(Outage),
        wait=wait_random_exponential(multiplier=0.1, max=10),
        stop=stop_after_delay(seconds or seconds_in("PROBMESH_PATIENCE", 600)),
        before_sleep=_tell,
        reraise=True,
    )(attempt)


def seconds_in(variable: str, default: float) -> float:
    try:
        return float(os.environ.get(variable) or default)
    except ValueError:
        raise InputError(f"{variable} must be a number of seconds") from None


def _tell(state: RetryCallState) -> None:
    if state.attempt_number == _TELL_AT_ATTEMPT and state.outcome:
        print(f"Warning: {state.outcome.exception()}. Trying again.", file=sys.stderr)
