"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyreadstat

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.objects import column_of
from reporter.tables.raw import RawColumn, RawTable, TextCells, dates, number_text
from reporter.tables.table import Column
from reporter.tables.types.labelled import with_labels, without_declared

_SAS_TIMES = {
    r"DATETIME|DATEAMPM|MDYAMPM|(?:[BE]|IS)8601D[TNXZ]|NLDATM\w*|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)": ("1960", "s", 1),
    r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(?:[BE]|IS)8601(?:TM|TZ|LZ)|NLTIM\w*": None,
    r"DATE|DAY|(?:DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|YYMON|MONYY|MONNAME|MONTH|YEAR|QTRR?|JULIAN|DOWNAME"
    r"|WEEKDA(?:TE|TX|Y)|WORDDAT[EX]|(?:[BE]|IS)8601DA|NLDATE\w*|EURDF\w*": ("1960", "D", 1),
}
_SAS_TIMES = {rf"(?:{names})[\d.]*$": meaning for names, meaning in _SAS_TIMES.items()}
# By how a display format starts: the epoch, and the unit and size of the step that is counted; or None for a duration.
_TIMES: dict[str, Mapping[str, tuple[str, str, float] | None]] = {
    "sav": {"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": ("1582-10-14", "s", 1), "[DM]?TIME": None},
    "dta": {
        "%-?t[cC]": ("1960", "ms", 1), "%-?t?d": ("1960", "D", 1), "%-?tw": ("1960", "W", 1),
        "%-?tm": ("1960", "M", 1), "%-?tq": ("1960", "M", 3), "%-?th": ("1960", "M", 6),
    },
    "xport": _SAS_TIMES,
    "sas7bdat": _SAS_TIMES,
}  # fmt: skip


def read_statistical(content: bytes, format: str, settings: Reading) -> RawTable:
    """`format` is sav, dta, sas7bdat or xport."""
    read = getattr(pyreadstat, f"read_{format}")
    # pyreadstat's own conversion knows few formats, and drops whole days from durations.
    options = {"encoding": settings.encoding, "output_format": "dict", "disable_datetime_conversion": True}
    options |= {"user_missing": True} if format == "sav" else {}
    _, meta = read(io.BytesIO(content), metadataonly=True, **options)
    limits.check_shape(meta.number_rows or 0, meta.number_columns)
    if format == "xport":
        _check_whole(content, sum(meta.variable_storage_width.values()))
    data, meta = read(io.BytesIO(content), **options)
    columns = [_column(name, list(data[name]), meta, format) for name in meta.column_names]
    return RawTable(format, [column for column in columns if column])


def _check_whole(content: bytes, row_bytes: int) -> None:
    """A transport file states no count of rows, but ends with a whole row and blanks up to a multiple of 80 bytes."""
    start = content.find(b"HEADER RECORD*******OBS") + 80
    rest = (len(content) - start) % max(row_bytes, 1) if content.count(b"HEADER RECORD*******MEM") == 1 else 0
    if len(content) % 80 or content[len(content) - rest :].strip(b" \0"):
        raise InputError("it is cut short: it ends in the middle of a row. Copy or download it again.")


def _timed(column: Column, shown: str, format: str) -> Column:
    for form, meaning in _TIMES[format].items():
        if not re.match(form, shown, re.IGNORECASE):
            continue
        if meaning is None:
            return replace(column, values=column.values / 3600, unit="hours")
        epoch, unit, size = meaning
        steps = np.rint(np.nan_to_num(column.values) * size).astype(np.int64)
        if unit == "W":
            # Stata's years have 52 weeks, of which the first starts on 1 January and the last is the longer.
            moments = np.datetime64(epoch) + steps // 52 + (7 * (steps % 52)).astype("timedelta64[D]")
        else:
            moments = np.datetime64(epoch) + steps.astype(f"timedelta64[{unit}]")
        seconds = moments.astype("datetime64[s]").astype(np.float64)
        return replace(dates(column.name, np.where(column.missing, np.nan, seconds)), notes=column.notes)
    return column


def _column(name: str, values: list[Any], meta: Any, format: str) -> RawColumn | None:
    ranges = [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, ())]
    gaps = {"", *(low for low, _ in ranges if isinstance(low, str))}
    column = column_of(name, [None if value in gaps or value != value else value for value in values], declared=True)
    if column is None:
        return None
    if not isinstance(column, TextCells):
        column = without_declared(column, [span for span in ranges if not isinstance(span[0], str)])
        column = _timed(column, meta.original_variable_types.get(name) or "", format)
    labels = meta.variable_value_labels.get(name, {})
    labels = {code if isinstance(code, str) else number_text(code): text for code, text in labels.items() if text}
    column = with_labels(column, labels, ordinal=meta.variable_measure.get(name) == "ordinal")
    label = meta.column_names_to_labels.get(name)
    return replace(column, label=label if label and label != name else None)
