"""Reading a table from wherever it is."""

import hashlib
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from reporter.errors import InputError, Public
from reporter.results.base import Note
from reporter.results.data import Source
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.dispatch import read_content
from reporter.tables.raw import RawTable, TextCells
from reporter.tables.selection import select_rows
from reporter.tables.sources import fetching, source
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types.choices import each_choice, one_choice
from reporter.tables.types.coercion import asked_kinds, file_hints, kinds_among, settle, settle_all, with_unique_names
from reporter.tables.types.matching import settle_like

if TYPE_CHECKING:
    import pandas as pd


def read_table(settings: Reading, frame: "pd.DataFrame | None" = None) -> Table:
    """The typed table in `frame`, or else at `settings.data`, with the dictionary and `where` applied."""
    if frame is None and not settings.data:
        raise InputError("No data was given. Name a file, a URL or a database.")
    with source.naming(settings.data if frame is None else None):
        over_files = settings.query and not source.is_database(settings.data or "")
        if settings.joined and not over_files:
            raise InputError("--with adds a table to a --query over files. Give a file as the data, and a query.")
        if over_files:
            from reporter.tables.query.answer import answer
            from reporter.tables.query.catalogue import offered

            tables, origin = offered(settings, frame, _read_raw)
            columns, notes = answer(settings, tables)
        else:
            columns, origin, notes = _whole(settings, frame)
    table = Table(tuple(_with_choices(columns, settings.response)), origin, notes)
    if settings.dictionary:
        from reporter.tables.dictionary import apply_dictionary, read_dictionary

        kinds = kinds_among(settings, [column.name for column in columns])
        table = apply_dictionary(table, read_dictionary(settings.dictionary), kinds)
    if arrow := sys.modules.get("pyarrow"):
        # Its pool would keep what reading has freed, which is more than the table takes.
        arrow.default_memory_pool().release_unused()
    return select_rows(table, settings.where)


def _whole(settings: Reading, frame: "pd.DataFrame | None") -> tuple[list[Column], Source, tuple[Note, ...]]:
    raw, origin = _read_raw(settings, frame)
    raw = raw.without_blank_rows()
    kinds = asked_kinds(settings, [column.name for column in raw.columns])
    return settle_all(raw, file_hints(raw, settings), kinds), origin, raw.notes


def _with_choices(columns: list[Column], response: str | None) -> Iterator[Column]:
    """After each list of ticks, unless it is the response, a column for each choice."""
    names = {column.name for column in columns}
    for column in columns:
        ticks = [] if response and find_name(response, [column.name]) else each_choice(column)
        ticks = [choice for choice in ticks if choice.name not in names]
        yield column.noting("split_choices", count=len(ticks)) if ticks else column
        yield from ticks


def read_like(data: str, training: Table, settings: Reading, frame: "pd.DataFrame | None" = None) -> Table:
    """New rows, with each column that `training` also has under the same name, kind and level positions.

    Other columns are kept as text. Options that pick a part of the training source do not apply.
    """
    # Among several sheets or objects, the one that has a training column is meant.
    settings = settings.for_other(data, response=training.columns[-1].name)
    models = {column.name: column for column in training.columns}
    with source.naming(data if frame is None else None):
        raw, origin = _read_raw(settings, frame)
        if raw.decimal is None and any(note.code == "decimal_comma" for note in training.notes):
            raw = replace(raw, decimal=",")
        hints, present = file_hints(raw, settings), {column.name for column in raw.columns}
        columns = []
        for column in raw.columns:
            name = find_name(column.name, models)
            if name == column.name or (name and name not in present):
                columns.append(settle_like(column, models[name], hints))
            else:
                columns.append(settle(column, replace(hints, kind="text")))
    lists = {column.name: column for column in columns}
    for model in training.columns:
        if (part := model.noted("choice")) and part["of"] in lists and model.name not in lists:
            ticks = one_choice(lists[part["of"]], model.name.removeprefix(f"{part['of']}: "), part["separator"])
            columns.append(settle_like(ticks, model, hints))
    return replace(training, columns=tuple(columns), source=origin, notes=raw.notes, taken=None)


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
    elif settings.table:
        raise InputError("--table is for a database URL. In a file, choose with --sheet or --object.")
    elif source.is_pattern(data):
        raw, sha256 = _read_files(data, settings)
    else:
        raw, sha256 = _read_file(data, settings)
    if not len(raw):
        raise InputError(Public("it holds no rows of data."))
    if any(len(column.values) != len(raw) for column in raw.columns):
        raise InputError("its columns differ in length.")
    limits.check_shape(len(raw), len(raw.columns))
    return with_unique_names(raw), Source(name=source.name(settings), format=raw.format, sha256=sha256)


def _read_file(data: str, settings: Reading) -> tuple[RawTable, str]:
    content, charset = fetching.fetch(data, settings.timeout)
    return read_content(content, settings, charset), hashlib.sha256(content).hexdigest()


def _read_files(pattern: str, settings: Reading) -> tuple[RawTable, str]:
    """A file with no rows adds nothing. A copy of another would count its rows twice, and is refused."""
    from reporter.tables.formats.stacking import stack

    parts: dict[str, RawTable] = {}
    digests, seen = [], dict[str, str]()
    paths = fetching.matching_files(pattern)
    for path in paths:
        name = str(path.relative_to(os.path.commonpath([other.parent for other in (paths[0], paths[-1])])))
        try:
            raw, sha256 = _read_file(str(path), settings)
        except InputError as error:
            raise InputError(f"in {name}, {error}") from error
        digests.append(sha256)
        if len(raw):
            if seen.setdefault(sha256, name) != name:
                raise InputError(f"{name} is a copy of {seen[sha256]}. Remove one, or narrow the pattern.")
            parts[name] = with_unique_names(raw)
    return stack(parts) if parts else raw, fetching.combined(digests)


def _digest(raw: RawTable) -> str:
    digest = hashlib.sha256()
    for column in raw.columns:
        digest.update(repr((column.name, column.texts if isinstance(column, TextCells) else column.levels)).encode())
        digest.update(column.values.tobytes())
    return digest.hexdigest()
