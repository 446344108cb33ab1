"""The forecasting methods against statsmodels, and against series whose future is known."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.forecasting.theta import ThetaModel

from reporter.models.series import airline, grids, rules, seasons, smoothing, trading_days
from reporter.models.series.combination import MEMBERS, Combination, prefers_logarithm
from reporter.study.series import Calendar

WALK = 50 + np.cumsum(np.random.default_rng(0).normal(0.3, 1, 80))
# From January 2010.
MONTHLY = Calendar(unit="month", clock="months", start=480, step=1, season=12)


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
        ours = smoothing.ets(*smoothing.states(WALK[None], 80, parameters), np.array([origin]), 6, parameters[:, 2])
        assert ours.ravel() == pytest.approx(model.smooth(parameters[0, :3]).forecast(6))


def test_theta_matches_statsmodels():
    theirs = ThetaModel(WALK, deseasonalize=False).fit()
    parameters = np.array([[theirs.params["alpha"], 0, 0, 0]])
    level = smoothing.states(WALK[None], 80, parameters)[0]
    ours = smoothing.theta(level, grids.slopes(WALK[None]), np.array([80]), 6, parameters[:, 0]).ravel()
    assert ours == pytest.approx(theirs.forecast(6).to_numpy())


@pytest.mark.parametrize("noise", [0.5, 2, 6])
def test_the_grid_finds_the_smoothing_that_statsmodels_does(noise):
    steps, errors = np.random.default_rng(1).normal(size=(2, 240))
    y = 100 + np.cumsum(steps) + noise * errors
    assert smoothing.estimate(y[None])[0, 0, 0] == pytest.approx(ETSModel(y).fit(disp=False).alpha, abs=0.04)


@pytest.mark.parametrize("count", [10, 40])
def test_each_series_takes_the_smoothing_that_suits_it(count):
    noise = np.random.default_rng(1).normal(size=(2, count, 150))
    alpha = smoothing.estimate(np.vstack([noise[0], 100 + np.cumsum(noise[1], 1)]))[0, :, 0]
    assert alpha[:count].max() < 0.2 and alpha[count:].min() > 0.8


def test_steady_growth_is_not_damped():
    values = np.arange(60) + np.random.default_rng(1).normal(size=(10, 60))
    ets = Combination(MONTHLY).forecast(values, 60, np.array([60]), 12).forecasts[MEMBERS.index("ets")]
    assert ets[..., -1].mean() == pytest.approx(71, abs=0.5)


def test_the_airline_model_matches_statsmodels():
    errors = np.random.default_rng(4).normal(size=200)
    changes = np.convolve(errors, np.convolve([1, -0.4], [1, 0, 0, 0, -0.65]))[:200]
    y = changes.reshape(-1, 4).cumsum(0).cumsum()
    model = ARIMA(y, order=(0, 1, 1), seasonal_order=(0, 1, 1, 4))
    assert airline.estimate(y[None], 4)[0] == pytest.approx(1 + model.fit().params[:2], abs=0.05)
    ours = airline.forecast(y[None], 4, np.array([200]), 10, np.array([[0.6, 0.35]])).ravel()
    assert ours == pytest.approx(model.filter([-0.4, -0.65, 1]).forecast(10), abs=1e-4)


def test_the_airline_model_steps_over_gaps_and_waits_for_two_cycles():
    truth = np.arange(60) + np.tile([0.0, 9, -4, 2], 15)
    values = np.tile(truth[:52], (2, 1))
    values[0, [20, 21, 50]], values[1, :45] = np.nan, np.nan
    found = airline.forecast(values, 4, np.array([52]), 8, np.array([[0.5, 0.2]] * 2))[0]
    assert found[0] == pytest.approx(truth[52:]) and np.isnan(found[1]).all()


def test_the_airline_model_counts_as_far_as_there_is_a_season():
    noise = np.random.default_rng(5).normal(size=(2, 72))
    values = noise + np.outer([0, 3], np.sin(np.arange(72) * np.pi / 6))
    flat, seasonal = Combination(MONTHLY).forecast(values, 72, np.array([72]), 3).shares[MEMBERS.index("airline")]
    assert flat < 0.2 and seasonal > 0.8


def test_a_month_s_working_days_are_foreseen_and_none_are_made_of_noise():
    days = pd.bdate_range("2010", "2018-12-31")
    working = days.to_period("M").value_counts().sort_index().to_numpy()
    noise = np.random.default_rng(6).normal(size=(200, 96))
    values = 5 * working[:96] + noise[:2]
    values[1, :30] = np.nan
    found = Combination(MONTHLY).forecast(values, 96, np.array([96]), 12).combined(np.empty(0))[0]
    # The same month a year before is off by 3.
    assert np.abs(found - 5 * working[96:]).mean(1) == pytest.approx([0, 0], abs=1)
    assert trading_days.effects(noise, MONTHLY, 108).std() < 0.05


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
