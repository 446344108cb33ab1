"""Choosing among more variables than a regression can hold, on rows that are then not used to test them."""

import numpy as np

from reporter.models.inference.layout import UnitLayout, Units
from reporter.models.linear.families.choice import response_terms
from reporter.study.sample import Sample

SCREENING_SHARE = 1 / 3
MOST_SCREENING_ROWS = 10_000
# With fewer units than this, single rows are divided.
FEWEST_UNITS = 12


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
    evidence = {j: _evidence(sample.x[:, j], response, sample.variables[j].kind == "categorical") for j in widths}
    chosen: list[int] = []
    for j in sorted(widths, key=lambda j: -evidence[j]):
        if widths[j] <= budget:
            chosen.append(j)
            budget -= widths[j]
    return chosen


def _evidence(values: np.ndarray, response: np.ndarray, is_factor: bool) -> float:
    """The score statistic n R² of a straight line or of levels, standardised for its degrees of freedom."""
    seen = ~np.isnan(values)
    values, response = values[seen], response[:, seen]
    if not len(values) or not np.ptp(values):
        return -np.inf
    if is_factor:
        levels, response = Units.of((), values), response - response.mean(axis=1, keepdims=True)
        explained, df = (levels.totals(response) ** 2 / np.bincount(levels.labels)).sum(axis=1), levels.count - 1
    else:
        centred = values - values.mean()
        explained, df = (response @ centred) ** 2 / (centred @ centred), 1
    return float((explained.max() - df) / np.sqrt(2 * df))
