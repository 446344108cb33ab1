"""Naming the shape of an effect curve."""

from dataclasses import dataclass

import numpy as np

from reporter.results.drivers import Direction, Shape

# A move against the main direction counts once it reaches this share of the move with it.
_REVERSAL = 0.3
_TREND_SHARE = 0.5
_STEP_SHARE = 0.7
_STEP_WIDTH = 0.2
_FLAT_SHARE = 0.12


@dataclass(frozen=True)
class CurveShape:
    """The change worth quoting runs from grid position `start` to `end`; `turn` is where the shape bends."""

    shape: Shape
    direction: Direction
    start: int
    end: int
    turn: float | None = None


def read_levels(values: np.ndarray) -> CurveShape:
    """Unordered levels have no direction unless there are two, when "up" means that the second is higher."""
    if len(values) == 2:
        return CurveShape("levels", "up" if values[1] > values[0] else "down", 0, 1)
    return CurveShape("levels", "mixed", int(values.argmin()), int(values.argmax()))


def read_curve(grid: np.ndarray, values: np.ndarray) -> CurveShape:
    """The shape of a curve over an ascending grid that follows the data's quantiles."""
    rise = np.max(values - np.minimum.accumulate(values))
    fall = np.max(np.maximum.accumulate(values) - values)
    if min(rise, fall) >= _REVERSAL * max(rise, fall):
        return _read_reversal(grid, values)
    direction: Direction = "up" if rise > fall else "down"
    last = len(grid) - 1
    if last < 4:
        return CurveShape("steady", direction, 0, last)
    done = (values - values[0]) / (values[-1] - values[0])
    across = (grid - grid[0]) / (grid[-1] - grid[0])
    reach = max(1, round(last * _STEP_WIDTH))
    gains = np.where(across[reach:] - across[:-reach] <= 1.5 * _STEP_WIDTH, done[reach:] - done[:-reach], 0)
    if gains.max() >= _STEP_SHARE:
        start = int(gains.argmax())
        steepest = start + int(np.diff(done[start : start + reach + 1]).argmax())
        if 0 < steepest < last - 1:
            return CurveShape("step", direction, 0, last, float(grid[steepest : steepest + 2].mean()))
    settled = int(np.argmax(done >= 1 - _FLAT_SHARE))
    if across[settled] <= 0.55 and settled <= 0.8 * last:
        return CurveShape("plateau", direction, 0, last, float(grid[settled]))
    waking = last - int(np.argmax(done[::-1] <= _FLAT_SHARE))
    if across[waking] >= 0.45 and waking >= 0.2 * last:
        return CurveShape("late", direction, 0, last, float(grid[waking]))
    return CurveShape("steady", direction, 0, last)


def _read_reversal(grid: np.ndarray, values: np.ndarray) -> CurveShape:
    top, bottom, last = int(values.argmax()), int(values.argmin()), len(values) - 1
    clear = _REVERSAL * np.ptp(values)
    hump = values[top] - max(values[0], values[-1]) >= clear > 0
    dip = min(values[0], values[-1]) - values[bottom] >= clear > 0
    net = values[-1] - values[0]
    one_turn = hump != dip and np.abs(np.diff(values)).sum() <= 1.2 * (2 * np.ptp(values) - abs(net))
    if not one_turn and abs(net) >= _TREND_SHARE * np.ptp(values):
        return CurveShape("wavering", "up" if net > 0 else "down", 0, last)
    if hump and not dip:
        return CurveShape("hump", "mixed", 0 if values[0] <= values[-1] else last, top, float(grid[top]))
    if dip and not hump:
        return CurveShape("dip", "mixed", 0 if values[0] >= values[-1] else last, bottom, float(grid[bottom]))
    return CurveShape("uneven", "mixed", bottom, top)
