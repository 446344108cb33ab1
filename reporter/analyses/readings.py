"""Readings of the file that no evidence settled, where a wrong one would change what the report says."""

from typing import Any

from reporter.results.findings import Finding
from reporter.results.result import Result


def assumed_readings(result: Result, focus: str | None) -> tuple[Finding, ...]:
    """One finding for each assumption about the response, the focus, a driver, or what orders or groups rows."""
    columns = {column.name: column for column in result.data.columns}
    # A calendar part, such as "visit (month)", is as doubtful as its date.
    drivers = (d.name if d.name in columns else d.name.rpartition(" (")[0] for d in result.drivers)
    named = dict.fromkeys((result.response.name, focus, *drivers, *result.validation.columns))
    found: list[tuple[tuple[str, ...], dict[str, Any]]] = [
        ((name,), note.values | {"note": note.code})
        for name in named
        if name and name in columns
        for note in columns[name].notes
        if note.values.get("assumed")
    ]
    censoring = result.response.censoring
    # Another level for the event could turn every finding round.
    if censoring and censoring.column and any(question.code == "event_level" for question in result.questions):
        found.insert(0, ((censoring.column, result.response.name), {"note": "event_level", "event": censoring.event}))
    return tuple(
        Finding(code="assumed_reading", severity="critical", columns=names, values=own) for names, own in found
    )
