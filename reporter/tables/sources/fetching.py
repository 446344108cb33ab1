"""A source's content and its fingerprint. Importing this module is cheap."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from reporter.errors import InputError, Public
from reporter.tables import limits
from reporter.tables.sources.source import is_database, is_pattern, joined, local_path, local_paths, naming

if TYPE_CHECKING:
    from reporter.settings import Reading


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            yield file
    except FileNotFoundError as error:
        raise InputError(Public("there is no such file.")) from error
    except OSError as error:
        raise InputError(Public(f"{(error.strerror or 'it cannot be opened').lower()}.")) from error


def fetch(data: str, timeout: float) -> tuple[bytes, str | None]:
    """The bytes of a file or an http(s) URL, and their charset if a server names one."""
    if path := local_path(data):
        with _opened(path) as file:
            content = file.read() if path.is_file() else file.read(limits.MAX_BYTES + 1)  # A pipe has no size.
            limits.check_bytes(len(content))
            return content, None
    from reporter.tables.sources.web import download

    return download(data, timeout)


def matching_files(pattern: str) -> list[Path]:
    if not (paths := local_paths(pattern)):
        raise InputError(Public("no file matches it."))
    limits.check_bytes(sum(path.stat().st_size for path in paths), "together, its files are")
    return paths


def combined(digests: Iterable[str]) -> str:
    """The fingerprint of several files, from each one's."""
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    with _opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def fingerprint(reading: "Reading") -> str:
    """The SHA-256 of the content, as `Source.sha256` records it. A remote source is fetched to find it."""
    if reading.joined:
        parts = (reading.model_copy(update={"joined": {}}), *joined(reading).values())
        return combined(map(fingerprint, parts))
    data = reading.data or ""
    with naming(data):
        if is_database(data):
            from reporter.tables.sources.database import run_query

            return run_query(reading).sha256
        if is_pattern(data):
            return combined(map(_file_digest, matching_files(data)))
        path = local_path(data)
        return _file_digest(path) if path else hashlib.sha256(fetch(data, reading.timeout)[0]).hexdigest()
