"""--where: keeping the rows that meet conditions such as region=North or year>=2020."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reporter.errors import InputError, Public, suggestion
from reporter.results.base import Note
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import dates, lexicon, numbers
from reporter.tables.types.coercion import used_levels

_TESTS = {
    "==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge,
    "=": operator.eq, "<": operator.lt, ">": operator.gt,
}  # fmt: skip


def select_rows(table: Table, conditions: Sequence[str]) -> Table:
    """The rows that meet every condition. A missing value meets none."""
    selected_on = tuple(_parse(table, condition)[0] for condition in conditions)
    for condition in conditions:
        column, sign, value = _parse(table, condition)
        try:
            kept = _meets(column, sign, value)
        except InputError as error:
            raise InputError(f"--where {condition}: {error}") from None
        if not kept.any():
            raise InputError(Public(f"--where {condition}", "--where"), Public(" leaves no rows."))
        # The value of an identifier would name someone.
        private = column.kind == "text" or lexicon.names_a_key(column.name)
        counts = {"kept": int(kept.sum()), "of": len(table)}
        note = Note(
            code="where", columns=(column.name,), values={"sign": sign, "value": None if private else value} | counts
        )
        table = replace(table.take(np.flatnonzero(kept)), notes=(*table.notes, note))
    columns = (
        replace(used_levels(column), notes=column.notes) if column.levels else column for column in table.columns
    )
    return replace(table, columns=tuple(columns), selected_on=selected_on) if conditions else table


def _parse(table: Table, condition: str) -> tuple[Column, str, str]:
    """A name or a level may itself hold a sign, so the first that follows a column's name counts."""
    signs = list(re.finditer("|".join(_TESTS), condition))
    if not signs:
        raise InputError(f"--where {condition}: give a column, one of = != < <= > >=, and a value, as in year>=2020.")
    names = [column.name for column in table.columns]
    sign = next((sign for sign in signs if find_name(condition[: sign.start()], names)), signs[0])
    column = table.column(condition[: sign.start()].strip(), "--where")
    return column, sign[0].replace("==", "="), condition[sign.end() :].strip().strip("'\"")


def _meets(column: Column, sign: str, value: str) -> np.ndarray:
    """After = or !=, commas list several values."""
    if sign not in ("=", "!="):
        if column.kind in ("categorical", "text"):
            raise InputError(f"{column.name!r} has no order, so only = and != apply. To give it one, use --as.")
        return _TESTS[sign](*_comparable(column, value)) & ~column.missing
    whole = find_name(value, column.levels) or (column.kind == "numeric" and re.fullmatch(r"-?\d{1,3}(,\d{3})+", value))
    equal = [operator.eq(*_comparable(column, part.strip())) for part in ([value] if whole else value.split(","))]
    return (np.any(equal, axis=0) == (sign == "=")) & ~column.missing


def _comparable(column: Column, value: str) -> tuple[np.ndarray, Any]:
    """The column and the value on one scale. Dates are compared by the year, month or day, as the value is written."""
    if column.kind == "numeric":
        number = numbers.written(value)
        if not number and np.isnan(dates.hours(value)[0]):
            raise InputError(f"{column.name!r} holds numbers, and {value!r} is not one.")
        return column.values, numbers.values_with([number], ".")[0] if number else dates.hours(value)[0]
    if column.kind == "date":
        try:
            moment = np.datetime64(value if re.match(r"\d{4}(-|$)", value) else "not a date")
        except ValueError:
            raise InputError(f"{column.name!r} holds dates. Write one as 2024, 2024-03 or 2024-03-31.") from None
        return column.values.astype(moment.dtype), moment
    level = find_name(value, column.levels) or column.aliases.get(value)
    if level not in column.levels:
        hint = "" if column.kind == "text" else suggestion(value, column.levels)
        raise InputError(f"{column.name!r} has no level {value!r}.{hint}")
    return column.values, column.levels.index(level)
