"""Waiting for a configuration's files to change, and then to be complete."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import watchfiles

from reporter.errors import InputError
from reporter.runs.refresh.config import load
from reporter.settings import Settings
from reporter.tables.sources import source

TICK_MILLISECONDS = 250
# A logger may never close its file, so one that has rested this long is read anyway.
PATIENCE_SECONDS = 60


def changes(config: Path, settle: float, every: float) -> Iterator[None]:
    """Yields at the start, after each change once the files have rested for `settle`, and every `every` seconds.

    The rest is timed here, since watchfiles' own debounce does not count further writes to the same file.
    """
    reports: tuple[Settings, ...] = ()
    while True:
        # While the configuration is broken, the files of its last good version stay watched.
        with suppress(InputError):
            reports = load(config).reports
        due = time.monotonic() + settle
        data = _data_files(reports)
        for changed in _ticks({config, *data, *_other_files(reports)}):
            now = time.monotonic()
            if changed or _data_files(reports) != data:
                # The change may have been to what must be watched: the configuration, a link or a pattern's files.
                break
            if now >= due and (now >= due + PATIENCE_SECONDS or not being_written(data)):
                yield
                due = time.monotonic() + every


def being_written(paths: Iterable[Path]) -> bool:
    """Whether a process has one of these files open for writing. Only Linux tells, and only about our own user's."""
    wanted = {str(path.resolve()) for path in paths}
    return psutil.LINUX and any(
        file.path in wanted and file.mode != "r"
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
    )


def _ticks(paths: set[Path]) -> Iterator[bool]:
    """Several times a second, whether any of these changed. Folders are watched, since programs replace files."""
    paths |= {inner for path in paths if path.is_dir() for inner in path.rglob("*")}
    paths = {form for path in paths for form in (path.parent.resolve() / path.name, path.resolve())}
    folders = {next(place for place in (path, *path.parents) if place.is_dir()) for path in paths}

    def matters(_: watchfiles.Change, name: str) -> bool:
        return Path(name).parent in paths or any(path.is_relative_to(name) for path in paths)

    events = watchfiles.watch(
        *folders, watch_filter=None, recursive=False, rust_timeout=TICK_MILLISECONDS, yield_on_timeout=True
    )
    # Filtered here, so that a busy file nearby cannot stop the ticks.
    return (any(matters(*event) for event in batch) for batch in events)


def _data_files(reports: Iterable[Settings]) -> list[Path]:
    paths = []
    for data in (data for settings in reports for data in (*settings.sources, settings.predict) if data):
        with suppress(InputError):
            paths += source.local_paths(data)
    return paths


def _other_files(reports: Iterable[Settings]) -> Iterator[Path]:
    for settings in reports:
        yield from filter(None, (settings.dictionary, settings.logo, settings.template))
        yield from settings.note_files.values()
