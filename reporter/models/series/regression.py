"""Dynamic regression: the predictors' effect, learned from changes, leaves a series that is forecast as any other.

Changes from one period to the next share no trend, so unrelated series that both drift get no coefficient.
"""

import numpy as np

from reporter.models.series import grids
from reporter.results.base import Part
from reporter.study.sample import Sample
from reporter.study.series import Series

MOST_LEVELS = 12
MOST_TERMS = 20
LEAST_T = 3.5
PENALTY = 5


class DynamicTerm(Part):
    """A column's value or its logarithm, or whether it has `level`. `usual` stands in for a gap."""

    column: str
    level: str | None = None
    logarithm: bool = False
    usual: float = 0

    def of(self, values: np.ndarray, levels: tuple[str, ...]) -> np.ndarray:
        """From numbers, or positions in `levels`."""
        if self.level is not None:
            found = np.where(np.isnan(values), np.nan, values == (*levels, self.level).index(self.level))
        else:
            found = np.log(np.where(values > 0, values, np.nan)) if self.logarithm else values
        return np.where(np.isnan(found), self.usual, found)


def choose_terms(
    sample: Sample, series: Series, positions: list[int], values: np.ndarray, logarithmic: bool
) -> dict[DynamicTerm, np.ndarray]:
    """The terms whose changes clearly go with those of `values`, the training periods; each with its whole grid."""
    known, season = values.shape[1], series.calendar.season
    y = _changes(values, season)
    found: list[tuple[float, DynamicTerm, np.ndarray]] = []
    for j in positions:
        variable, x = sample.variables[j], sample.x[:, j]
        trained = x[(series.period < known) & ~np.isnan(x)]
        if not len(trained) or len(variable.levels) > MOST_LEVELS:
            continue
        logarithm = logarithmic and not variable.levels and bool(trained.min() > 0)
        for level in variable.levels[len(variable.levels) == 2 :] or (None,):
            term = DynamicTerm(column=variable.column, level=level, logarithm=logarithm)
            term = term.model_copy(update={"usual": float(term.of(trained, variable.levels).mean())})
            grid = series.grid(term.of(x, variable.levels))
            products = _changes(grid[:, :known], season) * y
            # Summed by period first, since the series of a panel share shocks.
            by_period = np.nansum(products, 0)
            t = abs(by_period.sum()) / max(
                np.sqrt(np.sum((by_period - by_period.mean()) ** 2)), 1e-9 * np.sqrt(np.nansum(y**2)), 1e-300
            )
            if t > LEAST_T:
                found = sorted([*found, (t, term, grid)], key=lambda entry: -entry[0])[:MOST_TERMS]
    return {term: grid for _, term, grid in found}


def coefficients(values: np.ndarray, terms: np.ndarray, season: int) -> np.ndarray:
    """Ridge regression of changes on changes. `terms` is terms by series by the periods of `values`."""
    y = _changes(values, season).ravel()
    seen = ~np.isnan(y)
    x = np.column_stack([_changes(term, season).ravel()[seen] for term in terms])
    gram = x.T @ x
    penalty = PENALTY * np.diag(gram) / max(len(x), 1) + 1e-12
    return np.linalg.solve(gram + np.diag(penalty), x.T @ y[seen])


def _changes(values: np.ndarray, season: int) -> np.ndarray:
    """Less the mean change at that point of the season."""
    changes = np.diff(values)
    season = season if changes.shape[1] >= 2 * season else 1
    for phase in range(season):
        changes[:, phase::season] -= grids.mean(changes[:, phase::season])
    return changes
