"""Percentages in new rows, on the training rows' scale: 20%, 20 and 0.2 may all be the same."""

from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.tables.table import Column

# Bare numbers are taken on the other scale when the training values make that this many times as likely.
_DECISIVE = 100


def on_scale_of(column: Column, model: Column, signed: np.ndarray, formatted: np.ndarray) -> Column:
    """`signed` rows had a % sign, so 20 is 20%. `formatted` rows were cells shown as percentages, so 0.2 is."""
    known = model.values[~model.missing]
    in_fractions = any(note.code == "percent_cells" for note in model.notes)
    in_points = model.unit == "%" and not in_fractions
    values = np.where(formatted, column.values * 100, column.values)
    stated = signed | formatted
    if in_fractions or (not in_points and _are_fractions(known)):
        values = np.where(stated, values / 100, values)
    if in_points or in_fractions:
        values = np.where(stated, values, values * _factor(model.name, values[~stated], known, in_points))
    # 0.07 * 100 is not 7, and would lie outside a range that ends there.
    return replace(column, values=np.where(values == column.values, values, np.round(values, 12)))


def _are_fractions(known: np.ndarray) -> bool:
    return bool(len(known)) and np.quantile(np.abs(known), 0.9) <= 1


def _factor(name: str, bare: np.ndarray, known: np.ndarray, in_points: bool) -> float:
    """What brings numbers without a sign to the training scale, by a likelihood ratio."""
    other, sizes = 100 if in_points else 0.01, np.unique(np.abs(bare[np.abs(bare) > 0]))
    known = np.sort(np.abs(known[known != 0]))
    if not (len(sizes) and len(known)) or (in_points and not (sizes % 1).any()):
        return 1

    def near(points: np.ndarray) -> np.ndarray:
        """How many training values lie within a factor of two. None counts as a small part of one."""
        return np.searchsorted(known, 2 * points, "right") - np.searchsorted(known, points / 2) + 1 / _DECISIVE

    evidence = np.log(near(sizes * other) / near(sizes)).sum()
    if 0 < evidence < np.log(_DECISIVE):
        raise InputError(
            f"the percentages in column {name!r} could be out of 1 or out of 100. Write them with a % sign."
        )
    return other if evidence > 0 else 1
