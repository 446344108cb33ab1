"""Effect curves: partial dependence in real units, over the range that the data covers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.drivers.shapes import CurveShape, read_curve, read_levels
from reporter.models.protocol import Predict
from reporter.study.disclosure.rounding import blurred
from reporter.study.sample import Sample

_QUANTILES = np.linspace(0.05, 0.95, 19)
_MOST_VALUES = 12
_MOST_LEVELS = 30
_BACKGROUND_ROWS = 120
_DONOR_SHARE = 0.02
# When rows move in opposite directions, an average under this share of their typical move is no direction at all.
_AGREEMENT = 0.5


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model's predictions in the response's own units, or as class probabilities.

    A curve that spans less than `noticeable` is flat.
    """

    predict: Predict
    noticeable: float

    def by_row(self, x: np.ndarray) -> np.ndarray:
        """The predictions for each matrix in the stack `x`, as one column, or one for each class."""
        return self.predict(x.reshape(-1, x.shape[2])).reshape(*x.shape[:2], -1)

    def means(self, x: np.ndarray) -> np.ndarray:
        return self.by_row(x).mean(axis=1)


@dataclass(frozen=True, eq=False)
class Perturbation:
    """A variable to set, and those that follow it by taking their values from rows where it is about the same."""

    sample: Sample
    variable: int
    followers: tuple[int, ...]
    seed: int

    def background(self) -> np.ndarray:
        return self.sample.x[:_BACKGROUND_ROWS]

    def set(self, x: np.ndarray, value: float) -> np.ndarray:
        x = x.copy()
        x[:, self.variable] = value
        if self.followers:
            distance = np.abs(self.sample.x[:, self.variable] - value)
            reach = np.nanquantile(distance, max(_DONOR_SHARE, min(0.5, 3 / np.isfinite(distance).sum())))
            donors = np.random.default_rng(self.seed).choice(np.flatnonzero(distance <= reach), len(x))
            x[:, self.followers] = self.sample.x[donors][:, self.followers]
        return x

    def stack(self, grid: np.ndarray) -> np.ndarray:
        return np.stack([self.set(self.background(), value) for value in grid])


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """`output` is the class whose chance is traced, or 0 for a quantity."""

    perturbation: Perturbation
    grid: np.ndarray
    values: np.ndarray
    output: int
    reading: CurveShape
    other_models: dict[str, np.ndarray]

    @property
    def change(self) -> float:
        return float(self.values[self.reading.end] - self.values[self.reading.start])

    def disagreeing(self) -> tuple[str, ...]:
        """The models that put a change of some size in the opposite direction."""
        if self.reading.shape == "flat":
            return ()
        start, end = self.reading.start, self.reading.end
        return tuple(
            key
            for key, values in self.other_models.items()
            if (values[end] - values[start]) * np.sign(self.change) < -0.2 * abs(self.change)
        )


def trace(
    perturbations: list[Perturbation], model: Predictor, others: Mapping[str, Predictor]
) -> PartialDependence | None:
    """The curve of whichever perturbation moves the prediction most; a date has one for each calendar part.

    Of many classes it traces the one whose chance moves most. None if no perturbation moves anything.
    """
    grids = [(perturbation, _grid(perturbation)) for perturbation in perturbations]
    traced = [
        (perturbation, grid, model.by_row(perturbation.stack(grid))) for perturbation, grid in grids if len(grid) > 1
    ]
    swings = [np.ptp(predicted.mean(axis=1), axis=0) for _, _, predicted in traced]
    if not any(swing.any() for swing in swings):
        return None
    strongest = int(np.argmax([swing.max() for swing in swings]))
    perturbation, grid, predicted = traced[strongest]
    output = 1 if predicted.shape[2] == 2 else int(swings[strongest].argmax())
    values = predicted[:, :, output].mean(axis=1)
    changes = predicted[values.argmax(), :, output] - predicted[values.argmin(), :, output]
    kind = perturbation.sample.variables[perturbation.variable].kind
    reading = read_levels(values) if kind == "categorical" or len(grid) == 2 else read_curve(grid, values)
    if changes.mean() < max(model.noticeable, _AGREEMENT * np.abs(changes).mean()):
        reading = replace(reading, shape="flat", direction="mixed", turn=None)
    if reading.shape == "step" and kind == "numeric":
        reading = _sharpened(reading, perturbation, grid, model, output)
    stack = perturbation.stack(grid)
    return PartialDependence(
        perturbation, grid, values, output, reading, {key: m.means(stack)[:, output] for key, m in others.items()}
    )


def _grid(perturbation: Perturbation) -> np.ndarray:
    """The middle 90% of a measurement, rounded so that no point is one row's own, or every value that is not rare."""
    values = perturbation.sample.x[:, perturbation.variable]
    values, least = values[~np.isnan(values)], perturbation.sample.min_count
    distinct, counts = np.unique(values, return_counts=True)
    if perturbation.sample.variables[perturbation.variable].kind == "categorical" or len(distinct) <= _MOST_VALUES:
        common = max(2, np.count_nonzero(counts >= max(5, least, 0.01 * len(values))))
        return np.sort(distinct[np.argsort(-counts, kind="stable")[: min(common, _MOST_LEVELS)]])
    grid = np.unique(np.quantile(values, _QUANTILES, method="nearest"))
    if len(grid) < 5:
        # One value fills most rows, so the others have quantiles of their own.
        commonest = distinct[counts.argmax()]
        grid = np.union1d([commonest], np.quantile(values[values != commonest], _QUANTILES[::2], method="nearest"))
    # A small table's rows come here several times over, and copies of one row do not make its value a shared one.
    once = np.unique(
        np.column_stack([perturbation.sample.units, perturbation.sample.x[:, perturbation.variable]]), axis=0
    )
    return np.unique(blurred(grid, once[:, 1], least))


def _sharpened(
    reading: CurveShape, perturbation: Perturbation, grid: np.ndarray, model: Predictor, output: int
) -> CurveShape:
    """Locate a step more finely than the grid does."""
    after = int(np.searchsorted(grid, reading.turn or 0))
    values = perturbation.sample.x[:, perturbation.variable]
    between = values[(values >= grid[after - 1]) & (values <= grid[after])]
    fine = np.unique(np.quantile(between, np.linspace(0, 1, 7), method="nearest"))
    steepest = int(np.abs(np.diff(model.means(perturbation.stack(fine))[:, output])).argmax())
    return replace(reading, turn=float(fine[steepest : steepest + 2].mean()))
