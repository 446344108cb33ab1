"""The data dictionary: what columns and levels are called, their units, themes and roles, and what a row is."""

import csv
import io
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast, get_args

from reporter.errors import InputError, suggestion
from reporter.results.base import Note
from reporter.results.data import Role
from reporter.tables.formats.dialect import as_utf8, encoding_of, find_dialect
from reporter.tables.formats.header import filled
from reporter.tables.guarding import guarded, unguarded
from reporter.tables.sources import fetching, source
from reporter.tables.table import Column, Table, find_name, fold
from reporter.tables.types.labelled import as_factor, relabel, reordered

ROW = "(row)"
_FIELDS = ("label", "unit", "description", "levels", "reference", "theme", "role")
_SYNONYMS = {
    "name": "column",
    "variable": "column",
    "units": "unit",
    "level labels": "levels",
    "reference level": "reference",
}
_LISTED_LEVELS = 20


@dataclass(frozen=True)
class Dictionary:
    """`entries` holds each column's fields; its `levels` map a stored value to a label, in the order wanted."""

    entries: dict[str, dict[str, Any]]
    row: str | None = None
    rows: str | None = None


def read_dictionary(path: Path) -> Dictionary:
    with source.naming(str(path)):
        content, _ = fetching.fetch(str(path), 0)
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise InputError("a dictionary must be CSV or TOML. Save the sheet as CSV.")
        text = as_utf8(content, encoding_of(content))
        return _from_toml(text.decode()) if path.suffix.lower() == ".toml" else _from_csv(text)


def _from_toml(text: str) -> Dictionary:
    """Columns are tables, either at the top or under [columns]."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"it is not valid TOML: {error}.") from error
    nouns = [document.pop(key) if isinstance(document.get(key), str) else None for key in ("row", "rows")]
    entries = {}
    for name, fields in {**document.pop("columns", {}), **document}.items():
        if not isinstance(fields, dict):
            raise InputError(f"{name!r} is not a table of a column's fields.{suggestion(name, ('row', 'rows'))}")
        for key in fields.keys() - _FIELDS:
            raise InputError(f"column {name!r} has an unknown field {key!r}.{suggestion(key, _FIELDS)}")
        entries[name] = {key: _levels(value) if key == "levels" else str(value) for key, value in fields.items()}
    return Dictionary(entries, *nouns)


def _from_csv(text: bytes) -> Dictionary:
    """One line for each column. Headings that mean nothing here are ignored, unless they look like a slip."""
    dialect, text = find_dialect(text, None)
    records = [record for record in dialect.records(text) if filled(record.fields)]
    headings = [fold(heading.replace("_", " ")) for heading in records[0].fields] if records else []
    headings = [
        heading if _SYNONYMS.get(heading) in headings else _SYNONYMS.get(heading, heading) for heading in headings
    ]
    if "column" not in headings or set(headings).isdisjoint(_FIELDS):
        raise InputError(f"a dictionary's first line needs the heading 'column' and any of {', '.join(_FIELDS)}.")
    for heading, field in ((h, f) for h in headings for f in _FIELDS if f not in headings and sorted(h) == sorted(f)):
        raise InputError(f"the heading {heading!r} is unknown. Did you mean {field!r}?")
    entries: dict[str, dict[str, Any]] = {}
    for record in records[1:]:
        if filled(record.fields[len(headings) :]):
            raise InputError(f"line {record.line} has more fields than the first line. Put quotes round its text.")
        cells = {heading: unguarded(cell.strip()) for heading, cell in zip(headings, record.fields, strict=False)}
        fields = {key: _levels(cells[key]) if key == "levels" else cells[key] for key in _FIELDS if cells.get(key)}
        entries[cells.get("column", "")] = fields
    singular, _, plural = entries.pop(ROW, {}).get("label", "").partition("/")
    return Dictionary(entries, singular.strip() or None, plural.strip() or None)


def _levels(value: Any) -> dict[str, str]:
    """From a table, a list, or text such as "1=Low; 2=High", where a backslash protects the next character."""
    if isinstance(value, Mapping):
        return {str(code): str(label) for code, label in value.items()}
    if isinstance(value, list):
        return {str(level): str(level) for level in value}
    pairs = re.findall(r"((?:\\.|[^\\;=])+)(?:=((?:\\.|[^\\;])*))?", str(value), re.DOTALL)
    plain = [[re.sub(r"\\(.)", r"\1", part.strip()) for part in pair] for pair in pairs]
    return {code: label or code for code, label in plain if code}


def apply_dictionary(table: Table, dictionary: Dictionary, kinds: Mapping[str, str]) -> Table:
    """The table with the dictionary's words. Absent columns are only noted: a dictionary may serve many tables."""
    columns, absent = {column.name: column for column in table.columns}, []
    for typed, fields in dictionary.entries.items():
        if (name := find_name(typed, columns)) is None:
            absent.append(typed)
        else:
            columns[name] = _applied(columns[name], fields, kinds.get(name) == "numeric")
    if absent and len(absent) == len(dictionary.entries):
        raise InputError(f"The dictionary names no column of {table.source.name}.{suggestion(absent[0], columns)}")
    notes = (Note(code="dictionary_absent", columns=tuple(absent[:20])),) if absent else ()
    table = replace(table, columns=tuple(columns.values()), notes=table.notes + notes)
    if not dictionary.row:
        return table
    return replace(table, row_noun=dictionary.row, row_noun_plural=dictionary.rows or plural(dictionary.row))


