"""Effect curves: partial dependence in real units, over the range that the data covers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.drivers.shapes import CurveShape, read_curve, read_levels
from reporter.models.protocol import Predict
from reporter.results.base import Interval
from reporter.results.drivers import EffectCurve
from reporter.study.disclosure.rounding import blurred
from reporter.study.encodings.features import positions_of
from reporter.study.sample import Sample

_QUANTILES = np.linspace(0.05, 0.95, 19)
_MOST_VALUES = 12
_MOST_LEVELS = 30
_BACKGROUND_ROWS = 120
_DONOR_SHARE = 0.02
# When rows move in opposite directions, an average under this share of their typical move is no direction at all.
_AGREEMENT = 0.5
# Another model disagrees if it puts this share of the change in the opposite direction.
_OPPOSED = 0.2


@dataclass(frozen=True, eq=False)
class Perturbation:
    """A variable to set, and columns that follow it by taking their values from rows where it is about the same."""

    sample: Sample
    variable: int
    followers: list[str]
    seed: int

    def predict(self, model: Predict, grid: np.ndarray) -> np.ndarray:
        """For some rows at each value of the grid: values × rows × classes, of which a quantity has one."""
        x = np.repeat(self.sample.x[None, :_BACKGROUND_ROWS], len(grid), axis=0)
        followers = positions_of(self.sample, self.followers)
        for rows, value in zip(x, grid, strict=True):
            rows[:, self.variable] = value
            if followers:
                distance = np.abs(self.sample.x[:, self.variable] - value)
                reach = np.nanquantile(distance, max(_DONOR_SHARE, min(0.5, 3 / np.isfinite(distance).sum())))
                donors = np.random.default_rng(self.seed).choice(np.flatnonzero(distance <= reach), len(rows))
                rows[:, followers] = self.sample.x[donors][:, followers]
        return model(x.reshape(-1, x.shape[2])).reshape(*x.shape[:2], -1)


def trace(
    perturbations: list[Perturbation],
    model: Predict,
    others: Mapping[str, Predict],
    noticeable: float,
    cut: int | None,
    importance: Interval,
) -> EffectCurve | None:
    """The curve of whichever perturbation moves the prediction most; a date has one for each calendar part.

    Of many classes it traces the one whose chance moves most, or those from the `cut` up. A curve that spans less than
    `noticeable` is flat. None if no perturbation moves anything.
    """
    traced = [(own, grid, own.predict(model, grid)) for own in perturbations if len(grid := _grid(own)) > 1]
    swings = [np.ptp(predicted.mean(axis=1), axis=0) for _, _, predicted in traced]
    if not any(swing.any() for swing in swings):
        return None
    strongest = int(np.argmax([swing.max() for swing in swings]))
    perturbation, grid, predicted = traced[strongest]
    output = 1 if predicted.shape[2] == 2 else int(swings[strongest].argmax())
    values = predicted[:, :, output].mean(axis=1)
    changes = predicted[values.argmax(), :, output] - predicted[values.argmin(), :, output]
    sample, variable = perturbation.sample, perturbation.sample.variables[perturbation.variable]
    reading = read_levels(values) if variable.kind == "categorical" or len(grid) == 2 else read_curve(grid, values)
    if changes.mean() < max(noticeable, _AGREEMENT * np.abs(changes).mean()):
        reading = replace(reading, shape="flat", direction="mixed", turn=None)
    if reading.shape == "step" and variable.kind == "numeric":
        reading = _sharpened(reading, perturbation, grid, model, output)
    if variable.levels and reading.turn is not None:
        reading = replace(reading, turn=float(np.searchsorted(grid, reading.turn)))
    elsewhere = {key: perturbation.predict(other, grid)[:, :, output].mean(axis=1) for key, other in others.items()}
    change = values[reading.end] - values[reading.start]
    opposed = [k for k, v in elsewhere.items() if (v[reading.end] - v[reading.start]) * change < -_OPPOSED * change**2]
    return EffectCurve(
        **vars(reading),
        name=variable.column,
        variable=variable.name,
        importance=importance,
        together=perturbations[0].followers,
        separable=not perturbations[0].followers,
        grid=tuple(range(len(grid))) if variable.levels else grid.tolist(),
        levels=tuple(variable.levels[int(code)] for code in grid) if variable.levels else (),
        is_date=variable.is_date,
        values=values.tolist(),
        response_class=sample.classes[cut or output] if sample.classes else None,
        or_above=bool(cut),
        change=change,
        other_models={key: own.tolist() for key, own in elsewhere.items()},
        disagreeing=() if reading.shape == "flat" else opposed,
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
    reading: CurveShape, perturbation: Perturbation, grid: np.ndarray, model: Predict, output: int
) -> CurveShape:
    """Locate a step more finely than the grid does."""
    after = int(np.searchsorted(grid, reading.turn or 0))
    values = perturbation.sample.x[:, perturbation.variable]
    between = values[(values >= grid[after - 1]) & (values <= grid[after])]
    # The grid is rounded, so its points need not be values.
    if len(np.unique(between)) < 2:
        return reading
    fine = np.unique(np.quantile(between, np.linspace(0, 1, 7), method="nearest"))
    steepest = int(np.abs(np.diff(perturbation.predict(model, fine)[:, :, output].mean(axis=1))).argmax())
    return replace(reading, turn=float(fine[steepest : steepest + 2].mean()))
