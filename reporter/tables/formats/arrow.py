"""Arrow columns, which Parquet, Feather and data frames all become."""

import json
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter.tables import limits
from reporter.tables.raw import RawColumn, RawTable, TextCells, dates, integers, logical, nested, number_text, recode
from reporter.tables.table import Column

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type, gap: float) -> np.ndarray:
    """A copy of fixed-width values with `gap` for null. Arrow's own conversion would import pandas."""
    # Arrow's pool has memory to hand again that reading has freed.
    values: np.ndarray = np.frombuffer(pa.allocate_buffer(len(array) * np.dtype(dtype).itemsize), dtype)
    start = 0
    for chunk in filter(len, array.chunks if isinstance(array, pa.ChunkedArray) else [array]):
        validity, data = chunk.buffers()
        rows, part = slice(chunk.offset, chunk.offset + len(chunk)), values[start : start + len(chunk)]
        part[:] = np.frombuffer(data, dtype, rows.stop)[rows]
        if chunk.null_count:
            part[np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows] == 0] = gap
        start += len(chunk)
    return values


def cells_from(name: str, strings: pa.Array) -> TextCells:
    encoded = pc.dictionary_encode(strings)
    return TextCells(name, encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32, -1), declared=True)


def column_from(name: str, array: pa.Array) -> RawColumn | None:
    """The column, or None if its type holds more than one value a row. A timestamp keeps its local clock time."""
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _factor(name, array)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return cells_from(name, array.cast(pa.large_string()))
    missing = to_numpy(array.is_null().cast(pa.int8()), np.int8, 1) > 0
    if types.is_boolean(kind):
        return logical(name, to_numpy(array.cast(pa.int8()), np.int8, 0), missing)
    if types.is_integer(kind):
        return integers(name, to_numpy(array, np.dtype(str(kind)).type, 0), missing)
    if types.is_decimal(kind) and (np.abs(_floats(array)) >= 2**53).any():
        return TextCells.of(name, (None if v is None else re.sub(r"\.0*$", "", f"{v:f}") for v in array.to_pylist()))
    if types.is_floating(kind) or types.is_decimal(kind) or types.is_null(kind):
        return Column(name, "numeric", _floats(array))
    if types.is_date(kind):
        return dates(name, _floats(array.cast(pa.timestamp("s")).cast(pa.int64())))
    if types.is_timestamp(kind):
        return dates(name, local_time(_floats(array.cast(pa.int64())) / _PER_SECOND[kind.unit], kind.tz))
    if types.is_duration(kind) or types.is_time(kind):
        ticks = _floats(array.view(pa.int64() if kind.bit_width == 64 else pa.int32()))
        return Column(name, "numeric", ticks / _PER_SECOND[kind.unit] / 3600, unit="hours")
    return None


def local_time(seconds: np.ndarray, zone: str | None) -> np.ndarray:
    """Clock time in a zone. Without one it stays UTC, so that no result depends on the machine.

    +05:30 is ahead of UTC; but after letters, as in POSIX's UTC+2, the sign is the other way round.
    """
    if not zone or zone in ("UTC", "GMT"):
        return seconds
    if fixed := re.fullmatch(r"([A-Za-z]{3,}|<.*>)?([-+]?)(\d\d?):?(\d\d)?", zone):
        ahead = (fixed[2] == "-") == bool(fixed[1])
        return seconds + (1 if ahead else -1) * (int(fixed[3]) * 3600 + int(fixed[4] or 0) * 60)
    try:
        return _floats(
            pc.local_timestamp(pa.array(dates("", seconds).values).cast(pa.timestamp("s", zone))).cast(pa.int64())
        )
    except pa.ArrowInvalid:  # R too takes a zone that it does not know for UTC.
        return seconds


def _floats(array: pa.Array) -> np.ndarray:
    return to_numpy(array.cast(pa.float64(), safe=False), np.float64, np.nan)


def _factor(name: str, array: pa.DictionaryArray) -> Column:
    levels = TextCells.of(
        name, (number_text(v) if isinstance(v, float) else str(v) for v in array.dictionary.to_pylist())
    )
    values = recode(to_numpy(array.indices.cast(pa.int32()), np.int32, -1), levels.values)
    return Column(name, "ordered" if array.type.ordered else "categorical", values, tuple(levels.texts))


def read_arrow(content: bytes) -> RawTable:
    """A Parquet or Feather file."""
    if content.startswith(b"PAR1"):
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="ms")
        meta = file.metadata
        limits.check_shape(meta.num_rows, meta.num_columns)
        limits.check_bytes(
            sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups)), "unpacked, it is"
        )
        return _from_table("parquet", file.read(use_threads=False))
    reader = pa.ipc.open_file(pa.BufferReader(content))
    batches, size = [], 0
    for i in range(reader.num_record_batches):
        batches.append(reader.get_batch(i))
        size += batches[-1].nbytes
        limits.check_bytes(size, "unpacked, it is")
    return _from_table("feather", pa.Table.from_batches(batches, reader.schema))


def _from_table(format: str, table: pa.Table) -> RawTable:
    columns: list[RawColumn] = []
    notes = []
    pandas = json.loads((table.schema.metadata or {}).get(b"pandas", "{}"))
    index, dtypes = (
        pandas.get("index_columns", []),
        {c["field_name"]: c["numpy_type"] for c in pandas.get("columns", [])},
    )
    for counted in (entry for entry in index if isinstance(entry, dict) and entry["name"] is not None):
        steps = counted["start"] + counted["step"] * np.arange(len(table), dtype=np.float64)
        columns.append(Column(str(counted["name"]), "numeric", steps))
    for name, chunks in zip(table.column_names, table.unify_dictionaries().columns, strict=True):
        array = chunks.combine_chunks()
        array = array.storage if isinstance(array, pa.ExtensionArray) else array
        if period := re.fullmatch(r"period\[(.*)\]", str(dtypes.get(name))):
            import pandas as pd

            ordinals = to_numpy(array, np.int64, pd.NaT.value)
            array = pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=period[1]).to_timestamp())
        if column := column_from(name, array):
            unnamed_index = name in index and name.startswith("__index_level_")
            columns.append(
                replace(column, name="date" * (getattr(column, "kind", "") == "date")) if unnamed_index else column
            )
        else:
            notes.append(nested(name))
    return RawTable(format, columns, tuple(notes))
