import pickle

import numpy as np
import pytest
import xgboost

from reporter.models.boosting import model
from tests.models.simulated import factor, fit, held_out, mean_loss, numbers, with_folds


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
