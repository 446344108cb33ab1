"""Observed and predicted values over time, and the error in each held-out period."""

from collections.abc import Sequence

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.structure.refitting import fold_numbers, held_out_once
from reporter.analyses.structure.verdicts import is_biased
from reporter.results.structure import Period, Timeline
from reporter.study.disclosure.cells import cell_means, joined
from reporter.study.disclosure.rounding import blurred
from reporter.study.related.periods import shares_before
from reporter.study.study import Study

POINTS = 250
# A share of rows in a class is only readable over a run of rows.
ROWS_PER_SHARE = 25


def timeline(study: Study, best: Evaluated, baseline: Evaluated) -> Timeline:
    """For classes the line follows the event, or else the commonest class."""
    clock = study.table.column(study.plan.record.columns[0])
    times = clock.numbers()
    classes = study.sample.classes
    commonest = int(np.argmax(study.response.counts or 0))
    shown = study.sample.kind.pick({"regression": None, "binary": 1, "multiclass": commonest})
    observed = study.observed if shown is None else (study.sample.y == shown) * 1.0
    predicted, errors = _by_row(study, best, shown)
    baseline_errors = _by_row(study, baseline, shown)[1]

    folds, least = fold_numbers(study), study.sample.min_count
    periods = [
        Period(
            start=ends[0],
            end=ends[1],
            rows=len(rows),
            is_test=fold == 0,
            error=errors[rows].mean(),
            baseline_error=baseline_errors[rows].mean(),
            bias=np.mean(predicted[rows] - observed[rows]) if shown is None else None,
        )
        for fold in (*range(1, folds.max() + 1), 0)
        if len(rows := np.flatnonzero(folds == fold)) >= least
        for ends in [_ends(times[rows], clock.kind == "date", least)]
    ]
    points = POINTS if shown is None else min(POINTS, max(len(times) // ROWS_PER_SHARE, 4))
    at, seen, expected = run_means([times, observed, predicted], least, points)
    name = None if shown is None else classes[shown]
    moved = bool(periods) and is_biased(periods[-1].bias, periods[-1].error)
    return Timeline(times=at, observed=seen, predicted=expected, shown=name, periods=tuple(periods), level_moved=moved)


def _ends(times: np.ndarray, is_date: bool, min_count: int) -> np.ndarray:
    """A period's first and last day, or its first and last value rounded, and so not one row's own moment."""
    ends = np.array([times.min(), times.max()])
    return np.floor(ends) if is_date else blurred(ends, times, min_count)


def run_means(series: Sequence[np.ndarray], min_count: int, most: int = POINTS) -> list[list[float]]:
    """Each of `series` averaged over runs of `min_count` rows or more, in the order of the first, which is the time."""
    count = max(1, min(most, len(series[0]) // min_count))
    run = np.unique(np.floor(shares_before(series[0]) * count), return_inverse=True)[1]
    run = joined(np.bincount(run), min_count)[run]
    return [cell_means(run, values, min_count).tolist() for values in series]


def _by_row(study: Study, evaluated: Evaluated, shown: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's held-out prediction and its absolute error, or whether it was misclassified; NaN if never held out."""
    part = held_out_once(evaluated)
    predicted, errors = np.full((2, len(study.sample)), np.nan)
    if shown is None:
        predicted[part.rows] = evaluated.point(part.values)
        return predicted, np.abs(predicted - study.observed)
    predicted[part.rows] = part.values[:, shown]
    errors[part.rows] = study.sample.kind.mistakes(study.sample.y[part.rows], part.values)
    return predicted, errors
