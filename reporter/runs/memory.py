"""Refusing a table that is too large to analyse here, before the system kills the run."""

from contextlib import suppress
from pathlib import Path

from reporter.errors import InputError
from reporter.parallel import machine

# Bytes a cell, at the least: for a column that is only read, and for one that even a linear model alone uses.
READ_BYTES = 16
MODELLED_BYTES = 64
# What the whole suite may take, on which the advice rests.
AMPLE_BYTES = 200
# Reading holds a file's bytes, its cells and their typed values together.
FILE_COPIES = 3


def check_files(data: str, paths: list[Path]) -> None:
    # The reader says what is wrong with a file that cannot be found.
    with suppress(OSError):
        _require(
            FILE_COPIES * sum(path.stat().st_size for path in paths), f"Reading {data}", "a random sample of its rows"
        )


def check_table(rows: int, columns: int, modelled: int) -> None:
    needed = rows * (modelled * MODELLED_BYTES + (columns - modelled) * READ_BYTES)
    fitting = machine.memory() // (columns * AMPLE_BYTES)
    _require(needed, f"Analysing {rows:,} rows of {columns:,} columns", f"a random sample of up to {fitting:,} rows")


def _require(needed: int, task: str, sample: str) -> None:
    if needed > (available := machine.memory()):
        raise InputError(
            f"{task} needs at least {needed / 1e9:.1f} GB of memory, and only {available / 1e9:.1f} GB is allowed "
            f"here. Use {sample}, fewer columns, or a machine with more memory."
        )
