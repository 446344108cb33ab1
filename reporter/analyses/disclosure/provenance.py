"""The settings as a report may show them: without folders, hosts, SQL or anyone's values."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from reporter.results.result import Provenance
from reporter.settings import command
from reporter.study.disclosure.messages import location
from reporter.study.roles import is_private
from reporter.tables.table import Table, find_name

_SOURCES = ("data", "predict")
_FILES = ("dictionary", "logo", "template")
_CONDITION = re.compile(r"(.*?)\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)
_STAND_IN = re.compile(r"(?:SQL|VALUE)-[0-9a-f]{4}")


def shareable(provenance: Provenance, table: Table | None = None, min_count: int = 0) -> Provenance:
    """Conditions on rows are judged by `table`, and left as they are without one."""
    values = _shareable(provenance.settings)
    if table and "where" in values:
        values["where"] = [_condition(text, table, min_count) for text in values["where"]]
    return provenance.model_copy(update={"settings": values, "command": command(values)})


def _shareable(settings: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(settings)
    values |= {flag: location(values[flag]) for flag in _SOURCES if values.get(flag)}
    values |= {flag: PureWindowsPath(values[flag]).name or "." for flag in _FILES if values.get(flag)}
    return values | ({"query": _stand_in("SQL", values["query"])} if values.get("query") else {})


def _stand_in(kind: str, text: str) -> str:
    """Enough of a digest to show that the text has changed, and too little to confirm a guess at it."""
    return text if _STAND_IN.fullmatch(text) else f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:4]}"


def _condition(text: str, table: Table, min_count: int) -> str:
    """A value is shown if it is a limit, or if enough of the chosen rows have it and it names no one."""
    match = _CONDITION.fullmatch(text)
    name = match and find_name(match[1], [column.name for column in table.columns])
    if not match or not name:
        return _stand_in("VALUE", text)
    column, sign, value = table.column(name), match[2], match[3]
    if column.levels:
        common = [level for level, rows in zip(column.levels, column.counts(), strict=True) if rows >= min_count]
        shown = all(
            find_name(each, common) for each in ([value] if find_name(value, common) else re.split("[,|]", value))
        )
        shown = shown or (column.kind == "ordered" and sign[0] in "<>")
    else:
        shown = sign != "!="
    return text if not value or (shown and not is_private(column)) else f"{match[1]}{sign}{_stand_in('VALUE', value)}"
