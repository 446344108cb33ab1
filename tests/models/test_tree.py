from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.models.trees import tree
from reporter.models.trees.cart.encoding import encode
from reporter.study.sample import Variable
from tests.models.simulated import cp_rows, factor, fit, fixture, from_r, numbers, with_folds


@pytest.mark.parametrize("case", fixture("rpart.json"), ids=lambda case: case["split"])
def test_the_complexity_table_is_rparts(case):
    result = fit(tree, from_r(case), workshop=True, split=case["split"]).result
    np.testing.assert_allclose(cp_rows(result), case["cp_table"], rtol=1e-6)


def test_the_unpruned_bone_density_tree_has_the_published_table(shared):
    frame = pd.read_csv(shared / "data" / "bmd.csv")
    training = with_folds(numbers(frame.age, frame.bmd))
    text = (shared / "writeups" / "tree-methods.txt").read_text()
    printed = [line.split()[1:4] for line in text.partition("CP nsplit  rel error")[2].splitlines()[1:115]]
    grown = fit(tree, training, cp=0, minsplit=1, minbucket=1, maxdepth=30)
    np.testing.assert_allclose(cp_rows(grown.result)[:, :3], np.array(printed, float), rtol=1e-4, atol=1e-12)
    pruned = fit(tree, training, cp=0.02, minsplit=1, minbucket=1)
    assert pruned.predict(np.array([[70.0]])) == pytest.approx(0.8070857, abs=1e-7)


def test_the_meuse_tree_splits_first_on_distance(shared):
    import reporter

    options = {"transform": "log10", "predictors": "dist.m,elev,ffreq", "test_size": 0, "models": "tree"}
    nodes = reporter.analyze(shared / "data" / "meuse.rda", "zinc", **options).result.models["tree"].nodes
    assert (nodes[1].step.variable, nodes[1].step.upper, nodes[1].rows, nodes[2].rows) == ("dist.m", 145, 54, 101)
    assert (nodes[1].mean, nodes[2].mean) == pytest.approx((2.87, 2.39), abs=0.005)


def holds(condition, variables, x):
    j = [variable.name for variable in variables].index(condition.variable)
    if condition.levels:
        return np.isin(np.array(variables[j].levels)[x[:, j].astype(int)], condition.levels)
    lower, upper = (
        default if limit is None else float(f"{limit:.{condition.digits}g}")
        for limit, default in ((condition.lower, -np.inf), (condition.upper, np.inf))
    )
    return (x[:, j] >= lower) & (x[:, j] < upper)


@given(st.integers(0, 10**6))
def test_each_rule_as_printed_picks_out_its_leafs_rows(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(1000, 1, 200), random.integers(0, 6, (200, 2))])
    y = np.sin(3 * x[:, 0]) + random.normal(size=6)[x[:, 1].astype(int)] + x[:, 2] / 3
    variables = (Variable("a", "a", "numeric"), factor("kind", 6), factor("grade", 6, "ordered"))
    fitted = fit(tree, with_folds(numbers(x, y, variables=variables)), workshop=True)
    for node in fitted.result.nodes[1:]:
        inside = np.all([holds(condition, variables, x) for condition in node.conditions], axis=0)
        assert (inside.sum(), y[inside].mean()) == pytest.approx((node.rows, node.mean))
        if node.leaves == 1:
            np.testing.assert_allclose(fitted.predict(x[inside]), node.mean)


def test_a_level_that_the_split_never_saw_follows_a_surrogate():
    level = np.repeat([0, 1], [60, 40])
    x = np.column_stack([level, np.where(np.arange(100) % 10, level, 1 - level) * 5])
    variables = (factor("kind", 3), Variable("a", "a", "numeric"))
    fitted = fit(tree, with_folds(numbers(x, level, variables=variables)), workshop=True)
    np.testing.assert_array_equal(fitted.predict(np.array([[2.0, 0], [2, 5], [0, 5]])), [0, 1, 0])


