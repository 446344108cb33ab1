"""Predictions for new rows, with flags for those that the training rows do not speak for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.prediction.applicability import Applicability
from reporter.errors import InputError
from reporter.results.predictions import NewRow, PredictionSummary, RowWarning
from reporter.results.result import Result
from reporter.settings import Settings
from reporter.study.encodings.features import replay_features
from reporter.study.kinds import Classes
from reporter.study.roles import is_private
from reporter.study.study import Study
from reporter.tables.read import read_like
from reporter.tables.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd

FEW_ROWS = 8
MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class NewRows:
    """`rows` are positions in the file. `x` is laid out like the sample; `unseen` marks levels that it never had."""

    source: str
    rows: np.ndarray
    x: np.ndarray
    unseen: np.ndarray
    identifiers: tuple[Column, ...]
    whole_file: bool


def read_new(study: Study, table: Table, settings: Settings, frame: "pd.DataFrame | None" = None) -> NewRows | None:
    """Reads and checks the file of --predict, typed like `table`. Meant to run before any model is fitted.

    Under --by, `table` holds one level and only the new rows of that level are kept; None if there are none.
    """
    by = table.column(settings.by, "--by") if settings.by else None
    needed = list(
        dict.fromkeys([*(variable.column for variable in study.sample.variables), *([by.name] if by else [])])
    )
    # What is not a predictor is read as text, so that an identifier comes back exactly as it was written.
    models = replace(table, columns=tuple(column for column in table.columns if column.name in needed))
    new = read_like(settings.predict or "", models, settings, frame)
    _require_columns(new, needed)
    rows = np.arange(len(new))
    if by:
        theirs = new.column(by.name)
        rows = np.flatnonzero(theirs.missing if by.missing[0] else theirs.values == by.values[0])
        if not len(rows):
            return None
        new = new.take(rows)
    # Every column that the training table lacks is passed on too: the user put it there to recognise the rows by.
    others = {column.name for column in table.columns if column is not by and not is_private(column)}
    others -= set(study.plan.record.columns)
    identifiers = tuple(column for column in new.columns if column.name not in others)
    return NewRows(new.source.name, rows, *replay_features(new, study.sample.variables), identifiers, by is None)


def _require_columns(new: Table, needed: list[str]) -> None:
    present = {column.name for column in new.columns}
    if absent := [name for name in needed if name not in present]:
        more = f" and {len(absent) - MOST_NAMED:,} more" if len(absent) > MOST_NAMED else ""
        them = "it" if len(absent) == 1 else "them"
        raise InputError(
            f"--predict: {new.source.name} has no column {', '.join(map(repr, absent[:MOST_NAMED]))}{more}, which the "
            f"models need. Add {them} (cells may be empty), or leave {them} out of the models with --drop."
        )


def predict_new(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, result: Result, new: NewRows
) -> tuple[PredictionSummary, "pd.DataFrame"]:
    """The best model's predictions, from the very fit that was tested: one row for each new row, in order.

    A user who asked for one model gets that model's predictions, even if it was not shown to beat the baseline.
    """
    if len(evaluated) == 2:
        best = next(key for key, model in evaluated.items() if not model.fit.traits.baseline)
    predicted = evaluated[best].fit.predict(new.x)
    cells = _flagged_cells(study, new)
    flags = {name: np.count_nonzero(marks, axis=1) > 0 for name, marks in cells.items()}
    flags["unlike_training"] = Applicability.learn(
        study.training, np.array([max(_importance(result).get(v.column, 0), 0) for v in study.sample.variables])
    ).outside(new.x)
    flagged = flags["outside_range"] | flags["unseen_level"] | flags["unlike_training"]

    classes, count = study.sample.classes, len(new.x)
    shown = range(min(count, FEW_ROWS))
    if isinstance(study.sample.kind, Classes):
        likeliest = predicted.argmax(axis=1)
        quoted = np.ones(count, np.intp) if study.sample.task == "binary" else likeliest
        columns = {"prediction": np.array(classes, object)[likeliest]}
        columns |= {f"probability_{name}": predicted[:, k] for k, name in enumerate(classes)}
        first = [{"value": predicted[i, quoted[i]], "predicted_class": classes[likeliest[i]]} for i in shown]
        spread = {"class_counts": np.bincount(likeliest, minlength=len(classes)).tolist()}
    else:
        quoted = None
        point, lower, upper = evaluated[best].conformal(predicted)
        columns = {"prediction": point, "lower": lower, "upper": upper}
        first = [{"value": point[i], "lower": lower[i], "upper": upper[i]} for i in shown]
        spread = {"quantiles": np.quantile(point, [0, 0.5, 1]).tolist()}

    summary = PredictionSummary(
        source=new.source,
        model=best,
        rows=count,
        flagged=flagged.sum(),
        flags={
            name: RowWarning(rows=marks.sum(), columns=_causes(study, cells.get(name))) for name, marks in flags.items()
        },
        first=[
            NewRow(row=new.rows[i] + 1, flags=[name for name in flags if flags[name][i]], **first[i]) for i in shown
        ],
        by_model={key: _values(model, new.x, quoted) for key, model in evaluated.items() if count <= FEW_ROWS},
        **spread,
    )
    columns |= {
        "flagged": flagged,
        **flags,
        "flag_columns": _named_by_row(study, cells["outside_range"] | cells["unseen_level"]),
    }
    return summary, _frame(new, columns)


def _flagged_cells(study: Study, new: NewRows) -> dict[str, np.ndarray]:
    """A level that only the test rows had is as new to the model as one that the table never had."""
    training = study.training.sample
    outside, unseen = np.zeros_like(new.unseen), new.unseen.copy()
    for j, variable in enumerate(training.variables):
        seen, values = training.x[:, j], new.x[:, j]
        seen = seen[~np.isnan(seen)]
        if variable.kind == "numeric":
            outside[:, j] = (values < seen.min(initial=np.inf)) | (values > seen.max(initial=-np.inf))
        else:
            unseen[:, j] |= ~np.isnan(values) & ~np.isin(values, np.unique(seen))
    return {"outside_range": outside, "unseen_level": unseen, "filled": np.isnan(new.x) & ~new.unseen}


def _importance(result: Result) -> dict[str, float]:
    """Columns that were shuffled together share their importance."""
    entries = result.explanation.importance if result.explanation else ()
    return {name: (entry.share.estimate or 0) / len(entry.columns) for entry in entries for name in entry.columns}


def _values(model: Evaluated, x: np.ndarray, quoted: np.ndarray | None) -> list[float]:
    predicted = model.fit.predict(x)
    values = model.point(predicted) if quoted is None else predicted[np.arange(len(x)), quoted]
    return values.tolist()


def _causes(study: Study, cells: np.ndarray | None) -> tuple[str, ...]:
    counts = np.zeros(0, int) if cells is None else cells.sum(axis=0)
    return tuple(
        dict.fromkeys(study.sample.variables[j].column for j in np.argsort(-counts, kind="stable") if counts[j])
    )


def _named_by_row(study: Study, cells: np.ndarray) -> np.ndarray:
    names = np.full(len(cells), "", object)
    for j in np.flatnonzero(cells.any(axis=0)):
        rows = cells[:, j]
        names[rows] = np.where(names[rows] == "", "", names[rows] + "; ") + study.sample.variables[j].name
    return names


def _frame(new: NewRows, ours: dict[str, np.ndarray]) -> "pd.DataFrame":
    """Our column names are fixed, so an identifier that has one of them gives way."""
    import pandas as pd

    theirs = {} if new.identifiers and new.whole_file else {"row": new.rows + 1}
    for column in new.identifiers:
        name = column.name
        while name in ours or name in theirs:
            name += "_input"
        labelled = column.kind not in ("numeric", "date")
        theirs[name] = np.array([*column.levels, None], object)[column.values] if labelled else column.values
    return pd.DataFrame(theirs | ours)
