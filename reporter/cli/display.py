"""What the terminal shows: a line of progress, warnings, and how a run ended."""

import shutil
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reporter.parallel import progress

if TYPE_CHECKING:
    from reporter.runs.refresh.update import Refreshed
    from reporter.runs.store import Built

STATUS_WORDS = {"fresh": "up to date", "stale": "stale", "built": "rebuilt", "rendered": "rendered again"}


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show progress on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(compact=True))
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bars:
        # Ctrl-C ends the process at once, which would leave the cursor hidden.
        bars.console.show_cursor()
        bars.add_task("Starting", total=None)

        updating = threading.Lock()

        def update(step: str, done: int, total: int) -> None:
            with updating:
                if bars.tasks[0].description != step or not done:
                    bars.remove_task(bars.task_ids[0])
                    bars.add_task(step, total=total or None)
                bars.update(bars.task_ids[0], completed=done, total=total or None)

        token = progress.listener.set(update)
        try:
            yield
        finally:
            progress.listener.reset(token)


def say(text: str, err: bool = False) -> None:
    """Print text that may quote the user's data, whose control characters must not reach the terminal."""
    click.echo("".join(c if (c >= " " and not "\x7f" <= c <= "\x9f") or c in "\n\t" else "?" for c in text), err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def show(built: "Built") -> None:
    """The headline result, then the paths."""
    from reporter.render.tables.breakdown import analysed
    from reporter.render.text.plain import render_text
    from reporter.runs import news
    from reporter.runs.folder.publishing import is_finished

    warn(built.warnings)
    if built.result:
        blocks = [render_text("words/headline.md.j2", built.result)]
        blocks += news.changes(built.result)
        blocks += [render_text("words/roles.md.j2", built.result, "questions", built.result.questions)]
    elif built.breakdown:
        warn(news.suspicions(built.levels.values()))
        blocks = [f"{name}: {news.in_short(result)}" for name, result in analysed(built.breakdown, built.levels)]
        asked = {
            question.columns: (result, question) for result in built.levels.values() for question in result.questions
        }
        blocks += [
            render_text("words/roles.md.j2", result, "questions", [question]) for result, question in asked.values()
        ]
    width = min(100, shutil.get_terminal_size().columns - 1) if sys.stdout.isatty() else sys.maxsize
    say("\n".join(textwrap.fill(line, width) for block in blocks for line in block.splitlines()) + "\n")
    paths = [path for path in built.paths if path.suffix == ".qmd" or is_finished(path.name)]
    if built.breakdown:
        paths = [path for path in paths if path.parent == built.folder]
    say("\n".join(f"  {path}" for path in sorted(paths, key=_reading_order)))
    if built.mailed:
        say(f"\nMailed to {', '.join(built.mailed)}.")


def show_refresh(outcome: "Refreshed", quiet: bool = False, stamp: str = "") -> None:
    """A line for each report. Failures and warnings go to standard error, and are never silenced.

    A watch gives the time as `stamp`, and is told only of what happened.
    """
    for report in outcome.reports:
        warn(report.warnings)
        if report.error:
            say(f"{stamp}Error: {report.name}: {report.error}", err=True)
        elif not quiet and not (stamp and report.status == "fresh"):
            reasons = f" ({', '.join(report.reasons)})" if report.reasons else ""
            say("\n  ".join([f"{stamp}{report.name}: {STATUS_WORDS[report.status]}{reasons}", *report.changes]))
        if report.mailed and not quiet:
            say(f"{stamp}{report.name}: mailed to {', '.join(report.mailed)}")
    warn(outcome.warnings)
    if outcome.index and not quiet and not stamp:
        say(f"Index: {outcome.index}")


def _reading_order(path: Path) -> tuple[bool, str]:
    return path.suffix in (".json", ".csv"), path.name
