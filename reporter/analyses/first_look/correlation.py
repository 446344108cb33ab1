"""How closely single predictors go with the response, and with each other."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import chdtrc, fdtrc

from reporter.results.overview import CorrelatedPair, Relationship
from reporter.study.sample import Sample, Variable

STRONG = 0.8
_LISTED_PAIRS = 50
_FEWEST_ROWS = 10


def relationships(sample: Sample, grouped: bool = False) -> tuple[Relationship, ...]:
    """Every predictor that varies, the strongest first. With `grouped`, chance is judged on the number of groups."""
    independent = len(np.unique(sample.units)) if grouped else len(sample)
    weights = sample.row_weights
    found = [_relationship(sample, j, independent, weights) for j in range(len(sample.variables))]
    return tuple(sorted((item for item in found if item), key=lambda item: -item.share))


def _relationship(sample: Sample, j: int, independent: int, weights: np.ndarray | None) -> Relationship | None:
    """The larger adjusted R² of a straight line and of one mean for each level or band of values.

    For classes the response is a set of indicators, so that the banded R² is Goodman and Kruskal's tau.
    """
    variable, seen = sample.variables[j], ~np.isnan(sample.x[:, j])
    x, y = sample.x[seen, j], sample.y[seen]
    if len(x) < _FEWEST_ROWS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    w = np.ones(len(x)) if weights is None else weights[seen]
    # Unequal weights are worth Kish's effective number of rows.
    size = w.sum() ** 2 / (w @ w) if weights is not None else len(x)
    classes, rows = len(sample.classes), int(min(size, independent))
    by_class: tuple[Callable[..., float], Callable[..., float]] = (_tau, partial(_light_margolin, classes))
    methods = {"binary": by_class, "multiclass": by_class}
    methods["regression"] = (_eta_squared, _f_test)
    banded, test = sample.kind.pick(methods)
    bands = _bands(variable, x)
    bands = (np.cumsum(np.bincount(bands) > 0) - 1)[bands]
    fits = [(float(np.clip(banded(bands, y, w), 0, 1)), int(bands.max()))]
    correlation = None
    if variable.kind != "categorical" and sample.task != "multiclass":
        moments = np.cov(x, y, aweights=w)
        correlation = float(np.clip(moments[0, 1] / np.sqrt(moments[0, 0]) / np.sqrt(moments[1, 1]), -1, 1))
        fits.append((correlation**2, 1))
    shares = [max(0.0, 1 - (1 - r2) * (size - 1) / (size - 1 - df)) if df < size - 1 else 0.0 for r2, df in fits]
    level = 0.01 / (len(sample.variables) * len(fits))
    p_values = [test(r2, df, rows) if 0 < df < rows - 1 else 1.0 for r2, df in fits]
    curved = len(fits) == 2 and shares[0] > 2 * shares[1] and p_values[0] < level
    return Relationship(
        name=variable.name,
        rows=len(x),
        share=max(shares),
        clear=min(p_values) < level,
        correlation=correlation,
        shape="differs" if correlation is None else "curved" if curved else "rising" if correlation > 0 else "falling",
    )


def _bands(variable: Variable, x: np.ndarray) -> np.ndarray:
    """Levels, or up to ten bands of about equal count. A value that fills a band or more has one to itself."""
    if variable.kind != "numeric":
        return x.astype(np.intp)
    count = int(np.clip(len(x) // 15, 2, 10))
    cuts = np.sort(x)[np.arange(1, count) * len(x) // count]
    return (
        np.searchsorted(cuts, x) + np.searchsorted(cuts, x, "right") * np.isin(x, cuts[1:][np.diff(cuts) == 0]) * count
    )


def _eta_squared(bands: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    centred = y - np.average(y, weights=w)
    return (np.bincount(bands, w * centred) ** 2 / np.bincount(bands, w)).sum() / (w @ centred**2)


def _tau(bands: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    classes = int(y.max()) + 1
    counts = np.bincount(bands * classes + y.astype(np.intp), w, (bands.max() + 1) * classes).reshape(-1, classes)
    by_chance = (counts.sum(axis=0) ** 2).sum() / w.sum()
    return (((counts**2).sum(axis=1) / counts.sum(axis=1)).sum() - by_chance) / (w.sum() - by_chance)


def _f_test(r2: float, df: int, rows: int) -> float:
    return float(fdtrc(df, rows - 1 - df, r2 / df / (max(1 - r2, 1e-15) / (rows - 1 - df))))


def _light_margolin(classes: int, tau: float, df: int, rows: int) -> float:
    return float(chdtrc(df * (classes - 1), (rows - 1) * (classes - 1) * tau))


def correlated_pairs(sample: Sample) -> tuple[tuple[CorrelatedPair, ...], int]:
    """The most strongly correlated numeric predictors, and how many pairs reach STRONG.

    Pearson's r on the rows that have both values, as R's cor(use = "pairwise.complete.obs").
    """
    numeric = [j for j, variable in enumerate(sample.variables) if variable.kind == "numeric"]
    r = np.triu(correlations(sample.x[:, numeric]), 1)
    first, second = np.nonzero(np.abs(r) >= STRONG)
    strongest = np.argsort(-np.abs(r[first, second]), kind="stable")[:_LISTED_PAIRS]
    names = [sample.variables[j].name for j in numeric]
    pairs = zip(first[strongest], second[strongest], strict=True)
    return tuple(CorrelatedPair(first=names[a], second=names[b], correlation=r[a, b]) for a, b in pairs), len(first)


def correlations(x: np.ndarray) -> np.ndarray:
    """Zero where too few rows have both values or either does not vary in them."""
    seen = ~np.isnan(x)
    centred = np.where(seen, x - np.nansum(x, axis=0) / np.maximum(seen.sum(axis=0), 1), 0)
    products = centred.T @ centred
    if seen.all():
        rows, squares = np.array(len(x)), np.diag(products)[:, None]
    else:
        present = seen.astype(np.float64)
        rows, sums, raw = present.T @ present, centred.T @ present, (centred**2).T @ present
        squares = raw - sums**2 / np.maximum(rows, 1)
        squares[squares <= 1e-10 * raw] = 0
        products = products - sums * sums.T / np.maximum(rows, 1)
    scale = np.sqrt(squares * squares.T)
    r = np.divide(products, scale, out=np.zeros_like(products), where=(scale > 0) & (rows >= _FEWEST_ROWS))
    return np.clip(r, -1, 1)
