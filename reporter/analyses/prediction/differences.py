"""New rows against the training rows: cell by cell, and each column as a whole."""

from collections.abc import Collection, Sequence

import numpy as np

from reporter.models.saved.arrays import Array
from reporter.results.base import Part
from reporter.results.predictions import Difference
from reporter.stats.shift import least_shift
from reporter.study.sample import Variable

PERCENTILES = 101
# A column differs when this share of its rows would have to move, and chance would do that less often than ALPHA.
LEAST_DISTANCE, ALPHA = 0.3, 0.001
# Nearly all of a column's percentiles must have moved by one factor, and by at least this one, to suggest other units.
LEAST_FACTOR = 1.5


class Marginal(Part):
    """One variable in training: `values` (percentiles, or the levels seen) and the share of rows at each.

    `is_time` says that the models were tested on later values of it, so that later ones are no surprise.
    """

    values: Array
    shares: Array
    missing: float
    is_time: bool = False

    @classmethod
    def of(cls, variable: Variable, column: np.ndarray, is_time: bool) -> "Marginal":
        seen = column[~np.isnan(column)]
        if variable.kind == "numeric" and len(seen) > PERCENTILES:
            seen = np.quantile(seen, np.linspace(0, 1, PERCENTILES), method="nearest")
        values, counts = np.unique(seen, return_counts=True)
        return cls(values=values, shares=counts / max(len(seen), 1), missing=np.isnan(column).mean(), is_time=is_time)

    def beyond(self, variable: Variable, column: np.ndarray) -> np.ndarray:
        """Where a number is outside the range, or a level was not seen."""
        if variable.kind == "numeric":
            highest = np.inf if self.is_time else self.values.max(initial=-np.inf)
            return (column < self.values.min(initial=np.inf)) | (column > highest)
        return ~np.isnan(column) & ~np.isin(column, self.values)


def differences(
    variables: Sequence[Variable],
    marginals: Sequence[Marginal],
    x: np.ndarray,
    unseen: np.ndarray,
    trained_on: int,
    main: Collection[int],
) -> tuple[Difference, ...]:
    """The columns that differ, those that the model relies on first. Later dates are what new rows should have."""
    dates = {variable.column for variable in variables if variable.is_date}
    found = []
    for j, (variable, marginal) in enumerate(zip(variables, marginals, strict=True)):
        blank = np.isnan(x[:, j]) & ~unseen[:, j]
        shared = {"column": variable.column, "matters": j in main}
        if blank.mean() - marginal.missing > _least(len(x), trained_on, len(variables)):
            found.append(Difference(**shared, way="blank", share=blank.mean(), usual_share=marginal.missing))
        elif variable.column not in dates and not marginal.is_time and len(marginal.values) and not blank.all():
            least = _least(int(np.count_nonzero(~blank)), trained_on, len(variables))
            compare = _numbers if variable.kind == "numeric" else _levels
            if way := compare(variable, marginal, x[~blank, j], least):
                found.append(Difference(**shared, **way))
    # A date's calendar parts are blank together with it.
    once = {difference.column: difference for difference in found}
    return tuple(sorted(once.values(), key=lambda difference: not difference.matters))


def _least(rows: int, trained_on: int, variables: int) -> float:
    """The two-sample Kolmogorov-Smirnov bound, with Bonferroni's allowance for the variables, if that is the larger."""
    return max(LEAST_DISTANCE, least_shift(rows, trained_on, ALPHA / variables))


def _numbers(variable: Variable, marginal: Marginal, values: np.ndarray, least: float) -> dict | None:
    values, upto = np.sort(values), np.cumsum(marginal.shares)
    lower = (np.searchsorted(values, marginal.values) / len(values) - (upto - marginal.shares)).max()
    higher = (upto - np.searchsorted(values, marginal.values, "right") / len(values)).max()
    if max(lower, higher) <= least:
        return None
    points = [0.25, 0.5, 0.75, 0.9]
    usual, new = marginal.values[np.searchsorted(upto, points)], np.quantile(values, points)
    if (usual > 0).all() and (new > 0).all():
        logs = np.log(new / usual)
        if abs(logs.mean()) > max(np.log(LEAST_FACTOR), 3 * np.ptp(logs)):
            # Means are least disturbed by rounding to the coarser unit. The outermost percentiles are left out.
            ends = marginal.values[np.searchsorted(upto, [0.02, 0.98])], np.quantile(values, [0.02, 0.98])
            ratio = np.clip(values, *ends[1]).mean() / (np.clip(marginal.values, *ends[0]) @ marginal.shares)
            ratio = ratio if ratio > 0 else np.exp(logs.mean())
            return {"way": "larger" if ratio > 1 else "smaller", "factor": max(ratio, 1 / ratio)}
    return {"way": "spread" if min(lower, higher) > least / 2 else "lower" if lower > higher else "higher"}


def _levels(variable: Variable, marginal: Marginal, values: np.ndarray, least: float) -> dict | None:
    """A level that training lacked is NaN here. The shift in any one level is held to the same bound as numbers are."""
    known = np.isin(values, marginal.values)
    if 1 - known.mean() > least:
        return {"way": "unseen", "share": 1 - known.mean()}
    shares = np.bincount(np.searchsorted(marginal.values, values[known]), minlength=len(marginal.values)) / len(values)
    k = np.abs(shares - marginal.shares).argmax()
    if abs(shares[k] - marginal.shares[k]) <= least:
        return None
    level = variable.levels[int(marginal.values[k])]
    return {"way": "mix", "level": level, "share": shares[k], "usual_share": marginal.shares[k]}
