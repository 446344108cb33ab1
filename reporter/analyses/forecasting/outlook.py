"""Forecasts for every series and step, in a form that can be saved, and their look-up for new rows."""

from typing import TYPE_CHECKING

import numpy as np

from reporter.errors import InputError
from reporter.models.series.regression import DynamicTerm
from reporter.results.base import Part, Transform
from reporter.study.roles.clock import joined_date
from reporter.study.series import Calendar
from reporter.study.transforms import SCALES
from reporter.tables.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd


class SeriesScale(Part):
    """From the scale that is modelled to the working one, on which season and errors add, and back."""

    logarithmic: bool = False
    transform: Transform | None = None
    floor: float | None = None
    ceiling: float | None = None

    def working(self, y: np.ndarray) -> np.ndarray:
        return np.log(y) if self.logarithmic else y

    def modelled(self, values: np.ndarray) -> np.ndarray:
        y = np.exp(np.minimum(values, 300)) if self.logarithmic else values
        return np.clip(y, -np.inf if self.floor is None else self.floor, self.ceiling)

    def units(self, values: np.ndarray) -> np.ndarray:
        y = self.modelled(values)
        return SCALES[self.transform].back(y) if self.transform else y


class Placing(Part):
    """What puts a new row in a series and a period. `clock` is the time column, or the parts that make it.

    A year among those parts begins with `first_month`.
    """

    clock: tuple[str, ...]
    keys: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    calendar: Calendar
    length: int
    first_month: int = 1

    def steps(self, new: Table) -> np.ndarray:
        """How far past the last known period each row is, from 0; negative for one that is not, or has no time."""
        parts = tuple(new.column(name, "--predict") for name in self.clock)
        time = parts[0] if len(parts) == 1 else joined_date(Table(parts, new.source), "", self.first_month)
        steps = np.full(len(new), -1)
        if time is not None:
            steps[~time.missing] = self.calendar.locate(time.numbers()[~time.missing]) - self.length
        return steps

    def codes(self, new: Table) -> np.ndarray:
        """Each row's series, or -1 for an unknown one."""
        known = {label: code for code, label in enumerate(self.labels)}
        return np.array([known.get(label, -1) for label in labels_of(new, self.keys)], np.intp)


class Outlook(Part):
    """`centres` and `margins` are series by steps, on the working scale; `terms` times `coefficients` is added.

    `uplift` takes each forecast from the median to the mean, where they differ.
    """

    placing: Placing
    scale: SeriesScale
    centres: tuple[tuple[float, ...], ...]
    margins: tuple[tuple[float, ...], ...]
    terms: tuple[DynamicTerm, ...] = ()
    coefficients: tuple[float, ...] = ()
    uplift: tuple[tuple[float, ...], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that new rows must have."""
        return tuple(dict.fromkeys([*self.placing.clock, *self.placing.keys, *(term.column for term in self.terms)]))

    def limits(self, code: np.ndarray, step: np.ndarray, effect: np.ndarray | float = 0) -> np.ndarray:
        """Forecasts, lower and upper limits. An unknown series may be like any of the known, and a past step is NaN."""
        centres, margins = np.array(self.centres), np.array(self.margins)
        ends = np.array([centres, centres - margins, centres + margins])
        unknown = [np.quantile(end, share, axis=0) for end, share in zip(ends, (0.5, 0.05, 0.95), strict=True)]
        ends = np.concatenate([ends, np.array(unknown)[:, None]], 1)
        limits = self.scale.units(np.where(step < 0, np.nan, ends[:, code, np.maximum(step, 0)] + effect))
        if self.uplift:
            limits[0] *= np.vstack([self.uplift, np.mean(self.uplift, 0)])[code, np.maximum(step, 0)]
        return limits


def forecast_rows(outlook: Outlook, new: Table) -> "pd.DataFrame":
    """One row for each new row, which is typed like the table that was fitted."""
    import pandas as pd

    code, step, reach = outlook.placing.codes(new), outlook.placing.steps(new), len(outlook.centres[0])
    if step.max() < 0:
        raise InputError(f"The model forecasts later periods than those of its table, and {new.source.name} has none.")
    if step.max() >= reach:
        raise InputError(
            f"{new.source.name} reaches {step.max() + 1:,} periods ahead, and the model forecasts {reach:,}. "
            "Build it again from newer data, or with a longer --horizon."
        )
    columns = [new.column(term.column, "--predict") for term in outlook.terms]
    terms = [term.of(column.numbers(), column.levels) for term, column in zip(outlook.terms, columns, strict=True)]
    point, lower, upper = outlook.limits(code, step, np.dot(outlook.coefficients, terms) if terms else 0)
    flags = {"unseen_level": code < 0, "not_future": step < 0}
    found = {"prediction": point, "lower": lower, "upper": upper, "flagged": (code < 0) | (step < 0)}
    return pd.DataFrame(found | flags)


def labels_of(table: Table, keys: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Each row's keys as text."""
    return list(zip(*(_texts(table.column(key, "--predict")) for key in keys), strict=True)) or [()] * len(table)


def _texts(column: Column) -> list[str]:
    if column.kind == "numeric":
        return [f"{value:.15g}" for value in column.values]
    return np.array([*column.levels, ""], object)[column.values].tolist()
