"""The settings as a report may show them: without folders, hosts, SQL or anyone's values."""

import re
from collections.abc import Mapping, Sequence, Set
from pathlib import PureWindowsPath
from typing import Any

from reporter.results.base import Note
from reporter.results.result import Provenance
from reporter.settings import command, note_file
from reporter.study.roles import is_private
from reporter.study.roles.people import is_people, names_people
from reporter.tables.secret import SETTINGS, Secret, keyed
from reporter.tables.sources.source import location
from reporter.tables.table import Table, find_name

_SOURCES = ("data", "predict")
_FILES = ("dictionary", "logo", "template")
_MASKED = re.compile(r"SQL(?:-[0-9a-f]{6})?")
# Release 0.2 masked with four digits of a plain digest.
_UNKEYED = re.compile(r"\b(SQL|VALUE)-[0-9a-f]{4}$")


def shareable(provenance: Provenance, notes: Sequence[Note] = (), secret: Secret | None = None) -> Provenance:
    """A condition on the rows shows its value only if its note, from `without_values`, does."""

    def mask(kind: str, text: str) -> str:
        """The digest shows that the text has changed."""
        return f"{kind}-{keyed(secret.key(SETTINGS), text) % 16**6:06x}" if secret else kind

    values: dict[str, Any] = dict(without_plain_digests(provenance).settings if secret is None else provenance.settings)
    values |= {flag: location(values[flag]) for flag in _SOURCES if values.get(flag)}
    values |= {flag: PureWindowsPath(values[flag]).name or "." for flag in _FILES if values.get(flag)}
    if values.get("note"):
        files = {key: path for key, text in values["note"].items() if (path := note_file(text))}
        values["note"] = values["note"] | {key: f"@{PureWindowsPath(path).name}" for key, path in files.items()}
    if values.get("with"):
        values["with"] = {name: location(data) for name, data in values["with"].items()}
    if values.get("query") and not _MASKED.fullmatch(values["query"]):
        values["query"] = mask("SQL", values["query"])
    if (conditions := [note for note in notes if note.code == "where"]) and "where" in values:
        values["where"] = [
            text if note.values["value"] else f"{note.columns[0]}{note.values['sign']}{mask('VALUE', text)}"
            for text, note in zip(values["where"], conditions, strict=True)
        ]
    return provenance.model_copy(update={"settings": values, "command": command(values)})


def without_plain_digests(provenance: Provenance) -> Provenance:
    values: dict[str, Any] = dict(provenance.settings)
    values |= {"query": _UNKEYED.sub(r"\1", values["query"])} if "query" in values else {}
    values |= {"where": [_UNKEYED.sub(r"\1", text) for text in values["where"]]} if "where" in values else {}
    same = values == provenance.settings
    return provenance if same else provenance.model_copy(update={"settings": values, "command": command(values)})


def without_values(
    notes: Sequence[Note], table: Table, min_count: int, hidden: Mapping[str, Set[str]], masked: Set[str]
) -> tuple[Note, ...]:
    """The table's notes, without the value of any condition that names someone or picks out too few rows.

    No value is shown of the `masked` columns, and no level that is `hidden`.
    """

    def is_shown(note: Note) -> bool:
        name, value = note.columns[0], note.values["value"]
        withheld = name in masked or (isinstance(value, str) and find_name(value, hidden.get(name, ())))
        return not withheld and _is_general(note, table, min_count)

    return tuple(
        note.model_copy(update={"values": note.values | {"value": None}})
        if note.code == "where" and not is_shown(note)
        else note
        for note in notes
    )


def _is_general(note: Note, table: Table, min_count: int) -> bool:
    """`table` holds only the rows that were kept, so the rows of several values ruled out at once cannot be counted."""
    values: dict[str, Any] = note.values
    column, value = table.column(note.columns[0]), values["value"]
    if value is None or values["sign"] not in ("=", "!="):
        return value is not None
    whole = next(own for own in table.selected_on if own.name == column.name)
    parts = [value] if find_name(value, whole.levels) else [part.strip() for part in value.split(",")]
    if is_private(whole) or is_people(whole) or names_people(column.name, parts):
        return False
    if values["sign"] == "!=":
        return len(parts) == 1 and values["of"] - values["kept"] >= min_count
    return not column.levels or column.counts().min() >= min_count
