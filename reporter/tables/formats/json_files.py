"""JSON records, JSON lines, and the other layouts that pandas and web services write."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.objects import table_of
from reporter.tables.raw import RawTable, choose
from reporter.tables.types.dates import is_date

Columns = dict[str, list[Any]]


_COMMENTS = re.compile(r"(?:\s*(?://|#)[^\n]*\n)*")


def _start(text: str) -> int:
    """Where the document begins, after any lines of comment."""
    return match.end() if (match := _COMMENTS.match(text)) else 0


def is_json(text: str) -> bool:
    return re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])').match(text, _start(text)) is not None


def read_json(text: str, settings: Reading) -> RawTable:
    documents = list(_documents(text))
    document = documents[0] if len(documents) == 1 else documents
    found = dict(_tables(document, ""))
    if not found and isinstance(document, dict):
        found = {"": _from_records([document])}
    columns, notes = choose("object", found, list, settings.object if set(found) != {""} else None, settings)
    return table_of("json", list(columns), list(columns.values())).noting(*notes)


def _documents(text: str) -> Iterator[Any]:
    decoder, start, at = json.JSONDecoder(), re.compile(r"\S"), _start(text)
    while match := start.search(text, at):
        try:
            document, at = decoder.raw_decode(text, match.start())
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.") from error
        yield document


def _tables(value: Any, path: str) -> Iterator[tuple[str, Columns]]:
    if isinstance(value, list) and value:
        if all(isinstance(row, dict) for row in value):
            yield path, _from_records(value)
        elif not path and all(isinstance(row, list) for row in value):
            yield path, _from_rows(value[0], value[1:])
    elif isinstance(value, dict) and value:
        parts = list(value.values())
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            yield path, _index(value.get("index", ())) | _from_rows(value["columns"], value["data"])
        elif all(isinstance(p, list) and len(p) == len(parts[0]) and _flat(p) for p in parts) and len(parts) > 1:
            yield path, value
        elif all(isinstance(p, dict) and p.keys() == parts[0].keys() and _flat(p.values()) for p in parts):
            by_column = (len(parts[0]) > len(parts) or all(map(str.isdigit, parts[0]))) and not _index(value)
            columns = {name: [part[key] for key in parts[0]] for name, part in value.items()}
            yield path, _index(parts[0]) | columns if by_column else _index(value) | _from_records(parts)
        else:
            for name, part in value.items():
                yield from _tables(part, f"{path}.{name}".removeprefix("."))


def _index(keys: Iterable[Any]) -> Columns:
    """pandas' row labels as a column, if they are dates: as text, or in milliseconds since 1970."""
    texts = list(map(str, keys))
    if texts and all(re.fullmatch(r"-?\d{8,11}000|0", text) for text in texts) and texts != ["0"]:
        return {"date": [datetime(1970, 1, 1) + timedelta(milliseconds=int(text)) for text in texts]}
    return {"date": texts} if texts and all(map(is_date, texts[:100])) else {}


def _flat(values: Any) -> bool:
    return not any(isinstance(value, dict | list) for value in values)


def _from_rows(names: list[Any], rows: list[list[Any]]) -> Columns:
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise InputError(f"row {number} has {len(row)} values for {len(names)} column names.")
    if len(set(map(str, names))) < len(names):
        raise InputError("its first row does not hold a different name for each column.")
    return {str(name): [row[j] for row in rows] for j, name in enumerate(names)}


def _from_records(records: list[dict[str, Any]]) -> Columns:
    rows = [record if _flat(record.values()) else dict(_flattened(record, "")) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    if len(rows) * len(names) > max(1_000_000, 200 * sum(map(len, rows))):
        raise InputError(
            f"its {len(rows):,} records have {len(names):,} different keys and few in common, so they are no table. "
            "Give every record the same keys."
        )
    limits.check_shape(len(rows), len(names))
    return {name: [row.get(name) for row in rows] for name in names}


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
