"""The trading-day effect of X-13ARIMA-SEATS: a month's total depends on which weekdays it holds five of."""

import numpy as np

from reporter.models.series import grids
from reporter.models.series.estimation import WINDOW
from reporter.study.series import Calendar

LEAST_MONTHS = 36
# An effect counts only by as much as its F statistic exceeds this.
LEAST_F = 4
# Working days against the weekend, and then the days within each.
_CONTRASTS = np.array(
    [
        [2, 2, 2, 2, 2, -5, -5],
        [1, 0, 0, 0, -1, 0, 0],
        [0, 1, 0, 0, -1, 0, 0],
        [0, 0, 1, 0, -1, 0, 0],
        [0, 0, 0, 1, -1, 0, 0],
        [0, 0, 0, 0, 0, 1, -1],
    ]
)


def effects(values: np.ndarray, calendar: Calendar, length: int) -> np.ndarray:
    """Series by `length` periods, learned from `values`. All are 0 unless the periods are calendar months."""
    known = values.shape[1]
    if (calendar.unit, calendar.clock) != ("month", "months") or known < LEAST_MONTHS:
        return np.zeros((len(values), length))
    starts = calendar.times(np.arange(length + 1)).astype("datetime64[D]").astype("datetime64[M]")
    days = _CONTRASTS @ [np.busday_count(starts[:-1], starts[1:], weekmask=mask) for mask in np.eye(7, dtype=bool)]
    y = _irregular(values)
    seen, y = ~np.isnan(y), np.nan_to_num(y)
    count = seen.sum(1, keepdims=True)
    # On an orthonormal basis each coefficient is a product, less in proportion to a series' gaps.
    basis, triangle = np.linalg.qr(_irregular(days[:, :known]).T)
    share = np.maximum(count, 1) / len(basis)
    own = y @ basis / share
    residuals = np.where(seen, y - own @ basis.T, 0)
    # Second differences of noise are correlated over two lags, which swells a coefficient's variance.
    noise = sum((1 + bool(lag)) * np.outer(_products(residuals, lag), _products(basis.T, lag)) for lag in range(3))
    noise = np.maximum(noise, 0) / np.maximum(count - 12 - len(days), 1) / share
    for group in (slice(0, 1), slice(1, None)):
        signal = np.maximum(np.sum(own[:, group] ** 2, 1, keepdims=True), 1e-300)
        own[:, group] *= 1 - np.minimum(LEAST_F * noise[:, group].sum(1, keepdims=True), signal) / signal
    return np.where(count >= LEAST_MONTHS - 2, own, 0) @ np.linalg.pinv(triangle).T @ days


def _irregular(values: np.ndarray) -> np.ndarray:
    """Second differences, which hold no trend, less their mean in that month of the year."""
    found = np.diff(values[:, -WINDOW:].astype(float), 2)
    for month in range(12):
        found[:, month::12] -= grids.mean(found[:, month::12], 1)[:, None]
    return found


def _products(rows: np.ndarray, lag: int) -> np.ndarray:
    return np.sum(rows[:, lag:] * rows[:, : rows.shape[1] - lag], 1)
