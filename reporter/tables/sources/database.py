"""Rows from a database, through SQLAlchemy. Nothing is ever committed."""

import hashlib
import math
import sqlite3
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from reporter.errors import InputError, ReporterError, suggestion
from reporter.tables import limits
from reporter.tables.sources import source

if TYPE_CHECKING:
    from sqlalchemy import Connection, CursorResult, Engine

    from reporter.settings import Reading

_BATCH = 10_000
_INSTALL = "Install it with: pip install sqlalchemy (and for PostgreSQL: pip install 'psycopg[binary]')"


@dataclass(frozen=True, eq=False)
class QueryResult:
    names: list[str]
    rows: list[tuple[Any, ...]]
    sha256: str


def run_query(reading: "Reading") -> QueryResult:
    """The rows of `reading.query` or `reading.table`, within `reading.timeout` seconds whatever the driver."""
    if bool(reading.query) == bool(reading.table):
        raise InputError("a database needs either --table or --query.")
    try:
        import sqlalchemy
    except ImportError as error:
        raise ReporterError(f"Reading from a database needs SQLAlchemy. {_INSTALL}") from error
    answer: Future[QueryResult] = Future()
    # A daemon, so that a driver stuck on a silent server cannot keep the process alive.
    threading.Thread(target=_answer, args=(answer, reading), daemon=True).start()
    try:
        return answer.result(reading.timeout)
    except TimeoutError:
        problem = f"the database did not answer within {reading.timeout:g} seconds (--timeout)"
    except ImportError as error:
        problem = f"its driver, {error.name}, is not installed"
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, OSError) as error:
        lines = source.scrub(str(getattr(error, "orig", None) or error), reading.data or "").strip().splitlines()
        problem = lines[0] if lines else type(error).__name__
    raise InputError(f"{problem.rstrip('.')}.")


def _answer(answer: Future[QueryResult], reading: "Reading") -> None:
    try:
        with _engine(reading).connect() as connection:
            answer.set_result(_fetch(_execute(connection, reading)))
    except Exception as error:
        if not answer.done():
            answer.set_exception(error)


def _engine(reading: "Reading") -> "Engine":
    """SQLite and PostgreSQL are opened read-only, and PostgreSQL is told to give up when we do."""
    from sqlalchemy import NullPool, create_engine, make_url

    data = reading.data or ""
    if path := source.local_path(data):
        if not path.is_file():
            raise InputError("there is no such file.")
        uri = f"{path.resolve().as_uri()}?mode=ro"
        return create_engine(
            "sqlite://", poolclass=NullPool, creator=lambda: sqlite3.connect(uri, reading.timeout, uri=True)
        )
    url = make_url(source.expand(data))
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if not url.drivername.startswith("postgresql+psycopg"):
        return create_engine(url, poolclass=NullPool)
    waiting = {"connect_timeout": math.ceil(reading.timeout) + 1}
    return create_engine(url, poolclass=NullPool, connect_args=waiting, execution_options={"postgresql_readonly": True})


def _execute(connection: "Connection", reading: "Reading") -> "CursorResult[Any]":
    from sqlalchemy import MetaData, Table, inspect, literal_column, select
    from sqlalchemy.exc import NoSuchTableError

    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {math.ceil(reading.timeout * 1000) + 1000}")
    connection.execution_options(stream_results=True, no_parameters=True)
    if reading.query:
        return connection.exec_driver_sql(reading.query)
    schema, _, name = (reading.table or "").rpartition(".")
    try:
        table = Table(name, MetaData(), schema=schema or None, autoload_with=connection, resolve_fks=False)
    except NoSuchTableError:
        inspector = inspect(connection)
        known = [*inspector.get_table_names(schema or None), *inspector.get_view_names(schema or None)]
        raise InputError(f"it has no table {reading.table!r}.{suggestion(name, known)}") from None
    return connection.execute(select(literal_column("*")).select_from(table).order_by(*table.primary_key))


def _fetch(result: "CursorResult[Any]") -> QueryResult:
    """The fingerprint sums the rows' hashes, since a database may return the same rows in another order."""
    names, rows, total, size = list(result.keys()), [], 0, 0
    while batch := result.fetchmany(_BATCH):
        for row in map(tuple, batch):
            text = repr([bytes(value) if isinstance(value, memoryview) else value for value in row]).encode()
            total += int.from_bytes(hashlib.sha256(text).digest())
            size += len(text)
            rows.append(row)
        limits.check_shape(len(rows), len(names))
        limits.check_bytes(size, "the result is")
    return QueryResult(names, rows, hashlib.sha256(repr((names, total)).encode()).hexdigest())
