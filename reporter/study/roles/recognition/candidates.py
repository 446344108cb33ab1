"""Columns that could belong with the response, and what their names and values are like."""

import numpy as np

from reporter.errors import InputError
from reporter.settings import Modelling
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import naming


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(column: Column) -> set[str]:
    return set(naming.words(column.name))


def joined(column: Column) -> str:
    """The name without spaces, punctuation or capitals."""
    return "".join(naming.tokens(column.name))


def seen(column: Column) -> np.ndarray:
    return column.values[~column.missing]


def is_whole(column: Column) -> bool:
    """Whether it holds only whole numbers of 0 or more."""
    return column.kind == "numeric" and bool((seen(column) >= 0).all() and (seen(column) % 1 == 0).all())


def candidates(table: Table, response: Column, settings: Modelling, dropped: bool = False) -> list[Column]:
    """The columns to which the user has given no other part. With `dropped`, also those in --drop."""
    named = (*settings.predictors, *settings.keep, *(() if dropped else settings.drop), settings.focus, settings.group)
    others = (settings.time, settings.test_column, settings.fold_column, settings.exposure, settings.weights)
    names = {column.name for column in table.columns}
    taken = {response.name, *(find_name(name, names) for name in (*named, *others) if name)}
    return [column for column in table.columns if column.name not in taken and not column.missing.all()]


def named_numbers(table: Table, name: str, flag: str, response: Column) -> Column:
    """The column that a flag names, which must hold sizes."""
    column = table.column(name, flag)
    if column.name == response.name:
        raise InputError(f"{flag}: {column.name!r} is the response.")
    if column.kind != "numeric" or (seen(column) < 0).any() or not (seen(column) > 0).any():
        raise InputError(f"{flag} needs numbers of 0 or more, some above 0, and {column.name!r} holds something else.")
    return column
