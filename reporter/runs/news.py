"""What a run has to tell whoever started it, in the report's own words."""

from collections.abc import Iterable

from reporter.render.text.plain import render_text
from reporter.results.result import Result


def suspicions(results: Iterable[Result]) -> list[str]:
    """Why the new data looks like a broken export. Levels of one table often share a reason, which is given once."""
    found = (
        render_text("words/findings.md.j2", result, "caveat", finding)
        for result in results
        for finding in result.findings
        if finding.code == "suspect_update"
    )
    return list(dict.fromkeys(found))


def changes(result: Result) -> list[str]:
    """Page 1's lines on what changed since the last report."""
    return render_text("words/page.md.j2", result, "news").splitlines()


def moves(result: Result) -> list[str]:
    """Page 1's lines on what moved in the newest period."""
    return render_text("words/page.md.j2", result, "moves").splitlines()


def in_short(result: Result) -> str:
    """Page 1's answer and its first fact."""
    return " ".join(render_text("words/page.md.j2", result, "in_short").splitlines())
