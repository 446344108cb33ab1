"""Building one report: read, analyse, compare with the last run, render, and switch the outputs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter import progress, tasks
from reporter.errors import InputError
from reporter.render.style import style_from
from reporter.render.write import check_formats
from reporter.runs import announce, history, memory
from reporter.runs.folder import OVERVIEW, PREDICTIONS, RESULT, locked, refuse_foreign
from reporter.runs.freshness import analysis_of, file_state, folder_for, survey
from reporter.runs.manifest import Manifest, digest
from reporter.runs.store import Built, Edition, issue
from reporter.settings import Settings, split_names

if TYPE_CHECKING:
    import pandas as pd

    from reporter.pipeline import Outcome
    from reporter.tables.table import Table


def build(
    settings: Settings, frame: "pd.DataFrame | None" = None, estimators: Mapping[str, Any] | None = None
) -> Built:
    """Build the report whether or not anything has changed. If this fails, an earlier report stays as it was."""
    _require(settings, frame)
    analysis = analysis_of(settings) if frame is None else digest([list(frame), settings.response, settings.by])
    with claimed(settings, analysis) as folder:
        built = rebuild(settings, folder, analysis, frame, estimators)
    announce.run_pending(settings, folder)
    return built


def analyse_table(
    settings: Settings, frame: "pd.DataFrame | None" = None, estimators: Mapping[str, Any] | None = None
) -> "Outcome":
    """Read and analyse, and write nothing."""
    from reporter.pipeline import analyse

    _require(settings, frame)
    if settings.by:
        raise InputError("--by makes several reports, so it needs build.")
    with tasks.workers(settings.jobs, settings.scheduler):
        return analyse(*read(settings, frame), estimators)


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
    frame: "pd.DataFrame | None" = None,
    estimators: Mapping[str, Any] | None = None,
) -> Built:
    """Build into a locked folder. All that can be refused without fitting is refused first."""
    check_formats(settings.format)
    style_from(settings)
    announce.check(settings)
    documents = [RESULT, *(f"report.{suffix}" for suffix in settings.format if suffix != "qmd")]
    refuse_foreign(
        folder, [OVERVIEW, "index.html"] if settings.by else documents + [PREDICTIONS] * bool(settings.predict)
    )
    # Surveyed before reading, so that a file which changes in between leaves the report marked as stale.
    record = replace(survey(settings, data=""), analysis=analysis, seen=file_state(settings.data))
    with tasks.workers(settings.jobs, settings.scheduler):
        table, resolved = read(settings, frame)
        edition = _analyse(table, resolved, folder, estimators)
        record = _completed(record, table, reproducible=frame is None and not estimators)
        announce.expect(settings, folder, record, "built")
        built = issue(edition, folder, settings.format, record)
    if settings.retain is not None:
        history.retain(folder, settings.retain)
    return built


def read(settings: Settings, frame: "pd.DataFrame | None" = None) -> tuple["Table", Settings]:
    """The table, and the settings with their lists of columns matched to it."""
    from reporter.tables.read import read_table

    progress.report("Reading the data")
    table = read_table(settings, frame)
    memory.check(len(table), len(table.columns))
    columns = {tuple(split_names(column.name)): column.name for column in table.columns if "," in column.name}
    known = {column.name for column in table.columns}
    update: dict[str, Any] = {
        name: _rejoin(getattr(settings, name), columns, known) for name in ("predictors", "drop", "keep")
    }
    update["predictor_sets"] = {key: _rejoin(names, columns, known) for key, names in settings.predictor_sets.items()}
    return table, settings.model_copy(update=update)


def _rejoin(pieces: tuple[str, ...], columns: Mapping[tuple[str, ...], str], known: set[str]) -> tuple[str, ...]:
    """Undo the splitting of an unquoted name that holds commas, unless each piece is a column too."""
    for start in range(len(pieces) if columns else 0):
        for end in range(len(pieces), start, -1):
            if pieces[start:end] in columns and not known.issuperset(pieces[start:end]):
                return (*pieces[:start], columns[pieces[start:end]], *_rejoin(pieces[end:], columns, known))
    return pieces


def _require(settings: Settings, frame: "pd.DataFrame | None") -> None:
    if frame is None and not settings.data:
        raise InputError("Name the data: a file, an http(s) URL or a database URL.")
    if not settings.response:
        raise InputError("--response is needed: name the column to predict. `reporter inspect DATA` lists them.")


def _analyse(table: "Table", settings: Settings, folder: Path, estimators: Mapping[str, Any] | None) -> Edition:
    from reporter.pipeline import analyse

    outcome = analyse(table, settings, estimators)
    return Edition({"": outcome.result}, {"": outcome.predictions})


def _completed(record: Manifest, table: "Table", reproducible: bool) -> Manifest:
    """A report of a caller's frame or estimators is never what a configuration would build."""
    inputs = record.inputs | {"data": table.source.sha256} if reproducible else {}
    return replace(record, created=datetime.now(UTC).isoformat(), inputs=inputs)
