"""The table that a query gives, from the tables that it may name."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from reporter.errors import InputError, Public
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables.formats.arrow import column_from
from reporter.tables.query import engine
from reporter.tables.query.lineage import Lineage
from reporter.tables.raw import RawColumn, RawTable, nested
from reporter.tables.table import Column, find_name, fold
from reporter.tables.types.coercion import asked_kinds, file_hints, kinds_among, settle, settle_all, with_unique_names

_LISTED_COLUMNS = 40
_SECONDS_IN_MONTH = 30 * 86400  # As DuckDB's epoch() has it.

# A table is read only if the query names it, so that a workbook's other sheets cost and break nothing.
Offered = Callable[[], RawTable]


def answer(settings: Reading, offered: Mapping[str, Offered]) -> tuple[list[Column], tuple[Note, ...]]:
    """The typed columns of `settings.query`, and what was decided in reading its tables."""
    query = settings.query or ""
    nodes = engine.syntax(query)
    named = {fold(node["table_name"]) for node in nodes if node.get("type") == "BASE_TABLE"}
    used = [name for name in offered if (fold(name) in named if named else fold(name) in fold(query))]
    raws = {name: offered[name]().without_blank_rows() for name in used}
    for name in (name for name, raw in raws.items() if not raw.columns):
        raise InputError(f"the table {name!r} holds no rows of data.")
    tables = {name: _typed(raw, settings) for name, raw in raws.items()}
    lineage = Lineage(nodes, [column for columns in tables.values() for column in columns])
    try:
        lineage.refuse_alphabetical()
        result = engine.run(query, tables, settings.timeout)
    except engine.Mistake as mistake:
        raise InputError(Public("the query failed."), f" {mistake}\nThe tables are:", *_listing(offered)) from None
    if not result.num_rows:
        raise InputError(Public("the query gives no rows."))
    columns, notes = _columns(result, lineage, settings)
    kept = [note for raw in raws.values() for note in raw.notes if note.code != "chosen_part"]
    notes = (Note(code="queried", values={"tables": [*used]}), *kept, *notes)
    return columns, tuple(note for i, note in enumerate(notes) if note not in notes[:i])


def _typed(raw: RawTable, settings: Reading) -> list[Column]:
    kinds = kinds_among(settings, [column.name for column in raw.columns])
    return settle_all(raw, file_hints(raw, settings), kinds)


def _columns(result: pa.Table, lineage: Lineage, settings: Reading) -> tuple[list[Column], tuple[Note, ...]]:
    """A computed column is typed as one from a Parquet file is. The key of a join comes twice, and is kept once."""
    found: list[RawColumn] = []
    passed, notes, first = set(), [], dict[str, pa.Array]()
    for name, chunks in zip(result.column_names, result.unify_dictionaries().columns, strict=True):
        array = chunks.combine_chunks()
        if first.setdefault(name, array) is not array and first[name].equals(array):
            continue
        if own := lineage.passed(name, array):
            passed.add(len(found))
            found.append(own)
        elif column := _computed(name, array):
            found.append(replace(column, notes=lineage.assumptions(name)))
        else:
            notes.append(nested(name))
    if not found:
        raise InputError(Public("the query gives no column of single values."))
    raw = with_unique_names(RawTable("query", found, tuple(notes)))
    names = [column.name for column in raw.columns]
    left = {
        typed: kind for typed, kind in settings.kinds.items() if find_name(typed, names) or not lineage.sources(typed)
    }
    kinds = asked_kinds(settings.model_copy(update={"kinds": left}), names)
    hints = file_hints(raw, Reading(date_order=settings.date_order))
    columns = [
        column
        if j in passed and isinstance(column, Column) and kinds.get(column.name, column.kind) == column.kind
        else settle(column, replace(hints, kind=kinds.get(column.name)))
        for j, column in enumerate(raw.columns)
    ]
    return columns, raw.notes


def _computed(name: str, array: pa.Array) -> RawColumn | None:
    if pa.types.is_interval(array.type):
        seconds = (
            None if span is None else span.months * _SECONDS_IN_MONTH + span.days * 86400 + span.nanoseconds // 10**9
            for span in array.to_pylist()
        )
        array = pc.cast(pa.array(seconds, pa.int64()), pa.duration("s"))
    column = column_from(name, array)
    return (
        replace(column, kind="ordered") if isinstance(column, Column) and pa.types.is_dictionary(array.type) else column
    )


def _listing(offered: Mapping[str, Offered]) -> list[str]:
    lines = []
    for name, read in offered.items():
        try:
            names = [engine.identifier(column.name) for column in read().columns]
        except InputError:
            continue
        more = f" and {len(names) - _LISTED_COLUMNS:,} more" * (len(names) > _LISTED_COLUMNS)
        lines.append(f"\n  {engine.identifier(name)}: {', '.join(names[:_LISTED_COLUMNS])}{more}")
    return lines
