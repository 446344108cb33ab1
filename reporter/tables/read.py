"""Reading a table from wherever it is."""

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING

from reporter.errors import InputError
from reporter.results.data import Source
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.dispatch import read_content
from reporter.tables.raw import Cells, RawTable
from reporter.tables.sources import fetching, source
from reporter.tables.table import Table, find_name
from reporter.tables.types.coercion import asked_kinds, file_hints, settle, settle_all, with_unique_names
from reporter.tables.types.matching import settle_like

if TYPE_CHECKING:
    import pandas as pd


def read_table(settings: Reading, frame: "pd.DataFrame | None" = None) -> Table:
    """The typed table in `frame`, or else at `settings.data`, with the dictionary applied."""
    if frame is None and not settings.data:
        raise InputError("No data was given. Name a file, a URL or a database.")
    with source.naming(settings.data if frame is None else None):
        raw, origin = _read_raw(settings, frame)
        raw = raw.without_blank_rows()
        kinds = asked_kinds(settings, [column.name for column in raw.columns])
        table = Table(tuple(settle_all(raw, file_hints(raw, settings), kinds)), origin, raw.notes)
    if settings.dictionary is None:
        return table
    from reporter.tables.dictionary import apply_dictionary, read_dictionary

    return apply_dictionary(table, read_dictionary(settings.dictionary), kinds)


def read_like(data: str, training: Table, settings: Reading, frame: "pd.DataFrame | None" = None) -> Table:
    """New rows, with each column that `training` also has under the same name, kind and level positions.

    Other columns are kept as text. Options that pick a part of the training source do not apply.
    """
    shared = {name: getattr(settings, name) for name in ("na", "timeout", "encoding", "decimal", "date_order")}
    # Among several sheets or objects, the one that has a training column is meant.
    settings = Reading(data=data, response=training.columns[-1].name, **shared)
    models = {column.name: column for column in training.columns}
    with source.naming(data if frame is None else None):
        raw, origin = _read_raw(settings, frame)
        if any(note.code == "decimal_assumed" for note in raw.notes) and training.source.format == "csv":
            comma = any(note.code == "decimal_comma" or note.values.get("decimal") == "," for note in training.notes)
            settings = settings.model_copy(update={"decimal": "," if comma else "."})
            raw, origin = _read_raw(settings, frame)
        hints, present = file_hints(raw, settings), {column.name for column in raw.columns}
        columns = []
        for column in raw.columns:
            name = find_name(column.name, models)
            if name == column.name or (name and name not in present):
                columns.append(settle_like(column, models[name], hints))
            else:
                columns.append(settle(column, replace(hints, kind="text")))
    return replace(training, columns=tuple(columns), source=origin, notes=raw.notes)


def _read_raw(settings: Reading, frame: "pd.DataFrame | None") -> tuple[RawTable, Source]:
    data = settings.data or ""
    if frame is not None:
        from reporter.tables.formats.objects import read_frame

        raw = read_frame(frame)
        sha256 = _digest(raw)
    elif source.is_database(data):
        from reporter.tables.formats.objects import table_of
        from reporter.tables.sources.database import run_query

        answer = run_query(settings)
        columns = [[row[j] for row in answer.rows] for j in range(len(answer.names))]
        raw, sha256 = table_of("database", answer.names, columns), answer.sha256
    elif settings.query or settings.table:
        raise InputError("--query and --table are for a database URL. In a file, choose with --sheet or --object.")
    else:
        content = fetching.fetch(data, settings.timeout)
        raw, sha256 = read_content(content, settings), hashlib.sha256(content).hexdigest()
    if not len(raw):
        raise InputError("it holds no rows of data.")
    if any(len(column.values) != len(raw) for column in raw.columns):
        raise InputError("its columns differ in length.")
    limits.check_shape(len(raw), len(raw.columns))
    return with_unique_names(raw), Source(name=source.name(settings), format=raw.format, sha256=sha256)


def _digest(raw: RawTable) -> str:
    digest = hashlib.sha256()
    for column in raw.columns:
        digest.update(repr((column.name, column.texts if isinstance(column, Cells) else column.levels)).encode())
        digest.update(column.values.tobytes())
    return digest.hexdigest()
