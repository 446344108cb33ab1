import numpy as np
import pytest
from statsmodels.tsa.stattools import coint

from reporter.stats.cointegration import engle_granger


def walks(seed, rows=200):
    return np.random.default_rng(seed).normal(size=(2, rows)).cumsum(axis=1)


def around_trend(values):
    return values - np.polyval(np.polyfit(np.arange(len(values)), values, 1), np.arange(len(values)))


def test_unrelated_walks_are_seldom_tied():
    claims = sum(engle_granger(*map(around_trend, walks(seed))) < 0.05 for seed in range(500))
    assert claims <= 36


@pytest.mark.parametrize("seed", range(3))
def test_a_series_that_stays_near_a_walk_is_tied_to_it_as_statsmodels_finds(seed):
    x = walks(seed)[0]
    y = 2 * x + np.random.default_rng(seed + 100).normal(size=len(x))
    assert coint(y, x, trend="ct")[1] < 0.01 and engle_granger(around_trend(x), around_trend(y)) < 0.01
