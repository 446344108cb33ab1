"""Reading a report's table, and matching the settings' lists of columns to it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter.errors import InputError
from reporter.parallel import progress
from reporter.runs import memory
from reporter.runs.keys import secret_for
from reporter.settings import Settings, split_names
from reporter.tables.read import read_table
from reporter.tables.sources.source import is_remote, local_paths
from reporter.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


def require_question(settings: Settings, frame: "pd.DataFrame | None" = None) -> None:
    if frame is None and not settings.data:
        raise InputError("Name the data: a file, an http(s) URL or a database URL.")
    if not settings.response:
        raise InputError("--response is needed: name the column to predict. `reporter inspect DATA` lists them.")
    if settings.responses and settings.by:
        raise InputError("--by takes one --response. Build a report for each.")


def read(settings: Settings, frame: "pd.DataFrame | None" = None, folder: Path | None = None) -> tuple[Table, Settings]:
    """The table, and the settings with their lists of columns matched to it. `folder` is the report that it is for."""
    progress.report("Reading the data")
    if files := [data for data in settings.sources if not is_remote(data)]:
        memory.check_files(" and ".join(files), [path for data in files for path in local_paths(data)])
    table = replace(read_table(settings, frame), secret=secret_for(folder))
    modelled = len(settings.predictors) + 1 if settings.predictors else len(table.columns) - len(settings.drop)
    memory.check_table(len(table), len(table.columns), modelled)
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
