"""What there is to compare: each predictor, coordinates as one, and the trend and season of a series."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reporter.analyses.associations import naming
from reporter.models.inference.regression import Regression
from reporter.models.inference.terms import Key
from reporter.stats.bands import Partition, by_area, by_band, by_level
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.roles import is_private
from reporter.study.study import Study
from reporter.tables.types.dates import MONTHS, WEEKDAYS

LOCATION = "location"
Form = Literal["levels", "ordered", "bands", "flag", "months", "dates", "location"]
# A category with so many levels, and so few rows in each, tells rows apart and does not group them.
_MANY_LEVELS = 30
_ROWS_PER_LEVEL = 8
_SEASONS = {"month": ("month", MONTHS), "quarter": ("quarter", ("Q1", "Q2", "Q3", "Q4")), "day": ("weekday", WEEKDAYS)}


@dataclass(frozen=True, eq=False)
class Subject:
    """`values` divide the rows into groups, and the regression's terms under `keys` carry their difference.

    `together` names the columns that it speaks for, and `through` the one that speaks for it. `borrowed` levels are
    another column's under a second name.
    """

    name: str
    column: str
    form: Form
    keys: tuple[Key, ...]
    values: np.ndarray
    fewest: int
    levels: tuple[str, ...] = ()
    together: tuple[str, ...] = ()
    through: str | None = None
    nested: bool = False
    borrowed: tuple[str, ...] = ()

    @property
    def is_ordered(self) -> bool:
        return self.form in ("ordered", "bands", "flag", "dates")

    @cached_property
    def partition(self) -> Partition:
        return self.divided()

    def divided(self, parts: int | None = None) -> Partition:
        """`parts` asks for fewer bands than usual."""
        if self.form == "location":
            return by_area(self.values[:, 0], self.values[:, 1], self.fewest)
        if self.levels:
            found = by_level(self.values, self.levels, self.fewest)
            return found.keeping(
                [k for k, bounds in enumerate(found.bounds) if bounds["level"] not in (OTHER_LEVEL, *self.borrowed)]
            )
        if self.form != "months":
            return by_band(self.values, self.fewest, self.form == "dates", parts)
        found = by_level(self.values - 1, MONTHS, self.fewest)
        months = ((bounds["level"], MONTHS.index(bounds["level"]) + 1) for bounds in found.bounds)
        return replace(
            found, bounds=tuple({"label": name, "value": k, "start": k, "stop": k + 1} for name, k in months)
        )


def unit_labels(study: Study) -> frozenset[str]:
    """Columns that only name units or blocks. A panel's series are worth comparing, unless they are people."""
    keys = set(study.series.keys if study.series else ())
    private = {name for name in keys | study.design.labels if is_private(study.table.column(name))}
    sample = study.sample
    thin = {
        variable.column
        for j, variable in enumerate(sample.variables)
        if variable.kind == "categorical" and len(variable.levels) > max(_MANY_LEVELS, len(sample) / _ROWS_PER_LEVEL)
    }
    return frozenset((study.design.labels - keys) | private | thin)


def find_subjects(study: Study, focus: str | None = None) -> list[Subject]:
    sample, record = study.sample, study.plan.record
    hidden = unit_labels(study)
    subjects = []
    for j, variable in enumerate(sample.variables):
        values = sample.x[:, j]
        form: Form = "ordered" if variable.kind == "ordered" else "levels"
        if variable.kind == "numeric":
            form = "dates" if variable.is_date else _form_of_number(variable.name, values)
        if (
            record.related_by == "time"
            and naming.is_year(variable.name)
            and variable.name not in (*record.columns, focus)
        ):
            # The trend tells of the years, and would be aliased with them and the months.
            subjects.append(
                Subject(
                    variable.name,
                    variable.column,
                    form,
                    (),
                    values,
                    sample.min_count,
                    variable.levels,
                    through=record.columns[0],
                    nested=True,
                )
            )
        elif variable.column not in hidden:
            subjects.append(
                Subject(variable.name, variable.column, form, (j,), values, sample.min_count, variable.levels)
            )
    place = [s for name in record.columns for s in subjects if s.name == name and record.related_by == "spatial"]
    if len(place) == 2:
        name = LOCATION if all(c.name != LOCATION for c in study.table.columns) else " and ".join(record.columns)
        values, keys = np.column_stack([s.values for s in place]), place[0].keys + place[1].keys
        subjects = [s for s in subjects if s not in place]
        subjects.append(Subject(name, name, "location", keys, values, sample.min_count))
    return subjects


def added_subjects(study: Study, fit: Regression) -> list[Subject]:
    """The trend and season that the regression added, where no predictor stood for them."""
    found = []
    if isinstance(fit.trend, str):
        time = study.table.column(study.plan.record.columns[0])
        form: Form = {"date": "dates", "numeric": "bands"}.get(time.kind, "ordered")  # type: ignore[assignment]
        found.append(
            Subject(time.name, time.name, form, (fit.trend,), time.numbers(), study.sample.min_count, time.levels)
        )
    if isinstance(fit.season, str) and (series := study.series) and series.calendar.unit in _SEASONS:
        part, levels = _SEASONS[series.calendar.unit]
        phases = series.calendar.phase(series.period).astype(float)
        name = f"{series.time} ({part})"
        found.append(Subject(name, series.time, "levels", (fit.season,), phases, study.sample.min_count, levels))
    return found


def with_months_as_levels(study: Study, subjects: list[Subject]) -> Study:
    """December lies next to January, and may stand out from November, so no curve through 1 to 12 will do."""
    months = {subject.keys[0] for subject in subjects if subject.form == "months"}
    if not months:
        return study
    x, variables = study.sample.x.copy(), list(study.sample.variables)
    for j in map(int, months):
        x[:, j] -= 1
        variables[j] = replace(variables[j], kind="categorical", levels=MONTHS)
    return replace(study, sample=replace(study.sample, x=x, variables=tuple(variables)))


def _form_of_number(name: str, values: np.ndarray) -> Form:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if (low, high) == (1, 12) and naming.is_month(name) and not (values % 1 > 0).any():
        return "months"
    return "flag" if (low, high) == (0, 1) and not (values % 1 > 0).any() and not naming.is_code(name) else "bands"
