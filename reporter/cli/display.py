"""What the terminal shows: a line of progress, warnings, and how a run ended."""

import shutil
import sys
import textwrap
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reporter import progress

if TYPE_CHECKING:
    from reporter.runs.refresh import Refreshed
    from reporter.runs.store import Built

BAR = 20
STATUS_WORDS = {"fresh": "up to date", "stale": "stale", "built": "rebuilt", "rendered": "rendered again"}


class StatusLine:
    """One line that is drawn over itself. It never hides the cursor, so a killed run leaves the terminal as it was."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.starts: dict[str, float] = {}
        self.state = ("Starting", 0, 0, self.began)

    def update(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 0 or step not in self.starts:
            self.starts[step] = now
        self.state = (step, done, total, now)

    def text(self, now: float) -> str:
        step, done, total, at = self.state
        words = [_clock(now - self.began), step]
        if total > 1:
            filled = BAR * done // total
            words.append(f"[{'#' * filled}{'.' * (BAR - filled)}] {done}/{total}")
        if 0 < done < total:
            left = (at - self.starts[step]) / done * (total - done) - (now - at)
            words += [f"about {_clock(left)} left"] if left >= 1 else []
        return "  ".join(words)

    def draw_until(self, finished: threading.Event) -> None:
        width = 0
        while not finished.wait(0.2):
            line = self.text(time.monotonic())[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{line:{width}}", nl=False, err=True)
            width = len(line)
        click.echo(f"\r{'':{width}}\r", nl=False, err=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show progress on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield
        return
    line, finished = StatusLine(), threading.Event()
    drawing = threading.Thread(target=line.draw_until, args=(finished,), daemon=True)
    token = progress.listener.set(line.update)
    drawing.start()
    try:
        yield
    finally:
        progress.listener.reset(token)
        finished.set()
        drawing.join()


def say(text: str, err: bool = False) -> None:
    """Print text that may quote the user's data, whose control characters must not reach the terminal."""
    click.echo("".join(c if (c >= " " and not "\x7f" <= c <= "\x9f") or c in "\n\t" else "?" for c in text), err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def show(built: "Built") -> None:
    """The headline result, then the paths."""
    from reporter.render.tables.breakdown import analysed
    from reporter.render.text import render_text
    from reporter.runs.folder import is_finished

    warn(built.warnings)
    if built.result:
        blocks = [render_text("words/headline.md.j2", built.result)]
        blocks.append(render_text("words/changes.md.j2", built.result, "on_summary"))
    elif built.breakdown:
        blocks = [
            " ".join([f"{name}:", *(render_text("words/headline.md.j2", result, m) for m in ("verdict", "leading"))])
            for name, result in analysed(built.breakdown, built.levels)
        ]
    width = min(100, shutil.get_terminal_size().columns - 1) if sys.stdout.isatty() else sys.maxsize
    say("\n".join(textwrap.fill(line, width) for block in blocks for line in block.splitlines()) + "\n")
    paths = [path for path in built.paths if path.suffix == ".qmd" or is_finished(path.name)]
    if built.breakdown:
        paths = [path for path in paths if path.parent == built.folder]
    say("\n".join(f"  {path}" for path in sorted(paths, key=_reading_order)))


def show_refresh(outcome: "Refreshed", quiet: bool = False, stamp: str = "") -> None:
    """A line for each report. Failures and warnings go to standard error, and are never silenced."""
    for report in outcome.reports:
        warn(report.warnings)
        if report.error:
            say(f"{stamp}Error: {report.name}: {report.error}", err=True)
        elif not quiet:
            reasons = f" ({', '.join(report.reasons)})" if report.reasons else ""
            verdict = {True: "; material changes", False: "; nothing material changed", None: ""}[report.material]
            say(f"{stamp}{report.name}: {STATUS_WORDS[report.status]}{reasons}{verdict}")
    warn(outcome.warnings)
    if outcome.index and not quiet and not stamp:
        say(f"Index: {outcome.index}")


def _reading_order(path: Path) -> tuple[bool, str]:
    return path.suffix in (".json", ".csv"), path.name


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
