"""Tables in .rds and .RData files: data frames, tibbles, data.tables and matrices."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.r_stream import RValue, parse_r
from reporter.tables.raw import (
    RawColumn,
    RawTable,
    TextCells,
    choose,
    dates,
    integers,
    logical,
    nested,
    number_text,
    recode,
)
from reporter.tables.table import Column
from reporter.tables.types.labelled import with_labels, without_declared

EXPLICIT_MISSING = "(NA)"
_UNITS = {"secs": "seconds", "mins": "minutes"}


def read_r(content: bytes, settings: Reading) -> RawTable:
    found = dict(_tables(parse_r(content, settings.encoding), ""))
    asked = settings.object if set(found) != {""} else None
    table, notes = choose("object", found, lambda value: (name for name, _ in _vectors("", value)), asked, settings)
    vectors = [*_index(table), *_vectors("", table)]
    columns = [(name, _column(name, value)) for name, value in vectors]
    notes += tuple(nested(name) for name, column in columns if column is None)
    if "na.action" in table.attributes:
        notes += (Note(code="omitted_before", values={"count": len(table.attributes["na.action"].data)}),)
    format = "rdata" if content.startswith(b"RD") else "rds"
    return RawTable(format, [column for _, column in columns if column is not None], notes)


def _index(table: RValue) -> Iterator[tuple[str, RValue]]:
    """The times of an xts, zoo or ts matrix. xts keeps seconds, whatever their class was."""
    if index := table.attributes.get("index"):
        posix = {"class": RValue("STR", TextCells.of("", ["POSIXct"]))} if "xts" in table.texts("class") else {}
        yield "index", replace(index, attributes=index.attributes | posix)
    elif "tsp" in table.attributes:
        start, _, frequency = table.attributes["tsp"].data
        yield "time", RValue("REAL", start + np.arange(_dim(table)[0]) / frequency)


def _is_matrix(value: RValue) -> bool:
    return value.type != "VEC" and value.data is not None and "dim" in value.attributes and len(_dim(value)) == 2


def _dim(value: RValue) -> list[int]:
    return [int(size) for size in value.attributes["dim"].data]


def _tables(value: RValue, path: str) -> Iterator[tuple[str, RValue]]:
    """Each table by its R name. Plain lists are searched; fitted models, which carry a copy of their data, are not."""
    classes = value.texts("class")
    if (value.type == "VEC" and "data.frame" in classes) or _is_matrix(value):
        yield path, value
    elif value.type == "S4" and "data" in value.attributes:
        yield from _tables(value.attributes["data"], path)
    elif value.type == "VEC" and classes in ([], ["list"]):
        names = value.texts("names") or [None] * len(value.data)
        for i, (name, element) in enumerate(zip(names, value.data, strict=True), 1):
            yield from _tables(element, f"{path}${name or i}".removeprefix("$"))


def _vectors(name: str, value: RValue) -> Iterator[tuple[str, RValue]]:
    """The columns of a frame or matrix. Those of one inside another are named as R prints them: pc.1, pc.2."""
    prefix = f"{name}." if name else ""
    if value.type == "VEC" and "data.frame" in value.texts("class"):
        for inner, element in zip(value.texts("names"), value.data, strict=False):
            yield from _vectors(prefix + (inner or ""), element)
    elif _is_matrix(value):
        rows, width = _dim(value)
        limits.check_shape(rows, width)
        names = value.attributes["dimnames"].data[1].strings() if "dimnames" in value.attributes else []
        for j in range(width):
            part = slice(j * rows, (j + 1) * rows)
            data = replace(value.data, values=value.data.values[part]) if value.type == "STR" else value.data[part]
            inner = (names[j] if names else None) or (str(j + 1) if name else f"V{j + 1}")
            yield name if name and width == 1 else prefix + inner, replace(value, data=data)
    else:
        yield name, value


def _column(name: str, value: RValue) -> RawColumn | None:
    column = _values(name, value)
    if column is None:
        return None
    if "labels" in value.attributes or "haven_labelled_spss" in value.texts("class"):
        column = _labelled(column, value)
    return replace(column, label=next(iter(value.texts("label")), None) or None)


def _floats(data: Any) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN, which arithmetic makes quiet.
        return (data.astype(np.float64).filled(np.nan) if hasattr(data, "filled") else data) + 0.0


def _values(name: str, value: RValue) -> RawColumn | None:
    classes = value.texts("class")
    if "POSIXlt" in classes:
        second, minute, hour, day, month, year = (_floats(part.data) for part in value.data[:6])
        months = np.nan_to_num((year - 70) * 12 + month).astype(np.int64).astype("datetime64[M]")
        return dates(
            name,
            months.astype("datetime64[s]").astype(np.int64) + ((day - 1) * 24 + hour) * 3600 + minute * 60 + second,
        )
    if value.type == "STR":
        return replace(value.data, name=name)
    if value.type not in ("LGL", "INT", "REAL") or len(value.attributes.get("dim", RValue("INT", ())).data) > 2:
        return None
    if "integer64" in classes:
        whole = np.ascontiguousarray(value.data).view(np.int64)
        return integers(name, whole, whole == np.iinfo(np.int64).min)
    numbers = _floats(value.data)
    if value.type == "LGL":
        return logical(name, numbers, np.isnan(numbers))
    if "factor" in classes:
        levels = TextCells.of(name, (EXPLICIT_MISSING if level is None else level for level in value.texts("levels")))
        values = recode(np.nan_to_num(numbers).astype(np.int32) - 1, levels.values)
        return Column(name, "ordered" if "ordered" in classes else "categorical", values, tuple(levels.texts))
    if "Date" in classes:
        return dates(name, np.floor(numbers) * 86400)
    if "POSIXct" in classes:
        from reporter.tables.formats.arrow import local_time

        return dates(name, local_time(numbers, next(iter(value.texts("tzone")), None)))
    unit = next(iter(value.texts("units")), None)
    return Column(name, "numeric", numbers, unit=_UNITS.get(unit or "", unit))


def _labelled(column: RawColumn, value: RValue) -> RawColumn:
    extras = value.attributes
    if isinstance(column, TextCells):
        declared = set(value.texts("na_values"))
        kept = (-1 if text in declared else i for i, text in enumerate(column.texts))
        column = replace(column, values=recode(column.values, kept))
    elif column.kind == "numeric":
        ranges = [(code, code) for code in _floats(extras["na_values"].data)] if "na_values" in extras else []
        column = without_declared(column, ranges + ([tuple(extras["na_range"].data)] if "na_range" in extras else []))
    labels = extras.get("labels")
    if labels is None or labels.type not in ("STR", "INT", "REAL"):
        return column
    codes = labels.strings() if labels.type == "STR" else map(number_text, _floats(labels.data))
    return with_labels(column, {c: text for c, text in zip(codes, labels.texts("names"), strict=False) if c and text})
