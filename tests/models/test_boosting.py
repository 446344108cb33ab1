import pickle
from dataclasses import replace

import numpy as np
import pytest
import xgboost
from scipy.special import expit

from reporter.models.boosting import model, search
from reporter.models.boosting.booster import Booster, Setup
from reporter.models.boosting.cox import PartialLikelihood
from reporter.models.saved.convert import restore, store
from reporter.study.kinds import Ordinal
from reporter.study.sample import Sample
from tests.models.simulated import factor, fit, held_out, mean_loss, numbers, with_folds
from tests.stats.test_survival import LATE


def test_the_workshops_model_is_plain_xgboost():
    random = np.random.default_rng(0)
    x = random.integers(0, 50, (300, 3)).astype(float)
    y = 1e9 + x[:, 0] * (x[:, 1] > 20) + random.normal(size=300)
    fitted = fit(model, with_folds(numbers(x, y)), workshop=True, subsample=1, colsample=1, rounds=60)
    plain = xgboost.train({"eta": 0.05, "max_depth": 5, "nthread": 1}, xgboost.DMatrix(x, y - y.mean()), 60)
    np.testing.assert_allclose(fitted.predict(x) - y.mean(), plain.inplace_predict(x), atol=0.05)
    assert not fitted.result.trials
    assert [own.variable for own in fitted.result.importance[:2]] in (["x0", "x1"], ["x1", "x0"])
    assert sum(own.share for own in fitted.result.importance) == pytest.approx(1)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(x), fitted.predict(x))


def ratings(x, y):
    return replace(numbers(x, y, 4), kind=Ordinal(classes=("poor", "fair", "good", "great")))


def test_ordered_classes_on_one_score_recover_their_true_chances_and_survive_saving():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (4000, 3))
    score, cuts = 2 * np.sin(2 * x[:, 0]) + x[:, 1], np.array([-2, 0, 0.7])
    y = np.searchsorted(cuts, score + random.logistic(size=4000))
    fitted = fit(model, with_folds(ratings(x, y)))
    assert fitted.result.parameters["ordered"]
    true = np.diff(expit(cuts - score[:, None]), prepend=0, append=1)
    assert np.abs(fitted.predict(x) - true).mean() < 0.03
    np.testing.assert_array_equal(restore(store(fitted.predict))(x), fitted.predict(x))


def test_ordered_classes_get_their_own_trees_when_a_variable_drives_rows_to_both_ends():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 2))
    y = np.where(x[:, 0] > 0, random.choice([0, 3], 1000), random.choice([1, 2], 1000))
    fitted = fit(model, with_folds(ratings(x, y)))
    assert not fitted.result.parameters["ordered"]
    assert fitted.predict(np.array([[1.0, 0]]))[0, [0, 3]].sum() > 0.85


def test_tuning_does_not_flatter_pure_noise():
    ratios = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        training = with_folds(numbers(random.normal(size=(120, 6)), random.normal(size=120)))
        ratios.append(mean_loss(*held_out(training, fit(model, training))) / training.sample.y.var())
    assert 1 < np.mean(ratios) < 1.15


def test_the_search_finds_that_an_interaction_needs_depth_and_keeps_what_is_set():
    x = np.random.default_rng(0).uniform(0, 1, (900, 4))
    training = with_folds(numbers(x, (x > 0.3).all(axis=1) * 1.0 - 5))
    assert fit(model, training).result.parameters["depth"] >= 4
    kept = fit(model, training, depth=1, eta=0.3).result
    assert (kept.parameters["depth"], kept.parameters["eta"]) == (1, 0.3)
    assert {trial.settings["depth"] for trial in kept.trials} == {1}


def test_effects_that_multiply_are_fitted_on_the_log_scale():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (1500, 8))
    fitted = fit(model, with_folds(numbers(x, np.exp(x.sum(axis=1) / 2))), depth=2)
    assert fitted.result.parameters["log_scale"]


@pytest.mark.parametrize(("effect", "lowest", "highest"), [(1, 0.45, 0.7), (0, 0.99, 1.05)])
def test_a_factor_with_many_levels_gives_its_signal_and_no_more(effect, lowest, highest):
    random = np.random.default_rng(0)
    level = random.integers(0, 400, 4000)
    y = effect * random.normal(size=400)[level] + random.normal(size=4000)
    training = with_folds(numbers(level, y, variables=(factor("shop", 400),)))
    assert lowest < mean_loss(*held_out(training, fit(model, training))) / y.var() < highest


