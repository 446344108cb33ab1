import numpy as np
import pytest

from reporter.errors import InputError
from reporter.models.boosting import model
from reporter.models.trees import bagging, forest, tree
from tests.models.simulated import factor, fit, fixture, from_r, held_out, mean_loss, numbers, with_folds

CASES = list(zip(fixture("rpart.json"), fixture("ensembles.json"), strict=False))


@pytest.mark.parametrize(("case", "expected"), CASES, ids=["regression", "binary", "multiclass"])
def test_the_forest_agrees_with_randomforest(case, expected):
    result = fit(forest, from_r(case), trees=3000, mtry=2).result
    assert result.oob_error == pytest.approx(expected["oob_error"], rel=0.03, abs=0.025)
    for measure, tolerance in (("increase", 0.1), ("z", 0.1), ("purity", 0.05)):
        found = {own.variable: getattr(own, measure) for own in result.importance}
        assert found == pytest.approx(expected[measure], abs=tolerance * max(expected[measure].values()))


@pytest.mark.parametrize(("case", "expected"), CASES, ids=["regression", "binary", "multiclass"])
def test_bagging_agrees_with_ipred(case, expected):
    training = from_r(case)
    y, predicted = held_out(training, fit(bagging, training, trees=500))
    error = np.mean(predicted.argmax(axis=1) != y) if training.sample.classes else mean_loss(y, predicted) ** 0.5
    assert error == pytest.approx(expected["bagging_error"], rel=0.02, abs=0.03)


@pytest.mark.parametrize("family", [bagging, forest])
def test_copies_of_a_row_stay_out_of_the_bag_together(family):
    random = np.random.default_rng(0)
    units = np.repeat(np.arange(100), 8)
    training = with_folds(numbers(random.normal(size=(100, 3))[units], random.normal(size=100)[units], units=units))
    fitted = fit(family, training)
    assert fitted.result.out_of_bag
    assert mean_loss(*held_out(training, fitted)) > training.sample.y.var()
    assert mean_loss(training.sample.y, fitted.predict(training.sample.x)) < 0.7 * training.sample.y.var()


@pytest.mark.parametrize(("random", "trees"), [(False, 50), (True, 3)])
def test_folds_are_refitted_when_out_of_bag_rows_cannot_stand_in(random, trees):
    x = np.arange(90.0)
    training = with_folds(numbers(x, x), x // 30, random)
    fitted = fit(forest, training, trees=trees)
    assert not fitted.result.out_of_bag
    assert fitted.held_out[2].max() < 60


@pytest.mark.parametrize("family", [tree, bagging, forest, model])
@pytest.mark.parametrize("classes", [2, 4])
def test_a_class_absent_from_a_fold_still_gets_some_probability(family, classes):
    x = np.random.default_rng(0).normal(size=(90, 2))
    y = (x[:, 0] > 0) * (classes > 2) * 1.0
    y[[0, 3, 6]] = classes - 1
    predicted = np.concatenate(fit(family, with_folds(numbers(x, y, classes), random=False)).held_out)
    assert predicted.shape == (90, classes)
    assert predicted.min() > 0
    np.testing.assert_allclose(predicted.sum(axis=1), 1)


def test_leaves_that_cannot_be_pure_give_shares_and_not_votes():
    level = np.arange(3000) % 2
    y = np.where(level, 2, np.arange(3000) // 2 % 10 < 3)
    fitted = fit(forest, with_folds(numbers(level, y, 3, variables=(factor("kind", 2),))))
    assert fitted.predict(np.zeros((1, 1)))[0] == pytest.approx([0.7, 0.3, 0], abs=0.01)


def test_sampling_rows_for_each_tree_is_recorded():
    x = np.random.default_rng(0).normal(size=600)
    whole, sampled = (fit(forest, with_folds(numbers(x, x)), trees=40, rows=rows).result for rows in (600, 60))
    assert (whole.rows_per_tree, sampled.rows_per_tree) == (None, 60)
    assert sampled.mean_leaves < whole.mean_leaves / 5


def test_more_variables_than_there_are_cannot_be_tried():
    with pytest.raises(InputError, match=r"forest\.mtry: 3 is more than the 2"):
        fit(forest, with_folds(numbers(np.eye(30, 2), np.arange(30))), mtry=3)


@pytest.mark.parametrize(("noise", "columns", "trees"), [(0.5, 24, 50), (0, 1, 300)], ids=["noisy", "noiseless"])
def test_a_large_table_gets_a_lighter_forest_only_if_that_predicts_as_well(monkeypatch, noise, columns, trees):
    monkeypatch.setattr(forest, "LARGE_TABLE", 1000)
    monkeypatch.setattr(forest, "LIGHTER", ((50, 1 / 100),))
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, columns))
    training = with_folds(numbers(x, np.sin(2 * x[:, 0]) + noise * random.normal(size=len(x))))
    chosen, usual = fit(forest, training), fit(forest, training, trees=300)
    assert (chosen.result.parameters["trees"], usual.result.parameters["trees"]) == (trees, 300)
    assert mean_loss(*held_out(training, chosen)) <= mean_loss(*held_out(training, usual))
