"""Nested dataclasses of arrays as one NumPy archive. Nothing is pickled, so loading runs no code."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import count, takewhile
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array

T = TypeVar("T")


def pack(value: object, *, compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(
        buffer, allow_pickle=False, **dict(_flatten(value, "model"))
    )
    return buffer.getvalue()


def unpack(kind: type[T], content: bytes) -> T:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return cast(T, _rebuild(kind, "model", arrays))


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Array]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{name}.{field.name}")
    elif isinstance(value, tuple):
        for place, item in enumerate(value):
            yield from _flatten(item, f"{name}.{place}")
    elif isinstance(value, csr_array):
        halves = value.data.clip(-60_000, 60_000).astype(np.float16)
        data = halves if np.array_equal(halves, value.data) else value.data
        yield f"{name}.shape", np.array(value.shape)
        yield f"{name}.starts", value.indptr.astype(np.int32)
        # Columns rise within a row, so their gaps are small numbers.
        yield f"{name}.gaps", _planes(np.diff(value.indices, prepend=0).astype("<i4"))
        yield f"{name}.values", data
    else:
        yield name, value


def _rebuild(kind: Any, name: str, arrays: Mapping[str, Array]) -> Any:
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        parts = {f.name: _rebuild(hints[f.name], f"{name}.{f.name}", arrays) for f in fields(kind)}
        return cast(Any, kind)(**parts)
    if get_origin(kind) is tuple:
        items = (f"{name}.{place}" for place in count())
        present = takewhile(lambda item: any(key.startswith(f"{item}.") for key in arrays), items)
        return tuple(_rebuild(get_args(kind)[0], item, arrays) for item in present)
    if kind is csr_array:
        columns = np.column_stack(tuple(arrays[f"{name}.gaps"])).view("<i4").cumsum(dtype=np.int32)
        values = arrays[f"{name}.values"].astype(np.float32)
        matrix = csr_array((values, columns, arrays[f"{name}.starts"]), shape=tuple(arrays[f"{name}.shape"]))
        matrix.check_format()
        return matrix
    return arrays[name]


def _planes(numbers: Array) -> Array:
    """All first bytes, then all second bytes and so on, which compresses far better."""
    return np.ascontiguousarray(numbers.view(np.uint8).reshape(-1, numbers.itemsize).T)
