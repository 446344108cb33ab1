"""The forecasting methods against statsmodels, and against series whose future is known."""

import numpy as np
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.forecasting.theta import ThetaModel

from reporter.models.series import grids, rules, seasons, smoothing
from reporter.models.series.combination import prefers_logarithm

WALK = 50 + np.cumsum(np.random.default_rng(0).normal(0.3, 1, 80))


def test_rules_of_thumb_look_back_from_the_origin_and_over_gaps():
    values = np.array([[1, 2, 3, 4, 5, np.nan, 99, 99]])
    found = {lag: rules.forecast(values, np.array([6]), 4, lag).ravel().tolist() for lag in (0, 1, 3)}
    assert found == {0: [3, 3, 3, 3], 1: [5, 5, 5, 5], 3: [4, 5, 5, 4]}


def test_ets_matches_statsmodels_from_the_same_start():
    parameters = np.array([[0.6, 0.1, 0.9, 1]])
    slope = grids.slopes(WALK[None])[0]
    start = {"initial_level": WALK[:4].mean() - 2.5 * slope, "initial_trend": slope}
    for origin in (30, 80):
        model = ETSModel(WALK[:origin], trend="add", damped_trend=True, initialization_method="known", **start)
        ours = smoothing.ets(WALK[None], 80, np.array([origin]), 6, parameters).ravel()
        assert ours == pytest.approx(model.smooth(parameters[0, :3]).forecast(6))


def test_theta_matches_statsmodels():
    theirs = ThetaModel(WALK, deseasonalize=False).fit()
    parameters = np.array([[theirs.params["alpha"], 0, 0, 0]])
    level = smoothing.states(WALK[None], 80, parameters)[0]
    ours = smoothing.theta(level, grids.slopes(WALK[None]), np.array([80]), 6, parameters[:, 0]).ravel()
    assert ours == pytest.approx(theirs.forecast(6).to_numpy())


def test_each_series_takes_the_smoothing_that_suits_it():
    random = np.random.default_rng(1)
    noise = random.normal(size=(20, 150))
    alpha = smoothing.estimate(np.vstack([noise[:10], 100 + np.cumsum(noise[10:], 1)])).simple[:, 0]
    assert alpha[:10].max() < 0.2 and alpha[10:].min() > 0.8


@pytest.mark.parametrize(("season", "length"), [(12, 101), (7, 60)])
def test_a_season_is_recovered_and_none_is_made_of_noise(season, length):
    random, time = np.random.default_rng(2), np.arange(length)
    pattern = random.normal(0, 5, season)
    noisy = 0.5 * time + random.normal(size=length)
    found = seasons.indices((noisy + pattern[time % season])[None], season)[0]
    assert found == pytest.approx(pattern - pattern.mean(), abs=1.2)
    assert np.abs(seasons.indices(noisy[None], season)).max() < 0.5


def test_logarithms_are_for_changes_that_grow_with_the_level():
    steps = np.random.default_rng(3).normal(0.03, 0.05, (1, 120))
    assert prefers_logarithm(np.exp(np.cumsum(steps, 1)))
    assert not prefers_logarithm(0.5 + np.cumsum(steps, 1))
