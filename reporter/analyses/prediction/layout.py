"""Reading new rows as the training table was read, without the training table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import JsonValue

from reporter.analyses.prediction.differences import PERCENTILES
from reporter.errors import InputError
from reporter.results.base import ColumnKind, Note, Part
from reporter.results.data import Source
from reporter.settings import CONVENTIONS, Reading, Settings
from reporter.study.roles import is_private
from reporter.study.study import Study
from reporter.tables.read import read_like
from reporter.tables.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 8


class StoredColumn(Part):
    """A column without its values. Of its `notes`, those on date order and missing-value codes apply to new rows.

    `percentiles` of a number stand in for the values, where new cells can be read in two ways.
    """

    name: str
    kind: ColumnKind
    levels: tuple[str, ...] = ()
    label: str | None = None
    unit: str | None = None
    notes: tuple[Note, ...] = ()
    aliases: dict[str, str] = {}
    percentiles: tuple[float, ...] = ()

    @classmethod
    def of(cls, column: Column) -> "StoredColumn":
        seen = column.values[~column.missing] if column.kind == "numeric" else np.empty(0)
        shares = np.linspace(0, 1, PERCENTILES)
        own = {name: getattr(column, name) for name in cls.model_fields.keys() - {"percentiles"}}
        return cls(**own, percentiles=np.quantile(seen, shares, method="nearest") if len(seen) else ())

    def restored(self) -> Column:
        own = dict(self)
        return Column(values=np.array(own.pop("percentiles")), **own)


class Layout(Part):
    """New rows need `columns`. Any other column is passed on to recognise the rows by, unless it is `withheld`.

    Under --by, only the rows with this `level` of the column `by` are the model's own; None stands for no value.
    """

    columns: tuple[StoredColumn, ...]
    withheld: tuple[str, ...]
    format: str
    notes: tuple[Note, ...]
    reading: dict[str, JsonValue]
    by: str | None = None
    level: str | None = None

    def read(self, data: str, frame: "pd.DataFrame | None" = None) -> Table:
        """What the models do not use is read as text, so that an identifier comes back exactly as it was written."""
        columns = tuple(column.restored() for column in self.columns)
        training = Table(columns, Source(name="", format=self.format, sha256=""), self.notes)
        return read_like(data, training, Reading.model_validate(self.reading), frame)

    def require_columns(self, new: Table) -> None:
        present = {column.name for column in new.columns}
        if absent := [column.name for column in self.columns if column.name not in present]:
            more = f" and {len(absent) - MOST_NAMED:,} more" if len(absent) > MOST_NAMED else ""
            them = "it" if len(absent) == 1 else "them"
            raise InputError(
                f"{new.source.name} has no column {', '.join(map(repr, absent[:MOST_NAMED]))}{more}, which the "
                f"predictions need. Add {them} (cells may be empty), or build the report with {them} in --drop."
            )

    def identifiers(self, new: Table) -> tuple[Column, ...]:
        withheld = set(self.withheld)
        return tuple(column for column in new.columns if column.name not in withheld)

    def own_rows(self, new: Table) -> np.ndarray:
        if self.by is None:
            return np.arange(len(new))
        column = new.column(self.by)
        if self.level is None:
            return np.flatnonzero(column.missing)
        values = np.unique(column.values[~column.missing])
        return np.flatnonzero(np.isin(column.values, [v for v in values if level_name(column, v) == self.level]))


def layout_of(
    study: Study, table: Table, settings: Settings, needed: Sequence[str] | None = None, passed: Sequence[str] = ()
) -> Layout:
    """By default the predictors and any exposure are needed, typed as the study has them. `table` is as it was read."""
    if needed is None:
        exposure = study.response.exposure if study.sample.kind.link == "log" else None
        needed = [*(variable.column for variable in study.sample.variables), *([exposure.column] if exposure else [])]
    typed = {column.name: column for column in (*table.columns, *study.table.columns)}
    columns = {name: typed[name] for name in needed}
    by = table.column(settings.by, "--by") if settings.by else None
    columns |= {by.name: by} if by else {}
    # The group, time and place help to recognise a row, as identifiers do.
    passed_on = {*study.plan.record.columns, *passed, *study.roles.having("person"), *([by.name] if by else [])}
    return Layout(
        columns=tuple(map(StoredColumn.of, columns.values())),
        withheld=tuple(c.name for c in table.columns if c.name not in passed_on and not is_private(c)),
        format=table.source.format,
        notes=table.notes,
        reading=settings.model_dump(mode="json", include=set(CONVENTIONS)),
        by=by.name if by else None,
        level=level_name(by, by.values[0]) if by and not by.missing[0] else None,
    )


def level_name(column: Column, value: Any) -> str:
    """What a value of the column of --by is called."""
    if column.kind == "numeric":
        return np.format_float_positional(value, trim="-")
    return str(np.datetime_as_string(value, "auto")) if column.kind == "date" else column.levels[value]
