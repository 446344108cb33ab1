"""What the findings' tests must see, and must not, on simulated tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

from reporter.analyses.associations.evidence import allow_for_multiplicity
from tests.analyses.associations.test_answers import normals


def test_an_amount_is_tested_by_van_der_waerdens_test_and_sized_by_its_means(found_in):
    frame = normals(80, "y").assign(region=["north", "south"] * 40)
    frame["y"] = np.exp(2 * frame["y"] + 1.5 * (frame["region"] == "south"))
    found = found_in(frame, task="amount")[0]["region"]
    scores = stats.norm.ppf((stats.rankdata(frame["y"]) - 0.5) / 80)
    assert found.clear and found.p_alone == pytest.approx(stats.ttest_ind(scores[::2], scores[1::2]).pvalue)
    assert found.ratio.estimate == pytest.approx(frame["y"][1::2].mean() / frame["y"][::2].mean(), rel=1e-3)


def test_a_pattern_between_two_skewed_columns_is_found_in_few_rows(found_in):
    frame = normals(40, ["load", "other", "y"])
    frame = frame.assign(load=np.exp(2 * frame["load"]), y=np.exp(1.5 * frame["y"] - frame["load"]))
    associations, found = found_in(frame, task="amount")
    assert found.overall.named == ("load",) and associations["load"].direction == "down"


def test_a_slope_that_a_few_far_rows_make_is_no_finding(found_in):
    frame = normals(1000, "xzy")
    frame.loc[:2, ["x", "y"]] = np.outer([8, -7, 7.5], [1, -1.2])
    assert stats.linregress(frame["x"], frame["y"]).pvalue < 1e-4
    assert not found_in(frame)[1].overall.named


def test_a_skew_that_a_column_accounts_for_leaves_the_tests_on_means(found_in):
    frame = normals(300, ["size", "x", "y"])
    frame["size"] = np.exp(frame["size"])
    frame["y"] += 20 * frame["size"] + 0.3 * frame["x"]
    assert found_in(frame, task="regression")[0]["x"].p_value < 1e-4


def test_a_curved_confounder_keeps_its_bend_among_many_straight_columns(found_in):
    frame = normals(120, [*"abcdefghij", "x", "echo", "y"])
    frame["echo"] += 2 * frame["x"] ** 2
    frame["y"] += 4 * frame["x"] ** 2
    associations, found = found_in(frame, task="regression")
    assert found.overall.lead == "x" and associations["x"].holds in ("all", "most")
    assert associations["echo"].explained_by == "x"


def test_a_hump_is_found_with_few_events(found_in):
    frame = pd.DataFrame({"age": np.arange(90.0)}).sample(frac=1, random_state=0)
    frame["y"] = np.where((abs(frame["age"] - 45) < 17) & (frame["age"] % 2 == 0), "present", "absent")
    assert found_in(frame)[0]["age"].clear


def test_the_columns_that_separate_the_classes_are_the_findings(found_in):
    frame = normals(400, ["p", "q", "r", "first", "second"])
    classes = np.random.default_rng(1).integers(0, 3, 400)
    frame["first"] += 9 * (classes == 0)
    frame["second"] += 9 * (classes == 1)
    frame[["p", "q", "r"]] += 1.5 * (classes == 0)[:, None]
    found = found_in(frame.assign(y=np.array(["oak", "elm", "ash"])[classes]))[1]
    assert set(found.overall.named) == {"first", "second"}


def test_a_few_named_sites_are_compared_though_no_model_may_use_them(found_in):
    at = np.arange(60) // 12
    frame = normals(60, "xy").assign(
        site=np.array(["Ashford", "Brook", "Cowes", "Dover", "Eton"])[at],
        region=np.array(["north", "west", "west", "east", "east"])[at],
    )
    frame["y"] += 3 * (at % 2)
    associations, found = found_in(frame)
    assert found.overall.named == ("site",) and len(associations["site"].profile) == 5


def test_rows_listed_by_block_or_along_a_curve_are_no_series(found_in):
    frame = normals(120, "xy").assign(run=np.repeat([3, 8, 14, 15, 21, 30, 33, 41], 15) + 0.5)
    assert not found_in(frame.assign(y=frame["y"] + np.repeat([4, -4] * 4, 15)))[1].overall.is_serial
    doses = frame[["x"]].assign(y=np.tanh(4 * frame["x"]) + frame["y"] / 50).sort_values("x")
    assert not found_in(doses)[1].overall.is_serial


def test_frequencies_make_a_series_no_surer(found_in):
    frame = normals(96, "xzy").apply(lambda shocks: lfilter([1], [1, -0.9], shocks))
    frame["date"] = pd.date_range("2010-01-01", periods=96, freq="MS")
    once = found_in(frame)[0]
    weighted = found_in(frame.assign(people=[3, 4] * 48), weights="people", weight_kind="frequency")[0]
    for name in "xz":
        wide, plain = (np.subtract(own[name].difference.upper, own[name].difference.lower) for own in (weighted, once))
        assert wide == pytest.approx(plain, rel=0.25)


@pytest.mark.parametrize(("alone", "adjusted", "clear"), [(0.03, 0.03, True), (0.3, 0.03, False), (0.3, 0.01, True)])
def test_a_questions_two_tests_share_its_level(alone, adjusted, clear):
    tests = allow_for_multiplicity({"arm": alone, "age": 0.01}, {"arm": adjusted, "age": 0.01}, [], ["arm"], 0)
    assert tests["arm"].clear_adjusted == tests["age"].clear_alone == clear


def test_two_groups_are_clear_like_for_like_only_if_their_interval_is(found_in):
    random, clear = np.random.default_rng(0), []
    for _ in range(25):
        frame = pd.DataFrame(random.normal(size=(40, 3)), columns=list("abc")).assign(arm=["control", "new"] * 20)
        frame["y"] = np.where(random.random(40) < np.tile([0.33, 0.67], 20), "yes", "no")
        clear += [found] if (found := found_in(frame)[0]["arm"]).clear else []
    assert clear and all(found.difference.lower * found.difference.upper > 0 for found in clear)


def test_the_stores_that_got_a_new_price_are_not_taken_for_its_result(found_in):
    store, week = np.indices((12, 30)).reshape(2, -1)
    frame = normals(360, "y").assign(store=[f"S{k}" for k in store], new_price=1 * ((store > 5) & (week > 14)))
    frame["y"] += 3 * store - 2 * frame["new_price"]
    associations, found = found_in(frame, focus="new_price", group="store")
    assert associations["new_price"].difference.lower < -2 < associations["new_price"].difference.upper < 0
    assert not associations["new_price"].mediators and found.overall.focus.without_mediators is None


def test_columns_that_were_screened_out_count_among_the_like_for_like_tests():
    names = [f"v{k}" for k in range(40)]
    alone, adjusted = dict.fromkeys(names, 0.5) | {"v0": 0.03}, dict.fromkeys(names, float("nan"))
    for p_value, passes in ((0.01, False), (0.0005, True)):
        tests = allow_for_multiplicity(alone, adjusted | {"v0": p_value}, names, [], 0)
        assert tests["v0"].clear_adjusted is passes
