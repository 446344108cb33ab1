"""Observed and predicted values over time, and the error in each held-out period."""

from collections.abc import Sequence

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.structure.refitting import averaged, fold_numbers, held_out_once, lay_error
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
    observed = averaged(study) if shown is None else (study.sample.y == shown) * 1.0
    held, guessed = held_out_once(best), held_out_once(baseline)
    predicted = np.full(len(times), np.nan)
    predicted[held.rows] = best.point(held.values) if shown is None else held.values[:, shown]

    folds, least = fold_numbers(study), study.sample.min_count
    has_bias = shown is None and study.sample.kind.name != "duration"
    periods = [
        Period(
            start=ends[0],
            end=ends[1],
            rows=len(rows),
            is_test=fold == 0,
            error=lay_error(study, best, rows, held.values[np.searchsorted(held.rows, rows)])[0],
            baseline_error=lay_error(study, baseline, rows, guessed.values[np.searchsorted(guessed.rows, rows)])[0],
            bias=float(study.sample.mean(predicted[rows] - observed[rows], rows)) if has_bias else None,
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
