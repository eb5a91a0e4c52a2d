"""Reading users' files, writing files whole, and the folders that probmesh owns."""

import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from probmesh.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Report whatever goes wrong with a file as an InputError that names it."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name}: not UTF-8 text; save it again as plain text in the UTF-8 encoding"
        ) from error
    except _gzip_errors() as error:
        raise InputError(f"{name}: the gzip file is damaged or cut short") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _gzip_errors() -> tuple[type[Exception], ...]:
    # A search reads no gzip, and should not wait for this import.
    from isal import igzip, isal_zlib

    return EOFError, zlib.error, cast(type[Exception], isal_zlib.error), igzip.BadGzipFile


def read_text(path: Path, most_characters: int = -1, errors: str = "strict") -> str:
    """The start of a UTF-8 file, or of standard input if the path is `-`."""
    source = os.dup(0) if str(path) == "-" else path
    with reading(path), open(source, encoding="utf-8-sig", errors=errors) as file:  # noqa: PTH123
        text = file.read(most_characters)
        if "\0" in text:
            raise UnicodeError
        return text


def open_decompressed(raw: io.BufferedReader) -> io.BufferedReader:
    """The content, plain or gzip. Its `peek` gives a whole buffer, even from a pipe."""
    from isal import igzip

    content = igzip.IGzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
    return io.BufferedReader(cast(io.RawIOBase, content), 1 << 17)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name, so that a failure leaves any earlier file as it was."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with reading(path):
            stream = partial.open("wb")
        with stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_text(path: Path, *, for_excel: bool = False) -> Iterator[TextIO]:
    """Excel reads a file as UTF-8 only if it starts with a byte order mark."""
    encoding = "utf-8-sig" if for_excel else "utf-8"
    with writing(path) as file, io.TextIOWrapper(file, encoding, errors="replace", newline="") as stream:
        yield stream


def writing_output(path: Path | None, *, for_excel: bool = False) -> AbstractContextManager[TextIO]:
    """The file, or standard output if none is named."""
    return writing_text(path, for_excel=for_excel) if path else nullcontext(sys.stdout)


def home_folder() -> Path:
    """Where the local engine and its indices live."""
    import platformdirs

    return (
        Path(os.environ.get("PROBMESH_HOME") or platformdirs.user_data_dir("probmesh")).expanduser().resolve()
    )


def cached_bytes(name: str, make: Callable[[], bytes]) -> bytes:
    """The cached file of this name, made if it is absent. A cache that cannot be written only costs time."""
    path = home_folder() / "cache" / name
    with suppress(OSError):
        return path.read_bytes()
    content = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path) as stream:
            stream.write(content)
    return content
