"""Choosing among more variables than a regression can hold, on rows that are then not used to test them."""

import numpy as np

from reporter.models.inference.layout import UnitLayout, Units
from reporter.models.linear.families.choice import response_terms
from reporter.study.sample import Sample

SCREENING_SHARE = 1 / 3
MOST_SCREENING_ROWS = 10_000
# With fewer units than this, single rows are divided.
FEWEST_UNITS = 12
_BLOCK = 32


def divide(layout: UnitLayout, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows that screen and the rows that test. Related rows stay together, or they would share their luck."""
    rows = len(layout.loose.labels)
    units = next((u for u in (*layout.strata, layout.loose) if u.count >= FEWEST_UNITS), Units((), np.arange(rows)))
    share = min(SCREENING_SHARE, MOST_SCREENING_ROWS / rows)
    screens = (np.random.default_rng(seed).permutation(units.count) < np.ceil(share * units.count))[units.labels]
    return np.flatnonzero(screens), np.flatnonzero(~screens)


def screen(sample: Sample, widths: dict[int, int], budget: float) -> list[int]:
    """The variables most correlated with the response that fit in `budget` terms: sure independence screening."""
    response = response_terms(sample)
    response = response - response.mean(axis=1, keepdims=True)
    response /= response.std(axis=1, keepdims=True) + 1e-300
    evidence = np.empty(len(sample.variables))
    for start in range(0, len(evidence), _BLOCK):
        evidence[start : start + _BLOCK] = _slope_evidence(sample.x[:, start : start + _BLOCK], response)
    for j in widths:
        if sample.variables[j].kind == "categorical":
            evidence[j] = _level_evidence(sample.x[:, j], response)
    chosen: list[int] = []
    for j in sorted(widths, key=lambda j: -evidence[j]):
        if widths[j] <= budget:
            chosen.append(j)
            budget -= widths[j]
    return chosen


def _slope_evidence(x: np.ndarray, response: np.ndarray) -> np.ndarray:
    """For each column, the score statistic n R², standardised for its degrees of freedom."""
    missing = np.isnan(x)
    # Measured from a value of its own, a constant column is exactly 0.
    centred = np.where(missing, 0, x - np.fmax.reduce(x, initial=-np.inf))
    centred -= centred.sum(axis=0) / np.maximum(len(x) - missing.sum(axis=0), 1)
    centred[missing] = 0
    squares = np.einsum("ij,ij->j", centred, centred)
    explained = ((response @ centred) ** 2).max(axis=0) / np.where(squares, squares, 1)
    return np.where(squares, (explained - 1) / np.sqrt(2), -np.inf)


def _level_evidence(values: np.ndarray, response: np.ndarray) -> float:
    """The same for a factor."""
    seen = ~np.isnan(values)
    values, response = values[seen], response[:, seen]
    if not len(values) or not np.ptp(values):
        return -np.inf
    levels, response = Units.of((), values), response - response.mean(axis=1, keepdims=True)
    explained, df = (levels.totals(response) ** 2 / np.bincount(levels.labels)).sum(axis=1), levels.count - 1
    return float((explained.max() - df) / np.sqrt(2 * df))
