import numpy as np
import pandas as pd
import pytest

from reporter.models.cubist import model as cubist
from reporter.models.cubist.rule_sets import predict_each, read_committees
from reporter.models.protocol import Skipped
from reporter.study.sample import Variable
from tests.models.simulated import factor, fit, numbers, with_folds

library = pytest.importorskip("cubist")
VARIABLES = (Variable("a", "a", "numeric"), Variable("b", "b", "numeric"), factor("kind", 4), factor("same", 1))


def table(rows=400):
    random = np.random.default_rng(0)
    x = np.column_stack([random.uniform(-1, 1, (rows, 2)).round(3), random.integers(0, 4, rows), np.zeros(rows)])
    return x, np.where(x[:, 2] % 2, 3 * x[:, 0] + 9, 4 * np.abs(x[:, 1])) + random.normal(size=rows) / 10


def test_predictions_from_the_rules_are_the_librarys():
    x, y = table()
    frame = pd.DataFrame({"v0": x[:, 0], "v1": x[:, 1], "v2": [f"l{code:.0f}" for code in x[:, 2]]})
    model = library.Cubist(100, n_committees=3, extrapolation=1.0, random_state=1).fit(frame, y)
    x[::2, :2] *= 10
    frame[["v0", "v1"]] = x[:, :2]
    ours = predict_each(read_committees(model.model_), x, y.mean()).mean(axis=0)
    np.testing.assert_allclose(ours, model.predict(frame), atol=1e-4)


def test_a_planted_rule_is_reported_in_real_names():
    result = fit(cubist, with_folds(numbers(*table(), variables=VARIABLES))).result
    widest = result.rules[0]
    assert [(own.variable, own.levels) for own in widest.conditions] == [("kind", ("kind1", "kind3"))]
    assert (widest.intercept, widest.slopes["a"]) == pytest.approx((9, 3), abs=0.1)
    assert min(result.trials, key=lambda trial: trial.error).chosen


def test_neighbours_are_chosen_where_rules_miss_a_local_pattern():
    x = np.random.default_rng(0).uniform(0, 1, (600, 2))
    result = fit(cubist, with_folds(numbers(x, np.sin(9 * x[:, 0]) * np.sin(9 * x[:, 1]))), rules=2).result
    assert result.parameters["neighbors"] > 0


def test_it_is_skipped_without_the_extra(monkeypatch):
    training = with_folds(numbers(np.arange(30), np.arange(30) % 7))
    monkeypatch.setattr(cubist, "find_spec", lambda name: None)
    with pytest.raises(Skipped, match="not_installed"):
        fit(cubist, training)
