"""Multiple imputation by chained equations: R's `mice(method = "norm")`, on the terms of the design.

Each incomplete variable is drawn from a Bayesian regression on all other terms and the response. A factor's terms are
drawn together as numbers and not rounded to a level, since rounding biases regression coefficients.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

# Imputations by the arithmetic of one pass over the incomplete variables, or of one fit, whichever is more.
IMPUTATIONS = {1e7: 20, 1e8: 10, 2e10: 5}
# Where so few values are missing, the spread between imputations is a small part of any variance.
FEW_GAPS = 0.1
FEWEST_IMPUTATIONS = 5
LEAST_OBSERVED = 0.2
BURN_IN = 8
SWEEPS_BETWEEN = 2


@dataclass(frozen=True, eq=False)
class MissingBlock:
    """One variable's terms, and the rows where it is missing."""

    terms: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Completions(Sequence[np.ndarray]):
    """Completed tables, of which the `others` keep only the `terms` in which they differ from the `first`."""

    first: np.ndarray
    terms: np.ndarray
    others: list[np.ndarray]

    def __len__(self) -> int:
        return 1 + len(self.others)

    def __getitem__(self, index: Any) -> Any:
        if not (chosen := range(len(self))[index]):
            return self.first
        whole = self.first.copy()
        whole[self.terms] = self.others[chosen - 1]
        return whole


def is_imputable(observed: np.ndarray | int, rows: int, terms: int) -> np.ndarray:
    """A variable is drawn from its regression on all the terms, so it must be observed in more rows than that."""
    return np.asarray(observed >= min(max(LEAST_OBSERVED * rows, terms + 10), 0.9 * rows))


def count_imputations(z: np.ndarray, gaps: list[MissingBlock]) -> int:
    """0 if even the fewest would take too long."""
    sweep = sum(len(z) ** 3 / 3 + 2 * len(z) ** 2 * len(gap.rows) for gap in gaps)
    count = next((count for most, count in IMPUTATIONS.items() if max(sweep, z.size * len(z)) <= most), 0)
    return min(count, FEWEST_IMPUTATIONS) if sum(len(gap.rows) for gap in gaps) < FEW_GAPS * z.shape[1] else count


def impute(
    z: np.ndarray, response: np.ndarray, gaps: list[MissingBlock], ridge: np.ndarray, count: int, seed: int
) -> Completions:
    """`count` completed copies of standardised terms × rows. `response` has rows that stand for the response.

    `ridge` is a weak prior precision for each term.
    """
    generator = np.random.default_rng(seed)
    table = np.vstack([z, response]).T.copy()
    ridge = np.concatenate([ridge, np.full(len(response), 0.05)])
    # A term that the observed rows cannot pin down must not be drawn so wildly that it swamps the others.
    reach = np.ptp(table, axis=0)
    limits = table.min(axis=0) - reach, table.max(axis=0) + reach
    terms = np.concatenate([gap.terms for gap in gaps])
    completed: list[np.ndarray] = []
    for sweep in range(1, BURN_IN + SWEEPS_BETWEEN * count + 1):
        gram = table.T @ table
        for gap in gaps:
            _redraw(table, gram, gap, ridge, limits, generator)
        if sweep > BURN_IN and (sweep - BURN_IN) % SWEEPS_BETWEEN == 0:
            completed.append(table[:, terms if completed else slice(len(z))].T.copy())
    return Completions(completed[0], terms, completed[1:])


def _redraw(
    table: np.ndarray,
    gram: np.ndarray,
    gap: MissingBlock,
    ridge: np.ndarray,
    limits: tuple[np.ndarray, np.ndarray],
    generator: np.random.Generator,
) -> None:
    """Draws one variable's missing values from their posterior, and keeps `gram` equal to `table.T @ table`."""
    width, rows = len(gap.terms), table[gap.rows]
    order = np.concatenate([np.delete(np.arange(len(gram)), gap.terms), gap.terms])
    observed = gram - rows.T @ rows
    prior = np.concatenate([ridge[order[:-width]], np.full(width, 1e-8 * len(table))])
    # With the variable last, the Cholesky factor holds both the regression and its residual sums of squares.
    factor = np.linalg.cholesky(observed[order][:, order] + np.diag(prior))
    df = max(len(table) - len(rows) - (len(gram) - width), width + 2)
    bartlett = np.tril(generator.standard_normal((width, width)), -1)
    np.fill_diagonal(bartlett, np.sqrt(generator.chisquare(df - np.arange(width))))
    spread = np.linalg.solve(bartlett, factor[-width:, -width:].T)
    centre = factor[-width:, :-width].T + generator.standard_normal((len(gram) - width, width)) @ spread
    slopes = np.zeros((len(gram), width))
    slopes[order[:-width]] = solve_triangular(factor[:-width, :-width], centre, 1, lower=True, check_finite=False)
    drawn = rows @ slopes + generator.standard_normal((len(rows), width)) @ spread
    rows[:, gap.terms] = drawn = np.clip(drawn, limits[0][gap.terms], limits[1][gap.terms])
    table[gap.rows[:, None], gap.terms] = drawn
    gram[gap.terms] = observed[gap.terms] + drawn.T @ rows
    gram[:, gap.terms] = gram[gap.terms].T
