"""The settings as a report may show them: without folders, hosts, SQL or anyone's values."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from reporter.results.base import Note
from reporter.results.result import Provenance
from reporter.settings import command
from reporter.study.roles import is_private
from reporter.study.roles.people import names_people
from reporter.tables.sources.source import location
from reporter.tables.table import Table, find_name

_SOURCES = ("data", "predict")
_FILES = ("dictionary", "logo", "template")
_STAND_IN = re.compile(r"SQL-[0-9a-f]{4}")


def shareable(provenance: Provenance, notes: Sequence[Note] = ()) -> Provenance:
    """A condition on the rows shows its value only if its note, from `without_values`, does."""
    values: dict[str, Any] = dict(provenance.settings)
    values |= {flag: location(values[flag]) for flag in _SOURCES if values.get(flag)}
    values |= {flag: PureWindowsPath(values[flag]).name or "." for flag in _FILES if values.get(flag)}
    if values.get("query") and not _STAND_IN.fullmatch(values["query"]):
        values["query"] = _stand_in("SQL", values["query"])
    if (conditions := [note for note in notes if note.code == "where"]) and "where" in values:
        values["where"] = [
            text if note.values["value"] else f"{note.columns[0]}{note.values['sign']}{_stand_in('VALUE', text)}"
            for text, note in zip(values["where"], conditions, strict=True)
        ]
    return provenance.model_copy(update={"settings": values, "command": command(values)})


def _stand_in(kind: str, text: str) -> str:
    """A short digest, which shows that the text has changed."""
    return f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:4]}"


def without_values(notes: Sequence[Note], table: Table, min_count: int) -> tuple[Note, ...]:
    """The table's notes, without the value of any condition that names someone or picks out too few rows."""
    return tuple(
        note.model_copy(update={"values": note.values | {"value": None}})
        if note.code == "where" and not _is_general(note, table, min_count)
        else note
        for note in notes
    )


def _is_general(note: Note, table: Table, min_count: int) -> bool:
    """`table` holds only the rows that were kept, so the rows of several values ruled out at once cannot be counted."""
    values: dict[str, Any] = note.values
    column, value = table.column(note.columns[0]), values["value"]
    if value is None or values["sign"] not in ("=", "!="):
        return value is not None
    parts = [value] if find_name(value, column.levels) else [part.strip() for part in value.split(",")]
    if is_private(column) or names_people(column.name, parts):
        return False
    if values["sign"] == "!=":
        return len(parts) == 1 and values["of"] - values["kept"] >= min_count
    return not column.levels or column.counts().min() >= min_count