def test_many_levels_and_classes_are_split_without_trying_every_subset():
    level = np.arange(1200) % 40
    fitted = fit(tree, with_folds(numbers(level, level % 4, 4, variables=(factor("kind", 40),))), workshop=True)
    assert fitted.result.nodes[0].leaves == 4
    probabilities = fitted.predict(np.arange(40.0)[:, None])
    np.testing.assert_array_equal(probabilities.argmax(axis=1), np.arange(40) % 4)
    assert probabilities.min() > 0


@pytest.mark.parametrize(
    ("given_", "expected"), [({}, (20, 7)), ({"minbucket": 4}, (12, 4)), ({"minsplit": 30}, (30, 10))]
)
def test_the_limits_on_a_nodes_size_follow_each_other(given_, expected):
    x = np.random.default_rng(0).normal(size=200)
    result = fit(tree, with_folds(numbers(x, x)), workshop=True, cp=0, **given_).result
    assert (result.parameters["minsplit"], result.parameters["minbucket"]) == expected
    assert min(node.rows for node in result.nodes) >= expected[1]


def test_the_studies_find_a_planted_depth_and_a_firm_first_split():
    random = np.random.default_rng(1)
    x = random.uniform(-1, 1, (900, 3))
    y = 3.0 * (x[:, 0] > 0.2) + 1.5 * (x[:, 1] > 0) + random.normal(size=900)
    result = fit(tree, with_folds(numbers(x, y))).result
    studies, first = result.studies, result.studies.survival[0]
    assert studies.by_depth.settings[studies.by_depth.best] == 2
    assert min(studies.by_cp.held_out) == pytest.approx(1, abs=0.1)
    assert np.all(np.diff(studies.by_depth.train) <= 0)
    assert (first.variable, first.share) == ("x0", 1)
    assert first.cuts == pytest.approx((0.2, 0.2), abs=0.03)
    assert result.unpruned_leaves > 10 * result.nodes[0].leaves
    assert result.steps.heights == pytest.approx((0.75, 3.75), abs=0.2)
    assert result.steps.tree_rmse < result.steps.line_rmse


def test_class_regions_tile_the_plane():
    x = np.random.default_rng(2).uniform(0, 1, (400, 2))
    regions = fit(tree, with_folds(numbers(x, (x[:, 0] > 0.5) * (1 + (x[:, 1] > 0.3)), 3))).result.regions
    assert sorted(region.predicted for region in regions.regions) == [0, 1, 2]
    assert sum(np.ptp(r.x) * np.ptp(r.y) for r in regions.regions) == pytest.approx(1, abs=0.01)


def test_a_date_is_cut_at_a_whole_day():
    days = 20_000.0 + np.arange(60)
    sample = numbers(days, days >= 20_030, variables=(Variable("when", "when", "numeric", is_date=True),))
    assert fit(tree, with_folds(sample), workshop=True).result.nodes[1].step.upper == 20_030


def test_a_tree_with_nothing_to_split_on_is_one_leaf():
    fitted = fit(tree, with_folds(numbers(np.ones(30), np.arange(30))))
    assert [node.mean for node in fitted.result.nodes] == [14.5]


def test_a_folds_tree_does_not_depend_on_its_held_out_responses():
    training = from_r(fixture("rpart.json")[0])
    y = training.sample.y.copy()
    y[training.folds[0].held] *= 50
    changed = replace(training, sample=replace(training.sample, y=y))
    np.testing.assert_array_equal(*(fit(tree, own, workshop=True).held_out[0] for own in (training, changed)))


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=200), st.integers(2, 20))
def test_bins_keep_the_order_and_hold_their_values(values, bins):
    x = np.array(values, float)
    ranks = encode(numbers(x, x), bins).ranks
    assert len(ranks.low) <= bins
    assert np.all((ranks.low[ranks.codes[0]] <= x) & (x <= ranks.high[ranks.codes[0]]))
    assert np.all(ranks.high[:-1] < ranks.low[1:])
