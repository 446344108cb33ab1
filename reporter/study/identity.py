"""Keys that identify a row or group by what it holds, so that its side of the split ignores its position."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from reporter.study.sample import Sample
from reporter.tables.table import Column, Table

# Equal rows count as coincidence when independent columns would produce such a pair this often.
CHANCE_OF_A_TWIN = 0.05
FEWEST_REPEATED = 15
# File formats disagree about the last digits of a number, so a row's key ignores this many low bits.
UNRELIABLE_BITS = 20


def mix(keys: np.ndarray, salt: int = 0) -> np.ndarray:
    """The SplitMix64 finaliser: 64-bit keys that look independent for different inputs or salts."""
    z = keys.astype(np.uint64) + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def combine(parts: Iterable[np.ndarray]) -> np.ndarray:
    """One key a row from several."""
    keys = np.zeros(1, np.uint64)
    for part in parts:
        keys = mix(keys ^ part)
    return keys


def bits(values: np.ndarray) -> np.ndarray:
    """Numbers as keys, with one key for every NaN and one for both zeros."""
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)


def value_keys(column: Column) -> np.ndarray:
    """Levels are keyed by their text, since their positions shift when a new level appears."""
    if column.kind in ("numeric", "date"):
        return bits(column.numbers())
    digests = b"".join(
        hashlib.blake2b(level.encode(errors="replace"), digest_size=8).digest() for level in column.levels
    )
    return np.frombuffer(digests + bytes(8), "<u8")[column.values]


def group_keys(columns: Sequence[Column]) -> np.ndarray:
    """Equal for rows that agree in all these columns."""
    return combine(value_keys(column) for column in columns)


def content_keys(columns: Sequence[Column]) -> np.ndarray:
    """Equal for rows that hold the same, apart from row numbers and constants, which change while a row does not."""
    return combine(_rounded_keys(column) for column in [c for c in columns if not _is_incidental(c)] or columns)


def row_keys(table: Table) -> np.ndarray:
    """A distinct key for each row, from all its columns, so that choosing other predictors keeps the same test rows."""
    keys = content_keys(table.columns)
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    occurrence = np.empty(len(keys), np.uint64)
    occurrence[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return mix(keys + occurrence)


def duplicate_units(sample: Sample) -> np.ndarray:
    """Numbers from 0, shared by rows that copy each other's predictors and response.

    Rows that are equal by coincidence, as in a table of a few factors, are separate observations and stay separate:
    holding out every (x, y) of one kind together would teach a model the opposite of what it is scored on.
    """
    n = len(sample)
    columns = [sample.y, *sample.x.T]
    keys = combine(bits(values) for values in columns)
    _, first, units, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    repeated = np.flatnonzero(sizes > 1)
    # Chance makes at most half of the counts even, so a factor common to them all shows a table that was repeated.
    copies = int(np.gcd.reduce(sizes)) if len(sizes) >= FEWEST_REPEATED else 1
    if copies > 1:
        return np.argsort(np.argsort(units, kind="stable")) // copies
    twins = np.full(len(repeated), float(len(sizes)))
    for values in columns:
        if not (twins > CHANCE_OF_A_TWIN).any():
            break
        ordered, wanted = np.sort(values), values[first[repeated]]
        twins *= (np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted)) / n
    coincidence = repeated[(twins > CHANCE_OF_A_TWIN) | (sizes[repeated] > max(10, n / 100))]
    if not len(coincidence):
        return units
    return np.unique(np.where(np.isin(units, coincidence), len(sizes) + np.arange(n), units), return_inverse=True)[1]


def _rounded_keys(column: Column) -> np.ndarray:
    if column.kind != "numeric":
        return value_keys(column)
    return (value_keys(column) + np.uint64(1 << (UNRELIABLE_BITS - 1))) >> np.uint64(UNRELIABLE_BITS)


def _is_incidental(column: Column) -> bool:
    """A constant, or whole numbers that count the rows in some order, perhaps with gaps where rows were left out."""
    values = column.numbers()
    if (values == values[0]).all() or column.missing.all():
        return True
    if column.kind != "numeric" or values.min() < 0 or not (values[:100] % 1 == 0).all():
        return False
    counts_rows = len(values) - 1 <= np.ptp(values) < 2 * len(values) or (np.diff(values) > 0).all()
    return bool(counts_rows and len(np.unique(values)) == len(values))
