"""The broken line that describes a course."""

import numpy as np
import pytest

from reporter.stats.piecewise import broken_line

X = np.arange(60.0)


@pytest.mark.parametrize(
    ("knots", "heights", "slopes"),
    [
        ((0, 59), (0, 10), (True,)),
        ((0, 20, 59), (0, 10, 10), (True, False)),
        ((0, 40, 59), (0, 10, 2), (True, True)),
        ((0, 24, 25, 59), (10, 10, 0, 0), (False, True, False)),
        ((0, 15, 40, 59), (0, 10, 0, 10), (True, True, True)),
    ],
)
def test_a_planted_shape_is_found_with_its_knots(knots, heights, slopes):
    y = np.interp(X, knots, heights) + np.random.default_rng(0).normal(0, 0.5, len(X))
    found = broken_line(X, y, np.ones(len(X)))
    assert found.slopes == slopes and found.knots == pytest.approx(knots, abs=1)


def test_a_straight_line_is_that_of_weighted_least_squares():
    random = np.random.default_rng(1)
    y, weights = X + random.normal(0, 9, len(X)), random.uniform(1, 5, len(X))
    expected = np.polyval(np.polyfit(X, y, 1, w=np.sqrt(weights)), X)
    assert broken_line(X, y, weights).fitted == pytest.approx(expected)


def test_noise_seldom_has_a_shape_even_with_wild_values():
    random = np.random.default_rng(2)
    draws = [draw(size=16) for draw in (random.normal, random.lognormal) for _ in range(250)]
    assert sum(broken_line(X[:16], y, np.ones(16)) is not None for y in draws) <= 20
