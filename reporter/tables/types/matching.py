"""Typing a column of new rows as its namesake in the training table was typed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.tables.raw import RawColumn, TextCells, recode
from reporter.tables.table import Column, fold
from reporter.tables.types import numbers, percentages
from reporter.tables.types.cells import Hints, respelled
from reporter.tables.types.coercion import settle
from reporter.tables.types.inference import BLANK_LEVEL

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "wahr", "ja", "j", "vrai", "oui", "verdadero", "sí", "si"), 1.0)
_TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"), 0.0)


def settle_like(raw: RawColumn, model: Column, hints: Hints) -> Column:
    """The column with `model`'s kind and levels. Levels that `model` lacks follow its own.

    A few rows cannot show whether 03/04 is in March, or NA a level, so the training table decides.
    """
    if model.kind in ("numeric", "date"):
        codes = [*model.noted("declared_missing").get("codes", ()), *model.noted("non_answers").get("codes", ())]
        codes += [note.values["value"] for note in model.notes if note.code == "missing_code" and model.kind != "date"]
        hints = replace(hints, kind=model.kind, na=hints.na.union(codes), like=model)
        column = settle(raw, hints) if model.kind == "date" else _as_numbers(raw, model, hints)
        if numbers.is_currency(column.unit) and numbers.is_currency(model.unit) and column.unit != model.unit:
            raise InputError(f"column {model.name!r} is in {column.unit}, but the training table's is in {model.unit}.")
    else:
        literal = hints.literal or "NA" in model.levels
        column = _with_levels_of(settle(raw, replace(hints, kind="text", literal=literal)), model, hints)
    notes = (*column.notes, *(note for note in model.notes if note.code == "stand_ins"))
    return replace(model, values=column.values, levels=column.levels, notes=notes, below_limit=column.below_limit)


def _as_numbers(raw: RawColumn, model: Column, hints: Hints) -> Column:
    """Yes and no are 1 and 0 where training had only those, and percentages come on the training rows' scale."""
    if isinstance(raw, Column) and raw.kind not in ("numeric", "date") and not raw.aliases:
        raw = TextCells(raw.name, list(raw.levels), raw.values, notes=raw.notes) if _is_flag(model) else raw
    marked = np.full(len(raw.values), any(note.code == "percent_cells" for note in raw.notes))
    signed = np.zeros(len(raw.values), bool)
    if isinstance(raw, TextCells):
        found = [numbers.written(text.strip()) for text in raw.texts]
        signs = [bool(number and number.unit == "%") for number in found]
        signed = np.array([*signs, False])[raw.values]
        texts = [text.replace("%", "") if sign else text for text, sign in zip(raw.texts, signs, strict=True)]
        truths = {word: f"{value:.0f}" for word, value in _TRUTHS.items() if _is_flag(model)}
        raw = respelled(raw, [truths.get(fold(text), text) for text in texts])
    return percentages.on_scale_of(settle(raw, hints), model, signed, marked & ~signed)


def _is_flag(model: Column) -> bool:
    return set(np.unique(model.values[~model.missing]).tolist()) in ({0, 1}, {0}, {1})


def _number(text: str, decimal: str, truths: Mapping[str, float]) -> float | None:
    number = numbers.written(text)
    return (
        truths.get(fold(text))
        if not number or number.unit or number.word
        else float(numbers.values_with([number], decimal)[0])
    )


def _truths_for(levels: Sequence[str]) -> Mapping[str, float]:
    """The words for yes and no, if the levels are such answers: beside M, F is not false, nor beside S is N no."""
    answers = {_TRUTHS.get(fold(level), level) for level in levels}
    return _TRUTHS if answers >= {0, 1} or answers == {"0", "1"} else {}


def _with_levels_of(column: Column, model: Column, hints: Hints) -> Column:
    """A level matches by its name or its stored code: exactly, apart from case, or as a number, 1067 for 01067."""
    exact = {**model.aliases, **{level: level for level in model.levels}}
    loose = model.kind != "text"
    folded = {fold(text): level for text, level in exact.items() if loose}
    truths = _truths_for(model.levels)
    by_number = {n: level for text, level in exact.items() if loose and (n := _number(text, ".", truths)) is not None}

    def match(text: str) -> str:
        number = None if text in exact else _number(text, hints.decimal or ".", truths)
        return exact.get(text) or folded.get(fold(text)) or (text if number is None else by_number.get(number, text))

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
