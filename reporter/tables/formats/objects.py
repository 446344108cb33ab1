"""Columns of Python values, as spreadsheets, JSON, databases and data frames give them."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from reporter.errors import InputError
from reporter.tables import limits
from reporter.tables.raw import RawColumn, RawTable, TextCells, logical, nested, number_text
from reporter.tables.table import Column

if TYPE_CHECKING:
    import pandas as pd

_NESTED = (list, tuple, dict, set, bytes, memoryview, np.ndarray)


def cell_text(value: Any) -> str:
    """A value as text that the typing step reads back as the same value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        text = number_text(value) if value.is_integer() else repr(float(value))
        # Beside text with decimal commas, 1.234 could pass for thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, Decimal):
        return f"{value.to_integral() if value.is_finite() and value == int(value) else value:f}"
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="seconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def column_of(name: str, values: Sequence[Any], declared: bool) -> RawColumn | None:
    """The column, with None for missing, or None if a cell holds more than one value."""
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, _NESTED) for kind in kinds):
        return None
    if kinds == {bool} and declared:
        return logical(name, np.array([bool(value) for value in values]), np.array([v is None for v in values]))
    if kinds <= {int, float, Decimal}:
        numbers = np.array(values, np.float64)
        if float in kinds or not (np.abs(numbers) >= 2**53).any():
            return Column(name, "numeric", numbers)
    return TextCells.of(
        name, (None if value is None else cell_text(value) for value in values), declared and kinds == {str}
    )


def table_of(format: str, names: Sequence[str], columns: Sequence[Sequence[Any]]) -> RawTable:
    return _collect(format, names, [column_of(n, values, True) for n, values in zip(names, columns, strict=True)])


def _collect(format: str, names: Sequence[str], columns: Sequence[RawColumn | None]) -> RawTable:
    notes = tuple(nested(name) for name, column in zip(names, columns, strict=True) if column is None)
    return RawTable(format, [column for column in columns if column is not None], notes)


def name_of(label: object) -> str:
    """A frame's label for a column, which may be a number or have several levels, as a name."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def read_frame(frame: "pd.DataFrame") -> RawTable:
    """A pandas frame, which is left as it is. An index counts as a column if it has a name or holds dates."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"it is a {type(frame).__name__}, and a pandas DataFrame or a path is needed.")
    limits.check_shape(*frame.shape)
    indexes = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    series = [
        (index.name or "date", index.to_series())
        for index in indexes
        if (index.name is not None or isinstance(index, pd.DatetimeIndex)) and index.name not in frame.columns
    ]
    series += frame.items()
    names = [name_of(name) for name, _ in series]
    return _collect("frame", names, [_series(name, values) for name, (_, values) in zip(names, series, strict=True)])


def _series(name: str, series: "pd.Series") -> RawColumn | None:
    import pandas as pd
    import pyarrow as pa

    from reporter.tables.formats.arrow import column_from

    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(series.dtype, pd.CategoricalDtype) and isinstance(series.cat.categories, pd.IntervalIndex):
        series = series.cat.rename_categories(str)
    elif isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Values of several types.
        return column_of(name, series.astype(object).where(series.notna(), None).tolist(), True)
    if series.dtype == object and isinstance(array.type, pa.BaseExtensionType):  # Such as UUIDs.
        return TextCells.of(name, series.map(str, na_action="ignore").where(series.notna(), None), True)
    return column_from(name, array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
