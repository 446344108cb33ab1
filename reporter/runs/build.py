"""Building one report: read, analyse, compare with the last run, render, and switch the outputs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.errors import InputError, Public
from reporter.parallel import tasks
from reporter.render.style import style_from
from reporter.render.write import check_formats, warmed_up
from reporter.runs.announcing import announce
from reporter.runs.folder import history
from reporter.runs.folder.manifest import Manifest, digest
from reporter.runs.folder.publishing import OVERVIEW, PREDICTIONS, RESULT, locked, refuse_foreign, relink
from reporter.runs.keys import keys_used
from reporter.runs.loading import Edition
from reporter.runs.mail import outbox
from reporter.runs.reading import read, require_question
from reporter.runs.refresh import on_change
from reporter.runs.refresh.freshness import analysis_of, file_state, folder_for, survey
from reporter.runs.store import Built, issue
from reporter.settings import NOTHING_SUPPLIED, Settings, Supplied
from reporter.tables.sources import source

if TYPE_CHECKING:
    from reporter.pipeline import Outcome
    from reporter.tables.table import Table


def build(settings: Settings, supplied: Supplied = NOTHING_SUPPLIED) -> Built:
    """Build the report whether or not anything has changed. If this fails, an earlier report stays as it was."""
    frame = supplied.frame
    require_question(settings, frame)
    asked = settings.responses or settings.response
    analysis = analysis_of(settings) if frame is None else digest([list(frame), asked, settings.by])
    with warmed_up(settings.format, settings.jobs), claimed(settings, analysis) as folder:
        built = rebuild(settings, folder, analysis, supplied)
    sent = announce(settings, folder)
    return replace(built, mailed=sent.to, warnings=(*built.warnings, *sent.warnings))


def analyse_table(settings: Settings, supplied: Supplied = NOTHING_SUPPLIED) -> "Outcome":
    """Read and analyse, and write nothing."""
    require_question(settings, supplied.frame)
    if settings.by:
        raise InputError("--by makes several reports, so it needs build.")
    if settings.responses:
        raise InputError("Several responses make several reports, so they need build.")
    with tasks.workers(settings.jobs, settings.scheduler):
        from reporter.pipeline import analyse

        return analyse(*read(settings, supplied.frame), supplied)


@contextmanager
def claimed(settings: Settings, analysis: str) -> Iterator[Path]:
    """The report's folder, locked."""
    while True:
        folder = folder_for(settings, analysis)
        with locked(folder):
            # Another analysis may have taken a default folder while we waited for it.
            if folder_for(settings, analysis) == folder:
                yield folder
                return


def rebuild(
    settings: Settings,
    folder: Path,
    analysis: str,
    supplied: Supplied = NOTHING_SUPPLIED,
    as_one_task: bool = False,
) -> Built:
    """Build into a locked folder. All that can be refused without fitting is refused first."""
    check_formats(settings.format)
    style = style_from(settings)
    on_change.check(settings)
    outbox.check(settings)
    documents = [RESULT, *(f"report.{suffix}" for suffix in settings.format if suffix != "qmd")]
    refuse_foreign(
        folder,
        [OVERVIEW, "index.html"]
        if settings.by or settings.responses
        else documents + [PREDICTIONS] * bool(settings.predict or settings.horizon),
    )
    # Surveyed before reading, so that a file which changes in between leaves the report marked as stale.
    on_disk = settings if supplied.new_rows is None else settings.model_copy(update={"predict": None})
    record = replace(survey(on_disk, data=""), analysis=analysis, seen=file_state(settings.data))
    stamps = {data: _stamp(data) for data in settings.sources}
    with tasks.workers(settings.jobs, settings.scheduler):
        table, resolved = read(settings, supplied.frame, folder)
        from reporter.runs.editions import make_edition

        for data in (data for data, stamp in stamps.items() if _stamp(data) != stamp):
            raise InputError(
                Public(data, "The data"),
                Public(" is still being written. Run this again when it is complete."),
            )
        edition = make_edition(table, resolved, style, folder, replace(supplied, frame=None), as_one_task)
        if settings.strict:
            _refuse_suspect(edition, folder)
        record = _completed(
            record, table, reproducible=supplied.frame is None and supplied.new_rows is None and not supplied.estimators
        )
        record = replace(record, keys=keys_used(table.secret, edition.results.values()))
        on_change.expect(settings, folder, record, "built")
        outbox.expect(settings, folder, record)
        built = issue(edition, folder, settings.format, record)
    if settings.retain is not None:
        history.retain(folder, settings.retain)
        relink(folder)
    return built


def _refuse_suspect(edition: Edition, folder: Path) -> None:
    from reporter.runs.news import suspicions

    if doubts := suspicions(edition.results.values()):
        raise InputError(
            Public(f"{' '.join(doubts)} The last report"),
            f" in {folder}",
            Public(" was kept. If the data is right, run this with --no-strict."),
        )


def _stamp(data: str | None) -> list[tuple[int, int]] | None:
    """The size and time of each plain data file. A database keeps its own readers consistent."""
    with suppress(OSError):
        if data and not source.is_remote(data):
            return [
                (path.stat().st_size, path.stat().st_mtime_ns) for path in source.local_paths(data) if path.is_file()
            ]
    return None


def _completed(record: Manifest, table: "Table", reproducible: bool) -> Manifest:
    """A report of a caller's frames or estimators is never what a configuration would build."""
    inputs = record.inputs | {"data": table.source.sha256} if reproducible else {}
    return replace(record, created=datetime.now(UTC).isoformat(), inputs=inputs)