def plural(noun: str) -> str:
    irregular = {
        "person": "people",
        "child": "children",
        "woman": "women",
        "man": "men",
        "species": "species",
        "mouse": "mice",
    }
    start, space, last = noun.rpartition(" ")
    regular = re.sub("(?<=[^aeiou])y$", "ie", last) + ("es" if last.endswith(("s", "x", "ch", "sh")) else "s")
    return start + space + irregular.get(last, regular)


def _applied(column: Column, fields: Mapping[str, Any], stays_numeric: bool) -> Column:
    if "role" in fields:
        if (role := fold(fields["role"])) not in get_args(Role):
            hint = suggestion(role, get_args(Role)) or f" The roles are {', '.join(get_args(Role))}."
            raise InputError(f"The dictionary gives {column.name!r} the unknown role {fields['role']!r}.{hint}")
        column = replace(column, role=cast(Role, role))
    column = replace(column, **{key: fields[key] for key in ("label", "unit", "description", "theme") if key in fields})
    if stays_numeric or column.kind == "date" or not fields.keys() & {"levels", "reference"}:
        return column
    factor = as_factor(column) if column.kind == "numeric" else column
    labels = {level: label for code, label in fields.get("levels", {}).items() if (level := _level(factor, code))}
    if column.kind == "numeric" and "reference" not in fields and len(labels) < len(factor.levels):
        return column.noting("partly_labelled", labelled=len(labels), distinct=len(factor.levels))
    factor = relabel(factor, labels)
    order = list(dict.fromkeys(labels.values()))
    if len(order) == len(factor.levels):
        factor = reordered(factor, order)
    return _with_reference(factor, fields["reference"]) if "reference" in fields else factor


def _level(column: Column, typed: str) -> str | None:
    return find_name(column.aliases.get(typed, typed), column.levels)


def _with_reference(column: Column, typed: str) -> Column:
    """Comparing with a reference is what is done with unordered levels, so naming one sets any order aside."""
    if (reference := _level(column, typed)) is None:
        hint = suggestion(typed, column.levels)
        raise InputError(f"The dictionary gives {column.name!r} the reference level {typed!r}, which no row has.{hint}")
    column = reordered(column, [reference, *(level for level in column.levels if level != reference)])
    notes = tuple(note for note in column.notes if note.code != "order_inferred")
    return replace(column, kind="categorical", notes=notes)


def starter_dictionary(table: Table) -> str:
    """A CSV dictionary to fill in, holding what the file already says. Applied as it is, it changes nothing."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["column", *_FIELDS])
    writer.writerow(
        [ROW, f"{table.row_noun}/{table.row_noun_plural}", "", "What one row is, as singular/plural", "", "", "", ""]
    )
    for column in table.columns:
        listed = column.levels if column.kind != "text" and len(column.levels) <= _LISTED_LEVELS else ()
        levels = "; ".join(re.sub(r"[\\;=]", r"\\\g<0>", level) for level in listed)
        cells = (column.name, column.label, column.unit, column.description, levels, None, column.theme, column.role)
        writer.writerow([guarded(cell or "") for cell in cells])
    return text.getvalue()
