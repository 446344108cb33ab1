from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.gaussian_process.kernels import Matern

from reporter.models import smoother
from reporter.models.blend import model as blend
from reporter.models.nesting import informants
from reporter.models.protocol import Fit, Skipped
from reporter.models.saved.convert import restore, store
from reporter.models.suite import refit
from reporter.settings import Settings
from reporter.study.related.periods import forward_folds
from reporter.study.sample import Training
from tests.models.simulated import fit, held_out, mean_loss, numbers, with_folds


def knowing(training, predicted):
    """A model with these held-out predictions."""
    return Fit(lambda x: np.zeros(len(x)), None, tuple(predicted[fold.held] for fold in training.folds))


def noise(rows=300):
    random = np.random.default_rng(0)
    return random, with_folds(numbers(random.normal(size=(rows, 2)), random.normal(size=rows)))


def test_independent_errors_are_weighted_by_their_precision():
    random, training = noise(1500)
    y = training.sample.y
    earlier = {key: knowing(training, y + sd * random.normal(size=1500)) for key, sd in (("a", 0.1), ("b", 0.2))}
    fitted = fit(blend, training, earlier=earlier)
    assert {own.model: own.weight for own in fitted.result.members} == pytest.approx({"a": 0.8, "b": 0.2}, abs=0.051)
    assert fitted.result.error == pytest.approx(mean_loss(*held_out(training, fitted)) ** 0.5)
    assert fitted.result.error < 0.095


def test_a_model_that_is_right_in_one_fold_only_gets_no_credit_there():
    random, training = noise()
    y, fold = training.sample.y, training.folds[0]
    lucky = 30 * random.normal(size=300)
    lucky[fold.held] = y[fold.held]
    fitted = fit(blend, training, earlier={"lucky": knowing(training, lucky), "zero": knowing(training, 0 * y)})
    assert mean_loss(y[fold.held], fitted.held_out[0]) > 0.8


def test_in_time_order_a_fold_learns_only_from_earlier_ones():
    sample = noise()[1].sample
    assert informants(Training(sample, forward_folds(np.arange(300.0), 3), False)) == [[], [0], [0, 1]]
    assert informants(with_folds(sample)) == [[1, 2], [0, 2], [0, 1]]


def test_one_model_is_not_blended():
    training = noise()[1]
    with pytest.raises(Skipped, match="too_few_models"):
        fit(blend, training, earlier={key: refit(key, training, Settings()) for key in ("baseline", "tree")})


@pytest.mark.parametrize("rows", [300, 1500])
def test_the_smoother_follows_a_curved_surface_among_useless_variables(rows):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (rows + 500, 8))
    truth = np.sin(2 * x[:, 0]) * x[:, 1]
    model = smoother.learn(numbers(x[:rows], truth[:rows] + 0.2 * random.normal(size=rows)), 1)
    assert mean_loss(truth[rows:], model.predict(x[rows:])) < 0.05 * truth.var()


def test_the_compiled_kernel_is_materns():
    points = np.linspace(0, 80, 300)[:, None]
    (found,) = smoother._kernel_blocks(np.zeros((1, 1)), points, 1.0)
    np.testing.assert_allclose(found, Matern(5**0.5, nu=2.5)(np.zeros((1, 1)), points), atol=1e-13)


def test_the_smoothers_probabilities_are_calibrated():
    random = np.random.default_rng(0)
    x = random.normal(size=(800, 2))
    chance = 1 / (1 + np.exp(1 - 1.5 * x[:, 0]))
    model = smoother.learn(numbers(x, random.random(800) < chance, 2), 1)
    assert np.abs(model.predict(x)[:, 1] - chance).mean() < 0.05


def test_the_smoother_keeps_the_mean_of_a_skewed_amount():
    random = np.random.default_rng(0)
    x = random.normal(size=600)
    y = np.exp(x / 2 + random.normal(size=600))
    model = smoother.learn(numbers(x, y), 1)
    assert model.rooted
    assert model.predict(x[:, None]).mean() == pytest.approx(y.mean(), rel=0.05)


@pytest.mark.parametrize(("timidity", "lowest", "highest"), [(1, 0.9, 1.1), (1.6, 1.4, 1.75)])
def test_timid_probabilities_are_sharpened_and_honest_ones_left(timidity, lowest, highest):
    random = np.random.default_rng(0)
    odds = 2 * random.normal(size=3000)
    training = with_folds(numbers(odds, random.random(3000) < expit(odds), 2))

    def predict(x):
        return expit(x[:, :1] / timidity * [-1, 1])

    member = replace(knowing(training, predict(training.sample.x)), predict=predict)
    fitted = fit(blend, training, earlier={"a": member, "b": member})
    assert lowest <= fitted.result.sharpness <= highest
    assert np.abs(fitted.predict(odds[:, None])[:, 1] - expit(odds)).mean() < 0.02
    assert fitted.result.error == pytest.approx(mean_loss(*held_out(training, fitted)))


def test_the_smoother_learns_how_smooth_the_surface_is():
    x = np.random.default_rng(0).uniform(-2, 2, (400, 2))
    smooth, kinked = (smoother.learn(numbers(x, y), 1) for y in (np.sin(x.sum(axis=1)), np.sign(x.sum(axis=1))))
    assert kinked.smoothness < 0.5 < smooth.smoothness


def test_the_smoother_screens_a_wide_table_and_survives_saving():
    x = np.random.default_rng(0).normal(size=(400, 600))
    y = np.tanh(x[:, 599]) + x[:, 300]
    model = smoother.learn(numbers(x[:200], y[:200]), 1)
    assert mean_loss(y[200:], model.predict(x[200:])) < 0.2 * y.var()
    np.testing.assert_array_equal(restore(store(model.predict))(x), model.predict(x))
