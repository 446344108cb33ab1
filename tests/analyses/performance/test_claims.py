"""Quick versions of the simulations in benchmarks/claims.py, and single tables with known answers."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks import claims

QUICK = ("linear", "lasso", "forest")


def normals(rows, names, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.normal(size=rows) for name in names})


def directions(result):
    return {driver.name: driver.direction for driver in result.drivers}


def test_pure_noise_seldom_claims_skill():
    assert sum(claims.claims_skill(seed, QUICK) for seed in range(20)) <= 1


def test_planted_drivers_are_named_and_bystanders_are_not():
    total = sum((claims.driver_counts(seed, rows=700) for seed in range(6)), Counter())
    assert total["right"] >= 0.9 * total["planted"]
    assert total["false"] <= 0.1 * total["named"]


def test_intervals_cover_nine_new_rows_in_ten():
    assert 0.87 <= np.mean([claims.coverage(seed, QUICK) for seed in range(9)]) <= 0.93


def test_noise_gives_the_baseline_no_drivers_and_a_finding(result_of):
    result = result_of(normals(200, "abcy"))
    assert (result.best_model, result.drivers) == ("baseline", ())
    assert "no_signal" in [finding.code for finding in result.findings]


@pytest.mark.parametrize(("rows", "slope"), [(170, 0.45), (20, 2.5)])
def test_a_plainly_significant_slope_is_not_called_nothing(result_of, rows, slope):
    frame = normals(rows, "ae", seed=3)
    frame["y"] = slope * frame["a"] + frame.pop("e")
    result = result_of(frame, models=("linear",), test_size=0)
    assert (result.best_model, directions(result)) == ("linear", {"a": "up"})


def test_the_test_rows_do_not_choose_the_model(result_of):
    frame = normals(500, "abe").assign(held=np.arange(500) >= 350)
    frame["y"] = frame.pop("e") + np.where(frame["held"], 3 * frame["b"], 0)
    assert result_of(frame, test_column="held").best_model == "baseline"


def test_an_effect_has_its_true_size_and_a_step_its_true_place(result_of):
    frame = normals(1500, "abce")
    frame["y"] = 2 * frame["a"] - 3 * (frame["b"] > 0.6) + frame.pop("e") / 2
    slope, step = result_of(frame, models=("boosting",)).explanation.effects
    assert (slope.name, slope.shape, step.name, step.shape) == ("a", "steady", "b", "step")
    assert slope.change / (slope.grid[slope.end] - slope.grid[slope.start]) == pytest.approx(2, rel=0.1)
    assert (step.change, step.turn) == (pytest.approx(-3, rel=0.1), pytest.approx(0.6, abs=0.08))


def test_near_copies_are_reported_together_with_their_whole_effect(result_of):
    frame = normals(300, "abcde")
    frame["twin"] = -frame["a"] + frame.pop("d") / 50
    frame["y"] = frame["a"] + frame.pop("e")
    result = result_of(frame, models=("ridge",))
    (effect,) = result.explanation.effects
    assert directions(result) == {"a": "up"}
    assert not effect.separable
    assert abs(effect.change) / (effect.grid[-1] - effect.grid[0]) == pytest.approx(1, rel=0.25)


@pytest.mark.parametrize("correlation", [0.75, 0.85])
def test_a_bystander_is_no_driver_when_the_real_one_has_gaps(result_of, correlation):
    frame = normals(1500, "xze")
    frame["z"] = correlation * frame["x"] + np.sqrt(1 - correlation**2) * frame["z"]
    frame["y"] = frame["x"] + frame.pop("e")
    frame["x"] = frame["x"].mask(np.arange(1500) % 10 < 3)
    assert directions(result_of(frame)) == {"x": "up"}


def test_the_curves_of_a_rating_follow_its_upper_half(result_of):
    frame = normals(600, "abe")
    frame["y"] = 1 + np.digitize(frame["a"] - frame["b"] + frame.pop("e"), [-0.5, 0.5, 2, 3])
    effects = result_of(frame, models=("linear",), task="ordinal").explanation.effects
    assert {e.name: (e.direction, e.response_class, e.or_above) for e in effects} == {
        "a": ("up", "3", True),
        "b": ("down", "3", True),
    }


def test_columns_that_matter_only_together_get_no_direction(result_of):
    frame = normals(1500, "abce")
    frame["y"] = 2 * np.sign(frame["a"] * frame["b"]) + frame["c"] + frame.pop("e") / 2
    result = result_of(frame, models=("boosting",))
    assert (directions(result), set(result.explanatory.predictive)) == ({"c": "up"}, {"a", "b"})


def test_the_way_back_from_logs_is_unbiased(result_of):
    frame = normals(3000, "ae")
    frame["y"] = np.exp(frame["a"] / 2 + frame.pop("e"))
    result = result_of(frame, models=("linear",), transform="log")
    assert np.average(result.comparison.scatter.x, weights=result.comparison.scatter.rows) == pytest.approx(
        np.exp((0.25 + 1) / 2), rel=0.08
    )
    assert result.models["linear"].metrics.cv["rmse"] == pytest.approx(1, rel=0.05)
    assert result.models["linear"].original_metrics.cv["rmse"] > 1.5


def test_fit_verdicts_and_ties_follow_the_truth(result_of):
    frame = normals(600, "abe")
    frame["y"] = np.abs(frame["a"]) * 3 + frame.pop("e")
    deep = {"tree.cp": 0, "tree.minsplit": 2, "tree.minbucket": 1, "tree.maxdepth": 30}
    result = result_of(frame, models=("linear", "tree", "forest"), set=deep)
    verdicts = {key: model.fit for key, model in result.models.items()}
    assert verdicts == {"baseline": None, "linear": "underfitting", "tree": "overfitting", "forest": "neither"}
    straight = result_of(frame.assign(y=frame["a"] + frame["y"] / 4), models=("linear", "lasso", "ridge"))
    assert straight.comparison.simplest == "linear"


def test_a_small_table_takes_its_headline_from_repeated_cross_validation(result_of):
    frame = normals(120, "ae")
    result = result_of(frame.assign(y=frame["a"] + frame.pop("e")).drop(columns="e", errors="ignore"))
    assert (result.comparison.headline.source, result.validation.repeats) == ("cv", 3)
