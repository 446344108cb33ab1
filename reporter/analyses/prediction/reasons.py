"""Why a row got its prediction: how far it lies from what the same row would get, on average, with another value.

For variable j that is f(x) − mean over v of f(x with xⱼ = v), where v runs over the training values. Averaging anew for
every row would cost a prediction for each value. Instead the model's curves along j are summarised once by their common
shape g, the first singular vector, so that f(x with xⱼ = v) ≈ a(x) + b(x)·g(v). One prediction of the model at a
contrasting value then gives the row's own b(x). This is exact for a variable of two values, for one whose effect is
added, and for one whose effect the others scale or reverse.
"""

from collections.abc import Callable, Sequence

import numpy as np

from reporter.models.protocol import Predict
from reporter.models.saved.arrays import Array
from reporter.results.base import Part
from reporter.study.sample import Sample

REASONS = 3
BACKGROUND_ROWS = 100
GRID_POINTS = 20
MOST_LEVELS = 60
# A variable that typically moves the prediction by less than this share of the predictions' spread is no reason.
SMALLEST_SHARE = 0.03


class Shape(Part):
    """`heights` are the typical effects at `values` and, last, for a missing value. Their mean in training is 0.

    `contrasts` are the positions in `values` that stand for a low and for a high effect.
    """

    variable: int
    values: Array
    heights: Array
    is_factor: bool
    contrasts: tuple[int, int]

    def at(self, values: np.ndarray) -> np.ndarray:
        heights = np.interp(values, self.values, self.heights[:-1])
        known = np.isin(values, self.values) if self.is_factor else ~np.isnan(values)
        return np.where(known, heights, self.heights[-1])


class Reasons(Part):
    """`smallest` is the least effect worth naming."""

    shapes: tuple[Shape, ...]
    smallest: float

    @classmethod
    def learn(cls, predict: Predict, sample: Sample, variables: Sequence[int], seed: int) -> "Reasons":
        background = sample.x[np.random.default_rng(seed).permutation(len(sample))[:BACKGROUND_ROWS]]
        smallest = SMALLEST_SHARE * float(predict(background).var(axis=0).mean() ** 0.5)
        shapes = filter(None, (_shape(predict, sample, background, j) for j in variables))
        return cls(shapes=tuple(s for s in shapes if np.abs(s.heights).max() > smallest > 1e-12), smallest=smallest)

    def find(
        self, x: np.ndarray, value: np.ndarray, value_of: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each row, up to REASONS variables (−1 for none) and their effects on its `value`.

        `value_of(rows, changed)` gives the value that those rows would have with the predictors `changed`.
        """
        variables, effects = np.full((len(x), REASONS), -1, np.int32), np.zeros((len(x), REASONS))
        if not self.shapes:
            return variables, effects
        heights = np.column_stack([shape.at(x[:, shape.variable]) for shape in self.shapes])
        positions = np.array([shape.variable for shape in self.shapes])
        other_values = np.array([shape.values[list(shape.contrasts)] for shape in self.shapes])
        other_heights = np.array([shape.heights[list(shape.contrasts)] for shape in self.shapes])
        for k, chosen in enumerate(np.argsort(-np.abs(heights), axis=1, kind="stable").T[:REASONS]):
            rows = np.flatnonzero(np.abs(heights[np.arange(len(x)), chosen]) > self.smallest)
            if not len(rows):
                break
            chosen = chosen[rows]
            own = heights[rows, chosen]
            contrast = (chosen, (own < 0).astype(np.intp))
            changed = x[rows]
            changed[np.arange(len(rows)), positions[chosen]] = other_values[contrast]
            variables[rows, k] = positions[chosen]
            effects[rows, k] = (value[rows] - value_of(rows, changed)) * own / (own - other_heights[contrast])
        return variables, effects


def _shape(predict: Predict, sample: Sample, background: np.ndarray, j: int) -> Shape | None:
    seen = sample.x[:, j][~np.isnan(sample.x[:, j])]
    values, counts = np.unique(seen, return_counts=True)
    if len(values) < 2:
        return None
    if is_factor := sample.variables[j].kind != "numeric":
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
        values, shares = values[kept], counts[kept] / counts[kept].sum()
    else:
        if len(values) > GRID_POINTS:
            values = np.unique(np.quantile(seen, np.linspace(0, 1, GRID_POINTS), method="nearest"))
        # Each row is shared between the grid points on either side of it, as interpolation shares it.
        place = np.interp(seen, values, np.arange(len(values)))
        below = np.minimum(place.astype(np.intp), len(values) - 2)
        shares = np.bincount(np.r_[below, below + 1], np.r_[below + 1 - place, place - below]) / len(seen)
    x = np.tile(background, (len(values) + 1, 1))
    x[:, j] = np.repeat(np.append(values, np.nan), len(background))
    curves = predict(x).reshape(len(values) + 1, -1)
    curves = curves - shares @ curves[:-1]
    direction = np.linalg.svd(curves[:-1] * np.sqrt(shares)[:, None], full_matrices=False)[2][0]
    heights = curves @ direction / np.sqrt(len(direction))
    sides = [np.flatnonzero(heights[:-1] < 0), np.flatnonzero(heights[:-1] > 0)]
    if not all(map(len, sides)):
        return None
    # On each side of the average, the value whose effect is nearest to that side's size-weighted mean.
    typical = [np.average(heights[side], weights=np.abs(heights[side]) * shares[side]) for side in sides]
    low, high = (side[np.abs(heights[side] - mean).argmin()] for side, mean in zip(sides, typical, strict=True))
    return Shape(variable=j, values=values, heights=heights, is_factor=is_factor, contrasts=(low, high))
