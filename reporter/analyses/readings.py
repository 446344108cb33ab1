"""Readings of the file that no evidence settled, where a wrong one would change what the report says."""

from reporter.results.findings import Finding
from reporter.results.result import Result


def assumed_readings(result: Result, focus: str | None) -> tuple[Finding, ...]:
    """One finding for each assumption about the response, the focus, a driver, or what orders or groups rows."""
    columns = {column.name: column for column in result.data.columns}
    # A calendar part, such as "visit (month)", is as doubtful as its date.
    drivers = (d.name if d.name in columns else d.name.rpartition(" (")[0] for d in result.drivers)
    named = dict.fromkeys((result.response.name, focus, *drivers, *result.validation.columns))
    censoring = result.response.censoring
    event = {"note": "event_level", "event": censoring and censoring.event}
    # The other answer would turn every finding round.
    unsettled = (q.columns for q in result.questions if q.code == "event_level")
    return tuple(
        Finding(code="assumed_reading", severity="critical", columns=names, values=event) for names in unsettled
    ) + tuple(
        Finding(code="assumed_reading", severity="critical", columns=(name,), values=note.values | {"note": note.code})
        for name in named
        if name and name in columns
        for note in columns[name].notes
        if note.values.get("assumed")
    )
