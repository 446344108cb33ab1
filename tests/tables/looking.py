"""Typed tables as plain values, for comparing."""

import numpy as np


def cells(table, name):
    """Numbers, level names or ISO dates, with None for missing."""
    column = table.column(name)
    if column.kind == "date":
        return [None if np.isnat(value) else str(value).removesuffix("T00:00:00") for value in column.values]
    return [None if np.isnan(x) else column.levels[int(x)] if column.levels else x for x in column.numbers().tolist()]


def contents(table):
    return {column.name: cells(table, column.name) for column in table.columns}


def noted(part):
    """The notes of a table or column, by code."""
    return {note.code: note.values for note in part.notes}
