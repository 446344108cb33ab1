"""The table of checks."""

from collections.abc import Sequence

from reporter.render.tables import Names, ReportTable, col


def outcomes(names: Names, lines: Sequence[tuple[str, str, str]]) -> ReportTable:
    """Each line has a check's title, its outcome, and what it found and what to do, as the templates word them."""
    rows = [(title, outcome.replace("_", " "), words) for title, outcome, words in lines]
    return ReportTable([col("checks.check"), col("checks.outcome"), col("checks.found")], rows)
