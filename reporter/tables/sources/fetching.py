"""A source's content and its fingerprint. Importing this module is cheap."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from reporter.errors import InputError
from reporter.tables import limits
from reporter.tables.sources.source import is_database, local_path, naming

if TYPE_CHECKING:
    from reporter.settings import Reading


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            yield file
    except FileNotFoundError as error:
        raise InputError("there is no such file.") from error
    except OSError as error:
        raise InputError(f"{(error.strerror or 'it cannot be opened').lower()}.") from error


def fetch(data: str, timeout: float) -> bytes:
    """The bytes of a file or an http(s) URL."""
    if path := local_path(data):
        with _opened(path) as file:
            content = file.read() if path.is_file() else file.read(limits.MAX_BYTES + 1)  # A pipe has no size.
            limits.check_bytes(len(content))
            return content
    from reporter.tables.sources.web import download

    return download(data, timeout)


def fingerprint(reading: "Reading") -> str:
    """The SHA-256 of the content, as `Source.sha256` records it. A remote source is fetched to find it."""
    data = reading.data or ""
    with naming(data):
        if is_database(data):
            from reporter.tables.sources.database import run_query

            return run_query(reading).sha256
        if path := local_path(data):
            with _opened(path) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        return hashlib.sha256(fetch(data, reading.timeout)).hexdigest()
