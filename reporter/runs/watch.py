"""Waiting for a configuration's files to change, and then to be complete.

The few files are polled, which also works on network drives and through links, where change events are not sent.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from reporter.errors import InputError
from reporter.runs.config import load
from reporter.runs.switch import files_in
from reporter.settings import Settings
from reporter.tables import source

POLL_SECONDS = 0.25
# A logger may never close its file, so one that has rested this long is read anyway.
PATIENCE_SECONDS = 60

State = dict[Path, tuple[int, ...] | None]


def changes(config: Path, settle: float, every: float) -> Iterator[None]:
    """Yields at the start, after each change once the files have rested for `settle`, and every `every` seconds."""
    reports: tuple[Settings, ...] = ()
    state: State = {}
    handled: State = {}
    changed_at = handled_at = time.monotonic()
    while True:
        if _stat(config) != state.get(config):
            # While the configuration is broken, the files of its last good version stay watched.
            with suppress(InputError):
                reports = load(config).reports
        latest, now = {path: _stat(path) for path in (config, *_files(reports))}, time.monotonic()
        if latest != state:
            state, changed_at = latest, now
        due = state != handled or (now - handled_at >= every and any(map(_asks_server, reports)))
        rested = now - changed_at
        if due and rested >= settle and (rested >= PATIENCE_SECONDS or not being_written(_data_files(reports))):
            yield
            handled, handled_at = state, time.monotonic()
        time.sleep(POLL_SECONDS)


def being_written(paths: Iterable[Path]) -> bool:
    """Whether a process has one of these files open for writing. Only Linux tells, and only about our own user's."""
    import psutil

    wanted = {str(path.resolve()) for path in paths}
    return psutil.LINUX and any(
        file.path in wanted and file.mode != "r"
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
    )


def _sources(reports: Iterable[Settings]) -> list[str]:
    return [data for settings in reports for data in (settings.data, settings.predict) if data]


def _data_files(reports: Iterable[Settings]) -> list[Path]:
    return [Path(data).expanduser() for data in _sources(reports) if not source.is_remote(data)]


def _asks_server(settings: Settings) -> bool:
    return any(map(source.is_remote, _sources([settings])))


def _files(reports: tuple[Settings, ...]) -> Iterator[Path]:
    for data in _sources(reports):
        with suppress(InputError):
            if path := source.local_path(data):
                yield path
                # SQLite may commit to its log and leave the database file as it was.
                yield from [path.with_name(f"{path.name}-wal")] * source.is_database(data)
    for settings in reports:
        yield from filter(None, (settings.dictionary, settings.logo))
        if settings.template:
            with suppress(OSError):
                yield from [settings.template / name for name in files_in(settings.template)]


def _stat(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # Merely reading a database can make an empty log appear.
    if not status.st_size and path.name.endswith("-wal"):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
