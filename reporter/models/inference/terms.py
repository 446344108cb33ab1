"""A variable's terms: a natural spline for a number or an ordered category, and indicators for any other.

Terms average 0 over the fitted rows. A spline's have a standard deviation of ½, like an even indicator, so that one
weak prior suits them all (Gelman, 2008).
"""

from dataclasses import dataclass

import numpy as np

from reporter.models.linear.shrinkage.problem import independent_terms

MOST_LEVELS = 300
MOST_TERMS = 400
# Time goes with the square of the terms, so among many columns each has only a few bends.
MOST_FINE_TERMS = 150
# Spline terms for each number, by the independent observations that it takes. Each term also needs ROWS_PER_TERM.
# Four terms overshoot a step by up to a tenth, and seven by a hundredth. Extra terms bias a likelihood's estimates away
# from zero, and those of least squares not at all, so it bends sooner.
SPLINE_TERMS = {7: 1000, 4: 120, 3: 50, 2: 24}
LEAST_SQUARES_TERMS = SPLINE_TERMS | {7: 200, 2: 20}
# A first bend is as well worth its place as another covariate. Each needless term costs every test some power, so the
# finest spline is only for rows to spare.
ROWS_PER_TERM = {7: 15, 4: 6, 3: 6, 2: 4}
# An ordered category with up to this many levels gets a term for each.
MOST_SATURATED = 8

# A position among the sample's variables, or the name of something that the model adds.
Key = int | str


@dataclass(frozen=True, eq=False)
class Spline:
    """The space of R's `ns`, with knots at quantiles. The terms are orthogonal, and the first is straight."""

    knots: np.ndarray
    centre: np.ndarray
    rotation: np.ndarray

    @classmethod
    def learn(cls, seen: np.ndarray, terms: int) -> "Spline":
        distinct = np.unique(seen)
        knots = distinct
        if len(distinct) > terms + 1:
            # Outer knots inside the range keep the tails straight, where few rows would bend them.
            outer = 0.1 if terms < 3 else 0.05 if terms < 6 else 0.025
            knots = np.unique(np.quantile(seen, np.linspace(outer, 1 - outer, terms + 1)))
        if len(knots) < min(terms + 1, 3):
            knots = np.quantile(distinct, np.linspace(0, 1, min(terms + 1, 3)))
        raw = _truncated_powers(seen, knots)
        centre, spread = raw.mean(axis=0), raw.std(axis=0)
        standard = (raw - centre) / spread
        correlations = standard.T @ standard / len(seen)
        kept = independent_terms(correlations, 1e-9)
        rotation = np.zeros((len(centre), len(kept)))
        rotation[kept] = np.linalg.inv(np.linalg.cholesky(correlations[np.ix_(kept, kept)])).T
        return cls(knots, centre, rotation / spread[:, None] / 2)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num((_truncated_powers(values, self.knots) - self.centre) @ self.rotation)


@dataclass(frozen=True, eq=False)
class Indicators:
    """One term for each level but the commonest. Beyond MOST_LEVELS the rarest share one.

    `table` has each level's terms: NaN for a level that no fitted row has, and a last row of zeros for a missing one.
    """

    table: np.ndarray

    @classmethod
    def learn(cls, seen: np.ndarray, levels: int) -> "Indicators":
        counts = np.bincount(seen.astype(np.intp), minlength=levels)
        ranks = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MOST_LEVELS - 1)
        table = (ranks[:, None] == np.arange(1, min(int(np.count_nonzero(counts)), MOST_LEVELS))).astype(float)
        table -= counts @ table / len(seen)
        table[counts == 0] = np.nan
        return cls(np.vstack([table, np.zeros(table.shape[1])]))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.table[np.nan_to_num(values, nan=-1).astype(np.intp)]


def spline_terms(size: float, distinct: list[int], other_terms: int, least_squares: bool) -> int:
    """The terms that each number may have, given how many `distinct` values each has and `size` observations."""
    for terms, needed in (LEAST_SQUARES_TERMS if least_squares else SPLINE_TERMS).items():
        total = other_terms + sum(min(count - 1, terms) for count in distinct)
        if size >= needed and total <= min(size / ROWS_PER_TERM[terms], MOST_FINE_TERMS if terms > 3 else MOST_TERMS):
            return terms
    return 1


def _truncated_powers(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """The natural cubic basis of Hastie, Tibshirani and Friedman (2009), equation 5.4, without its constant."""
    x, at = ((v - knots[0]) / (knots[-1] - knots[0]) for v in (values[:, None], knots))
    beyond = np.maximum(x - at, 0)
    cubes = beyond * beyond * beyond
    scaled = (cubes[:, :-1] - cubes[:, -1:]) / (1 - at[:-1])
    return np.hstack([x, scaled[:, :-1] - scaled[:, -1:]])
