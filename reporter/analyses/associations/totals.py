"""Columns that are the sum or the product of others. Holding one fixed would turn its parts against each other."""

from collections.abc import Collection

import numpy as np

from reporter.analyses.associations.predictors import MANY_LEVELS, Predictor
from reporter.analyses.associations.variance import Variance
from reporter.stats.descriptive import one_hot

# The share of a total's variance, or of a product's in logs, that its parts may leave.
_LEFT = 0.005
# A part moves the total by at least this many of its standard deviations.
_PART = 0.03
_ROWS_PER_TERM = 4
_PRODUCT_ROWS = 40


def find_totals(
    predictors: list[Predictor],
    values: dict[Predictor, np.ndarray],
    variance: Variance,
    exposures: Collection[Predictor],
) -> dict[Predictor, tuple[Predictor, ...]]:
    """Each total or product with its parts. `values` are those of the rows that `variance` uses."""
    found = _products([p for p in predictors if p.is_ordered and not p.levels], values, exposures)
    for logged in (True, False):
        while total := _total([p for p in predictors if p not in found], values, logged, variance, exposures):
            found[total[0]] = total[1:]
    return found


def _products(
    numbers: list[Predictor], values: dict[Predictor, np.ndarray], exposures: Collection[Predictor]
) -> dict[Predictor, tuple[Predictor, ...]]:
    """Exact products of two columns, as an interaction term is. Their zeros rule out logarithms."""
    found: dict[Predictor, tuple[Predictor, ...]] = {}
    x = np.array([values[p] for p in numbers])
    for k, product in enumerate(numbers):
        rows = np.flatnonzero(np.nan_to_num(x[k]))[:_PRODUCT_ROWS]
        if product in exposures or not len(rows) > 0 or not (x[k] == 0).any():
            continue
        near = np.isclose(x[:, None, rows] * x[None, :, rows], x[k, rows], rtol=1e-4).all(axis=2)
        for a, b in np.argwhere(np.triu(near, 1)):
            known = ~np.isnan(x[a] * x[b] + x[k])
            if k not in (a, b) and np.allclose((x[a] * x[b])[known], x[k, known], rtol=1e-4):
                found[product] = (numbers[a], numbers[b])
    return found


def _total(
    predictors: list[Predictor],
    values: dict[Predictor, np.ndarray],
    logged: bool,
    variance: Variance,
    exposures: Collection[Predictor],
) -> tuple[Predictor, ...]:
    """One number that the others add up to, followed by those. Of shares of a whole, the one that says least."""
    coded = {p: terms for p in predictors if (terms := _coded(p, values[p], logged)) is not None}
    if len(coded) < 3:
        return ()
    owners = [p for p, terms in coded.items() for _ in range(terms.shape[1])]
    z = np.hstack(list(coded.values()))
    z = z[~np.isnan(z).any(axis=1)]
    if len(z) < _ROWS_PER_TERM * len(owners):
        return ()
    z = (z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 1e-300)
    precision = np.linalg.inv(z.T @ z / len(z) + 1e-6 * np.eye(len(owners)))
    fixed = [
        k for k, p in enumerate(owners) if p.form == "bands" and p not in exposures and precision[k, k] * _LEFT > 1
    ]
    weights = {k: np.where(np.arange(len(owners)) == k, 0, -precision[k] / precision[k, k]) for k in fixed}
    # A total rises with all its parts. A level's sign says nothing, since it depends on the reference.
    numeric = np.array([not p.levels for p in owners])
    sums = [k for k in fixed if (weights[k][numeric] > -_PART).all()]
    exact = [k for k in fixed if precision[k, k] * _LEFT**2 > 1]
    if not sums and not exact:
        return ()
    chosen = max(sums, key=lambda k: precision[k, k]) if sums else min(exact, key=lambda k: variance.gain(owners[k]))
    parts = dict.fromkeys(owners[k] for k in np.flatnonzero(np.abs(weights[chosen]) > _PART))
    return (owners[chosen], *parts) if len(parts) > 1 else ()


def _coded(predictor: Predictor, values: np.ndarray, logged: bool) -> np.ndarray | None:
    """None for a column that cannot be a part, or whose gaps would cost too many rows."""
    known = ~np.isnan(values)
    if known.mean() < 0.9 or len(predictor.levels) > MANY_LEVELS or predictor.form == "dates":
        return None
    if predictor.levels:
        return None if logged else one_hot(values, len(predictor.levels))[:, 1:]
    if not logged:
        return values[:, None]
    positive = values > 0
    return np.log(np.where(positive, values, np.nan))[:, None] if positive[known].mean() > 0.95 else None
