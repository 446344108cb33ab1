"""Columns that could belong with the response."""

from dataclasses import dataclass

from reporter.errors import InputError
from reporter.results.data import Basis, Role
from reporter.settings import Modelling
from reporter.study.roles.evidence import seen
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon


@dataclass(frozen=True)
class Guess:
    """A role that a column seems to have. Unless `certain`, it is not taken, and is asked about."""

    name: str
    role: Role
    basis: Basis = "name"
    certain: bool = True


def words(column: Column) -> set[str]:
    return set(lexicon.words(column.name))


def candidates(table: Table, response: Column, settings: Modelling, dropped: bool = False) -> list[Column]:
    """The columns to which the user has given no other part. With `dropped`, also those in --drop."""
    named = (*settings.predictors, *settings.keep, *(() if dropped else settings.drop), settings.focus, settings.group)
    others = (settings.time, settings.test_column, settings.fold_column, settings.exposure, settings.weights)
    names = {column.name for column in table.columns}
    taken = {response.name, *settings.roles, *(find_name(name, names) for name in (*named, *others) if name)}
    return [column for column in table.columns if column.name not in taken and not _is_empty(column)]


def _is_empty(column: Column) -> bool:
    return bool(column.take(slice(100)).missing.all() and column.missing.all())


def named_numbers(table: Table, name: str, flag: str, response: Column) -> Column:
    """The column that a flag names, which must hold sizes."""
    column = table.column(name, flag)
    if column.name == response.name:
        raise InputError(f"{flag}: {column.name!r} is the response.")
    if column.kind != "numeric" or (seen(column) < 0).any() or not (seen(column) > 0).any():
        raise InputError(f"{flag} needs numbers of 0 or more, some above 0, and {column.name!r} holds something else.")
    return column
