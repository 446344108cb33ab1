import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri

from reporter.analyses.drivers.shapes import read_curve

GRID = ndtri(np.linspace(0.05, 0.95, 19))


@pytest.mark.parametrize(
    ("values", "shape", "direction", "turn"),
    [
        (-2 * GRID, "steady", "down", None),
        (1.0 * (GRID > 0.45), "step", "up", 0.45),
        (np.minimum(GRID, -0.2), "plateau", "up", -0.3),
        (-np.maximum(GRID, 0.3), "late", "down", 0.4),
        (-((GRID - 0.2) ** 2), "hump", "mixed", 0.2),
        (GRID + 1.2 * np.sin(4.5 * GRID), "wavering", "up", None),
        (GRID**2, "dip", "mixed", 0),
        (np.sin(3.7 * GRID), "uneven", "mixed", None),
    ],
)
def test_known_shapes_are_named(values, shape, direction, turn):
    reading = read_curve(GRID, values)
    assert (reading.shape, reading.direction) == (shape, direction)
    assert reading.turn == (turn if turn is None else pytest.approx(turn, abs=0.1))


@given(st.lists(st.integers(-9, 9), min_size=3, max_size=19).filter(lambda values: len(set(values)) > 1))
def test_the_quoted_change_never_contradicts_the_direction(values):
    reading = read_curve(np.arange(len(values), dtype=float), np.array(values, dtype=float))
    change = values[reading.end] - values[reading.start]
    assert change != 0
    assert reading.direction in ("mixed", "up" if change > 0 else "down")
