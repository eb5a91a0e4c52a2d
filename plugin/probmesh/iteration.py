"""Small helpers for lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 64) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def listed(value: Any) -> list[Any]:
    """The engine takes one value in place of a list, and null for an empty one."""
    return value if isinstance(value, list) else [] if value is None else [value]
