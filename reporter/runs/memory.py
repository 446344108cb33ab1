"""Refusing a table that is too large to analyse here, before the system kills the run."""

from contextlib import suppress
from pathlib import Path

from reporter.errors import InputError

# The least that an analysis holds for each cell: the table, its matrix, the training rows and a fold's filled copy.
BYTES_PER_CELL = 32
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def limit() -> int:
    """The bytes that this process may hope to use: the machine's memory, or its container's if that is less."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    with suppress(ImportError):
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return min(size for size in limits if size > 0)


def check(rows: int, columns: int) -> None:
    needed, available = rows * columns * BYTES_PER_CELL, limit()
    if needed > available:
        raise InputError(
            f"Analysing {rows:,} rows of {columns:,} columns needs at least {needed / 1e9:.1f} GB of memory, and "
            f"{available / 1e9:.1f} GB is all there is. Use a random sample of under "
            f"{available // (columns * BYTES_PER_CELL * 4):,} rows, fewer columns, or a machine with more memory."
        )
