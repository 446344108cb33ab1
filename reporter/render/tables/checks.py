"""The table of checks."""

from collections.abc import Sequence

from reporter.render.tables import Column, Names, Table


def outcomes(names: Names, lines: Sequence[tuple[str, str, str]]) -> Table:
    """Each line has a check's title, its outcome, and what it found and what to do, as the templates word them."""
    rows = [(title, outcome.replace("_", " "), words) for title, outcome, words in lines]
    return Table([Column("Check"), Column("Outcome"), Column("What was found, and what to do")], rows)
