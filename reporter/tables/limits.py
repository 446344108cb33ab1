"""The largest input that is read. Each limit is checked before the memory for it is taken."""

from reporter.errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000


def check_bytes(size: int, what: str = "it is") -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} over the limit of {MAX_BYTES / 1024**3:g} GB. Save a sample of the rows, or fewer columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"it has {count:,} {what}, over the limit of {limit:,}. Save a sample of the rows, or fewer columns."
            )
