"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import io
from dataclasses import replace
from typing import Any

import pyreadstat

from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.objects import column_of
from reporter.tables.raw import Cells, RawColumn, RawTable, number_text
from reporter.tables.types.labelled import with_labels, without_declared


def read_statistical(content: bytes, format: str, settings: Reading) -> RawTable:
    """`format` is sav, dta, sas7bdat or xport."""
    read = getattr(pyreadstat, f"read_{format}")
    options = {"encoding": settings.encoding, "output_format": "dict"} | (
        {"user_missing": True} if format == "sav" else {}
    )
    _, meta = read(io.BytesIO(content), metadataonly=True, **options)
    limits.check_shape(meta.number_rows or 0, meta.number_columns)
    data, meta = read(io.BytesIO(content), **options)
    columns = [_column(name, list(data[name]), meta) for name in meta.column_names]
    return RawTable(format, [column for column in columns if column])


def _column(name: str, values: list[Any], meta: Any) -> RawColumn | None:
    ranges = [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, ())]
    gaps = {"", *(low for low, _ in ranges if isinstance(low, str))}
    column = column_of(name, [None if value in gaps or value != value else value for value in values], declared=True)
    if column is None:
        return None
    if not isinstance(column, Cells):
        column = without_declared(column, [span for span in ranges if not isinstance(span[0], str)])
    labels = meta.variable_value_labels.get(name, {})
    labels = {code if isinstance(code, str) else number_text(code): text for code, text in labels.items() if text}
    column = with_labels(column, labels, ordinal=meta.variable_measure.get(name) == "ordinal")
    label = meta.column_names_to_labels.get(name)
    return replace(column, label=label if label and label != name else None)
