"""One SELECT over typed tables, in a DuckDB that can reach nothing else."""

import json
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from reporter.errors import InputError
from reporter.parallel import machine
from reporter.tables import limits
from reporter.tables.table import Column

# As in "Securing DuckDB": no files, network, extensions or Python variables. Nothing spills to disk, and one thread
# gives the same rows, order and sums every time.
_CLOSED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
}
# A PIVOT counts as several statements in one.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)
_BATCH = 100_000


class Mistake(InputError):
    """The query is at fault, and not a file."""


def run(query: str, tables: Mapping[str, Sequence[Column]], timeout: float) -> pa.Table:
    with _connection() as connection:
        timer = threading.Timer(timeout, connection.interrupt)
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise Mistake("It must be one SELECT, which may start with WITH.")
            for name, columns in tables.items():
                _add(connection, name, columns)
            timer.start()
            return _within_limits(connection.sql(query).to_arrow_reader(_BATCH))
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if timer.finished.is_set():
                raise InputError(f"the query did not finish within {timeout:g} seconds (--timeout).") from None
            raise Mistake(_reason(error)) from None
        finally:
            timer.cancel()


def syntax(query: str) -> list[dict[str, Any]]:
    """Every node of DuckDB's parse tree. There are none of interest if it cannot give one."""
    nodes: list[dict[str, Any]] = []

    def keep(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    with _connection() as connection:
        [(tree,)] = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    json.loads(tree, object_hook=keep)
    return nodes


def as_arrow(column: Column) -> pa.Array:
    """A column as SQL sees it. Whole numbers are integers, also as codes, so that keys join and `||` adds no ".0"."""
    gaps, values = column.missing, column.values
    if column.kind == "date":
        return pa.array(values.astype("datetime64[D]") if not (values[~gaps].view(np.int64) % 86400).any() else values)
    if column.kind == "numeric":
        whole = not (values[~gaps] % 1).any() and (np.abs(values[~gaps]) < 2**53).all()
        return pa.array(np.where(gaps, 0, values).astype(np.int64) if whole else values, mask=gaps)
    levels = pa.array(column.levels, pa.string())
    if column.levels and set(column.levels) <= {"FALSE", "TRUE"}:
        levels = levels.cast(pa.bool_())
    elif column.levels and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", level) for level in column.levels):
        levels = levels.cast(pa.int64())
    return levels.take(pa.array(values, mask=gaps))


def identifier(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


@contextmanager
def _connection() -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config=_CLOSED | {"memory_limit": f"{machine.memory() // 2}B"}) as connection:
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET lock_configuration = true")
        yield connection


def _add(connection: duckdb.DuckDBPyConnection, name: str, columns: Sequence[Column]) -> None:
    """An ordered column becomes an ENUM, so that ORDER BY, min and max follow its levels."""
    arrays, selected = {}, []
    for j, column in enumerate(columns):
        arrays[f"c{j}"] = array = as_arrow(column)
        levels = ", ".join(_quoted(level, "'") for level in column.levels) if column.kind == "ordered" else ""
        cast = f"::ENUM({levels})" if levels and pa.types.is_string(array.type) else ""
        selected.append(f"c{j}{cast} AS " + _quoted(column.name, '"'))
    connection.from_arrow(pa.table(arrays)).project(", ".join(selected)).create_view(name)


def _within_limits(reader: pa.RecordBatchReader) -> pa.Table:
    batches, rows, size = [], 0, 0
    for batch in reader:
        batches.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
        limits.check_shape(rows, batch.num_columns)
        limits.check_bytes(size, "the query's result is")
    return pa.Table.from_batches(batches, reader.schema)


def _reason(error: Exception) -> str:
    """DuckDB's first paragraph. The rest repeats the query."""
    if isinstance(error, duckdb.PermissionException):
        return "It can read only the tables below. Add a file with --with NAME=FILE."
    text = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n\n")[0])
    # Its guess at a table's name may be one of its own catalogue.
    lines = text.splitlines()[:1] if text.startswith("Table with name") else text.splitlines()[:3]
    return " ".join(line.strip() if line.endswith("?") else f"{line.strip().rstrip('.!')}." for line in lines)
