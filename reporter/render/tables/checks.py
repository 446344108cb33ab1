"""The table of checks."""

from collections.abc import Sequence

from reporter.render.tables import Column, Names, Table


def outcomes(names: Names, lines: Sequence[tuple[str, str, str, str]]) -> Table:
    """Each line has a check's title, its outcome, what it found and what to do, as the templates word them."""
    rows = [(title, outcome.replace("_", " "), found, advice) for title, outcome, found, advice in lines]
    width = 4 if any(advice for *_, advice in lines) else 3
    columns = [Column(header) for header in ("Check", "Outcome", "Found", "What to do")]
    return Table(columns[:width], [row[:width] for row in rows])
