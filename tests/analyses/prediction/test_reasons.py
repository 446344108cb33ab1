"""Reasons against their definition: the prediction less its average over the variable's training values."""

import numpy as np
import pytest
from scipy.special import expit

from reporter.analyses.prediction.reasons import Reasons
from tests.models.simulated import factor, numbers

RANDOM = np.random.default_rng(0)
X = np.column_stack([RANDOM.normal(size=(400, 3)), RANDOM.choice(3, 400, p=[0.6, 0.3, 0.1])])
SAMPLE = numbers(X, np.zeros(400), variables=(*numbers(X[:, :3], np.zeros(400)).variables, factor("f", 3)))
MODELS = {
    "added": lambda x: 2 * x[:, 0] - x[:, 1] + 3 * (x[:, 3] == 0),
    "reversed by a level": lambda x: x[:, 0] * np.where(x[:, 3] == 0, 2, -3),
    "logistic": lambda x: expit(x[:, 0] - x[:, 1] ** 2 / 2 + (x[:, 3] == 1)),
}


def found_and_defined(name):
    def model(x):
        return MODELS[name](np.nan_to_num(x))

    def defined(row, j):
        changed = np.tile(row, (len(X), 1))
        changed[:, j] = X[:, j]
        return model(row[None])[0] - model(changed).mean()

    x = X[:150]
    variables, effects = Reasons.learn(model, SAMPLE, range(4), 1).find(x, model(x), lambda rows, own: model(own))
    assert 2 not in variables
    named = np.argwhere(variables >= 0)
    return (
        variables[variables >= 0],
        effects[variables >= 0],
        np.array([defined(x[i], variables[i, k]) for i, k in named]),
    )


def test_added_effects_are_exact_and_the_commonest_level_can_be_a_reason():
    variables, found, defined = found_and_defined("added")
    np.testing.assert_allclose(found, defined, atol=1e-9)
    assert found[variables == 3].max() == pytest.approx(3 * np.mean(X[:, 3] != 0))


def test_an_effect_that_a_level_reverses_has_each_row_s_own_sign():
    variables, found, defined = found_and_defined("reversed by a level")
    assert (variables == 0).sum() > 120
    np.testing.assert_allclose(found[variables == 0], defined[variables == 0], atol=1e-9)


def test_effects_on_a_chance_are_close():
    _, found, defined = found_and_defined("logistic")
    assert np.abs(found - defined).mean() < 0.015
    assert (np.sign(found) == np.sign(defined))[np.abs(found) > 0.03].mean() > 0.99