def test_a_rule_on_a_ratio_is_learned_from_pairs_and_survives_saving():
    random = np.random.default_rng(0)
    x = random.lognormal(size=(2600, 8)) * [1000, 1, 1, 1, 1, 1, 1, 1]
    y = x[:, 0] / x[:, 1] > 1500
    fitted = fit(model, with_folds(numbers(x[:600], y[:600], 2)))
    plain = fit(model, with_folds(numbers(x[:600], y[:600], 2)), rounds=300)
    assert fitted.result.parameters["paired"]
    assert mean_loss(y[600:], fitted.predict(x[600:])) < 0.5 * mean_loss(y[600:], plain.predict(x[600:]))
    assert {own.variable for own in fitted.result.importance[:2]} == {"x0", "x1"}
    x[:3, :2] = [[0, 0], [np.nan, 1], [1e300, -1e300]]
    assert np.isfinite(fitted.predict(x)).all()
    np.testing.assert_array_equal(restore(store(fitted.predict))(x), fitted.predict(x))


def test_a_folds_held_out_responses_shape_nothing_in_its_model():
    random = np.random.default_rng(0)
    x = random.uniform(1, 2, (300, 5))
    y = x[:, 0] / x[:, 1] + 0.05 * random.normal(size=300)
    spoiled = np.where(np.arange(300) % 3 == 0, x[:, 2] * x[:, 3], y)
    first, second = (fit(model, with_folds(numbers(x, own))).held_out for own in (y, spoiled))
    np.testing.assert_array_equal(first[0], second[0])
    assert not np.allclose(first[1], second[1])


def test_screening_a_wide_table_keeps_a_bend_and_names_the_right_variables():
    x = np.random.default_rng(0).normal(size=(900, 450))
    y = np.abs(x[:, 449]) + x[:, 220] / 2
    fitted = fit(model, with_folds(numbers(x[:500], y[:500])))
    assert fitted.result.parameters["screened"] == 200
    assert {own.variable for own in fitted.result.importance[:2]} == {"x220", "x449"}
    assert mean_loss(y[500:], fitted.predict(x[500:])) < 0.15 * y.var()
    np.testing.assert_array_equal(restore(store(fitted.predict))(x), fitted.predict(x))


@pytest.mark.parametrize(("noise", "stops"), [(1, True), (0, False)])
def test_a_long_fit_stops_only_when_its_loss_is_still(noise, stops):
    random = np.random.default_rng(0)
    x = random.uniform(size=(50_000, 2))
    y = x[:, 0] * x[:, 1] + noise * random.normal(size=50_000)
    booster = Booster(numbers(x, y), Setup(eta=0.1, depth=2, colsample=1), 1)
    search.advance_while_moving(booster, 100, search.IN_FOLD, 1)
    assert (booster.rounds < 100) == stops
    assert mean_loss(x[:, 0] * x[:, 1], booster.predict(x)) < 0.002


def test_bins_from_a_sample_keep_rare_levels_and_values():
    x = np.zeros((20_000, 3))
    x[:5, 0], x[5:10, 1], x[10:15, 0], x[:, 2] = 2, 7, 1, np.nan
    y = 10.0 * (x[:, 0] == 1) + 20 * (x[:, 0] == 2) + 30 * (x[:, 1] > 0)
    variables = (factor("rare", 3), *numbers(x, y).variables[1:])
    booster = Booster(numbers(x, y, variables=variables), Setup(eta=0.5, colsample=1, subsample=1, bins=16), 1)
    booster.advance(30)
    np.testing.assert_allclose(booster.predict(x), y, atol=0.1)


def test_the_gradients_for_a_duration_are_rs_martingale_residuals_in_any_order_of_ties():
    for rows in (np.arange(80), np.argsort(LATE["risk"])):
        time, entry, state, risk = (LATE[name][rows] * 1.0 for name in ("time", "entry", "state", "risk"))
        sample = Sample(risk[:, None], time, (), rows, recorded=time, censored=state != 1, entry=entry)
        assert -PartialLikelihood(sample, None)(risk, None)[0] == pytest.approx(LATE["martingale"][rows])
