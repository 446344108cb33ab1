"""Typing a column of new rows as its namesake in the training table was typed."""

from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.tables.raw import RawColumn, TextCells, recode
from reporter.tables.table import Column, fold
from reporter.tables.types import numbers
from reporter.tables.types.cells import Hints
from reporter.tables.types.coercion import settle
from reporter.tables.types.inference import BLANK_LEVEL

_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def settle_like(raw: RawColumn, model: Column, hints: Hints) -> Column:
    """The column with `model`'s kind and levels. Levels that `model` lacks follow its own.

    A few rows cannot show whether 03/04 is in March, or NA a level, so the training table decides.
    """
    if model.kind in ("numeric", "date"):
        codes = [*model.noted("declared_missing").get("codes", ()), *model.noted("non_answers").get("codes", ())]
        codes += [note.values["value"] for note in model.notes if note.code == "missing_code" and model.kind != "date"]
        column = settle(raw, replace(hints, kind=model.kind, na=hints.na.union(codes), like=model))
        if numbers.is_currency(column.unit) and numbers.is_currency(model.unit) and column.unit != model.unit:
            raise InputError(f"column {model.name!r} is in {column.unit}, but the training table's is in {model.unit}.")
    else:
        literal = hints.literal or "NA" in model.levels
        column = _with_levels_of(settle(raw, replace(hints, kind="text", literal=literal)), model, hints)
    return replace(
        model, values=column.values, levels=column.levels, notes=column.notes, below_limit=column.below_limit
    )


def _number(text: str, decimal: str) -> float | None:
    number = numbers.written(text)
    return (
        _TRUTHS.get(fold(text))
        if not number or number.unit or number.word
        else float(numbers.values_with([number], decimal)[0])
    )


def _with_levels_of(column: Column, model: Column, hints: Hints) -> Column:
    """A level matches by its name or its stored code: exactly, apart from case, or as a number, 1067 for 01067."""
    exact = {**model.aliases, **{level: level for level in model.levels}}
    loose = model.kind != "text"
    folded = {fold(text): level for text, level in exact.items() if loose}
    by_number = {n: level for text, level in exact.items() if loose and (n := _number(text, ".")) is not None}

    def match(text: str) -> str:
        return exact.get(text) or folded.get(fold(text)) or by_number.get(_number(text, hints.decimal or "."), text)  # type: ignore[arg-type]

    known = len(model.levels)
    levels = TextCells.of(model.name, [*model.levels, *map(match, column.levels)])
    values = recode(column.values, levels.values[known:])
    if model.noted("missing_spellings"):
        gaps = [
            levels.texts.index(text) for text in model.noted("missing_spellings")["spellings"] if text in levels.texts
        ]
        values = np.where(np.isin(values, gaps), -1, values)
    if model.levels[:1] == (BLANK_LEVEL,):
        values = values.clip(0)
    return replace(column, values=values, levels=tuple(levels.texts))
