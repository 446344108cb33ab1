"""Columns that are the sum or the product of others. Holding one fixed would turn its parts against each other."""

from collections.abc import Collection, Mapping

import numpy as np

from reporter.analyses.associations.predictors import MANY_LEVELS, Predictor
from reporter.analyses.associations.variance import Variance
from reporter.stats.descriptive import one_hot

# The share of a total's variance, or of a product's in logs, that its parts may leave.
_LEFT = 0.005
# A part moves the total by at least this many of its standard deviations.
_PART = 0.03
_ROWS_PER_TERM = 4
# A product is tried on its first rows that are not 0, and is no accident in so many. It may be stored in few digits.
_PRODUCT_ROWS, _FEWEST_PRODUCTS, _ROUNDED = 40, 5, 1e-4


def find_totals(
    predictors: list[Predictor],
    values: dict[Predictor, np.ndarray],
    variance: Variance,
    exposures: Collection[Predictor],
) -> dict[Predictor, tuple[Predictor, ...]]:
    """Each total, or product of positive numbers, with its parts. `values` are of the rows that `variance` uses."""
    found: dict[Predictor, tuple[Predictor, ...]] = {}
    for logged in (True, False):
        while total := _total([p for p in predictors if p not in found], values, logged, variance, exposures):
            found[total[0]] = total[1:]
    return found


def find_interaction_terms(
    candidates: list[Predictor], values: dict[Predictor, np.ndarray], principal: Mapping[Predictor, Predictor]
) -> dict[Predictor, tuple[Predictor, ...]]:
    """Exact products a × b or a × (b − c) of any two columns in `values`. Their zeros rule out logarithms.

    Each comes with its factors, or with the `principal` columns that speak for those.
    """
    found: dict[Predictor, tuple[Predictor, ...]] = {}
    factors = [p for p in values if p.is_ordered and not p.levels]
    x = np.array([values[p] for p in factors])
    for product in (p for p in candidates if p in factors and (values[p] == 0).any()):
        own = values[product]
        rows = np.flatnonzero(np.nan_to_num(own))[:_PRODUCT_ROWS]
        if len(rows) < _FEWEST_PRODUCTS:
            continue
        # Between flags, a shift would let any flag pass for the product of two that it lies within.
        centred = len(np.unique(own[rows])) > 2
        free = np.array([principal.get(p, p) not in (product, *found) for p in factors])
        for a in np.flatnonzero(free & (x[:, rows] != 0).all(axis=1) & (x == 0).any(axis=1)):
            shifts = x[:, rows] - own[rows] / x[a, rows]
            shift = shifts[:, :1] * centred
            near = (np.abs(shifts - shift) <= _ROUNDED * np.abs(x[:, rows]).max(axis=1, keepdims=True)).all(axis=1)
            # What is 0 wherever the first factor is, is itself a product.
            for b in np.flatnonzero(free & near & np.nan_to_num(x[:, x[a] == 0]).any(axis=1)):
                missed = np.abs(x[a] * (x[b] - shift[b]) - own) > _ROUNDED * np.nanmax(np.abs(own))
                if not missed.any():
                    found[product] = tuple(dict.fromkeys(principal.get(factors[j], factors[j]) for j in (a, b)))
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
