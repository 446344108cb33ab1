from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from reporter.models.inference import working
from reporter.models.inference.autoregression import Order
from reporter.models.inference.layout import Units


def test_a_few_repeated_subjects_do_not_choose_the_process_for_all(monkeypatch):
    """Nearly every subject has one row, and the few with many drift far."""
    monkeypatch.setattr(working, "MOST_AVERAGED_WORK", 0)
    random = np.random.default_rng(0)
    subjects, times = (
        np.r_[np.arange(2000), np.repeat(np.arange(30), 30)],
        np.r_[np.zeros(2000), np.tile(np.arange(1, 31), 30)],
    )
    x = random.normal(size=2000)[subjects]
    drift = np.r_[np.zeros(2000), random.normal(0, 3, (30, 30)).cumsum(axis=1).ravel()]
    y = 0.3 * x + random.normal(size=2000)[subjects] + drift
    series, order = Units.of(("subject",), subjects), Order.of(times, subjects)
    fit = working.regress(x[None], y[None], np.ones(len(y)), [], np.zeros(1), order, series)
    assert np.sqrt(fit.covariance[0, 0]) < 4 / np.sqrt(2000)


def test_a_random_walk_is_given_a_trend_about_as_often_as_by_the_t_test_of_its_steps():
    random, times = np.random.default_rng(0), np.arange(30.0)
    walks, order = random.normal(size=(1000, 1, 30)).cumsum(axis=2), Order.of(times)
    fits = [working.regress(times[None], walk, np.ones(30), [], np.zeros(1), order) for walk in walks]
    named = sum(abs(fit.coefficients[0, 0]) > stats.t.ppf(0.975, fit.df) * fit.covariance[0, 0] ** 0.5 for fit in fits)
    exact = np.sum(stats.ttest_1samp(np.diff(walks[:, 0]), 0, axis=1).pvalue < 0.05)
    assert named == pytest.approx(exact, abs=10)


@pytest.mark.parametrize(("rho", "noise"), [(0, 0), (0.6, 0), (0.95, 1), (1, 0), (1, 1.5), (1, 5)])
def test_a_shortlist_of_processes_gives_a_long_series_the_fit_under_all(monkeypatch, rho, noise):
    random, times = np.random.default_rng(0), np.arange(1200.0)
    terms = np.vstack([times / 1200, random.normal(size=1200), random.normal(size=(3, 1200)).cumsum(axis=1)])
    y = terms[1] + terms[2] + lfilter([1], [1, -rho], random.normal(size=1200)) + noise * random.normal(size=1200)
    fit = partial(working.regress, terms, y[None], np.ones(1200), [], np.zeros(5), Order.of(times))
    quick = fit()
    monkeypatch.setattr(working, "MOST_ROWS_UNDER_ALL", 1200)
    whole = fit()
    errors = np.sqrt(whole.covariance.diagonal())
    assert np.sqrt(quick.covariance.diagonal()) == pytest.approx(errors, rel=0.02)
    assert (np.abs(quick.coefficients - whole.coefficients) < 0.05 * errors).all()


def test_a_panel_of_random_walks_is_fitted_as_its_steps_are():
    random, (series, times) = np.random.default_rng(0), np.indices((4, 100)).reshape(2, -1)
    steps = random.normal(size=(2, 4, 100))
    x, y = steps.cumsum(axis=2).reshape(2, 1, -1)
    units = [Units.of(("series",), series), Units.periods("time", times)]
    fit = working.regress(x, y, np.ones(400), units, np.zeros(1), Order.of(times, series), units[0])
    exact = stats.linregress(*(steps - steps.mean(axis=1, keepdims=True))[:, :, 1:].reshape(2, -1))
    # The periods' means take a quarter of the steps' degrees of freedom.
    error = exact.stderr * np.sqrt(4 / 3)
    assert fit.coefficients[0, 0] == pytest.approx(exact.slope, abs=0.2 * error)
    assert np.sqrt(fit.covariance[0, 0]) == pytest.approx(error, rel=0.05)
    # Under any process with much noise, the whitened residuals would still follow one another.
    assert abs(stats.pearsonr(fit.residuals[1:], fit.residuals[:-1]).statistic) < 0.1
