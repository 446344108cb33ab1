"""Which columns are taken for results, in simulated tables where that is known."""

import numpy as np
import pytest

from tests.analyses.associations.test_answers import normals


def two_results(first, second, rows=400):
    """Both follow `income`, and share much else."""
    frame = normals(rows, ["income", "shared", "e", "f"])
    common = 50 + 4 * frame["income"] + 6 * frame["shared"]
    return frame[["income"]].assign(**{first: common + 4 * frame["e"], second: common + 4 * frame["f"]})


@pytest.mark.parametrize(
    ("response", "other"), [("math12", "read12"), ("injuries", "injuries_fatal"), ("wert", "wertf")]
)
def test_a_result_named_like_the_response_is_a_sister(study_of, response, other):
    assert study_of(two_results(response, other), response).roles.sisters == (other,)


@pytest.mark.parametrize(("response", "other"), [("re78", "re75"), ("score", "score_lag1"), ("bp", "bp_baseline")])
def test_an_earlier_reading_is_a_predictor(study_of, response, other):
    assert study_of(two_results(response, other), response).roles.sisters == ()


@pytest.mark.parametrize("options", [{"roles": {"read12": "plain"}}, {"keep": ("read12",)}])
def test_the_user_has_the_last_word(study_of, options):
    assert study_of(two_results("math12", "read12"), "math12", **options).roles.sisters == ()


@pytest.mark.parametrize("order", ["yabc", "aybc", "baycd", "bcay"])
def test_a_driver_on_the_same_scale_is_no_sister_wherever_it_stands(study_of, order):
    frame = normals(500, "abcdy")
    frame["y"] = 0.7 * frame["b"] + 0.5 * frame["a"] + 0.5 * frame["y"]
    assert study_of(frame[list(order)], "y").roles.sisters == ()


def test_a_count_within_the_rest_of_the_trials_is_a_sister(study_of):
    random = np.random.default_rng(0)
    frame = normals(80, ["dose"]).assign(trials=random.integers(20, 200, 80))
    frame["dead"] = random.binomial(frame["trials"], 1 / (1 + np.exp(-frame["dose"])))
    frame["thriving"] = random.binomial(frame["trials"] - frame["dead"], 0.7)
    assert "thriving" in study_of(frame, "dead", roles={"trials": "trials"}).roles.sisters


def test_an_ordered_response_has_sisters_too(study_of):
    frame = two_results("throat_pain", "swallow_pain")
    frame[["throat_pain", "swallow_pain"]] = (frame[["throat_pain", "swallow_pain"]] / 8 - 4).round().clip(0, 4)
    assert study_of(frame, "throat_pain", task="ordinal").roles.sisters == ("swallow_pain",)


def test_of_measures_taken_twice_the_second_block_are_sisters_and_the_first_predictors(study_of):
    frame = normals(500, ["dose", "ALP.B", "ALT.B", "AST.B", "shared", "e", "f", "g"]) + 10
    for name, noise, share in (("ALP", "e", 0.3), ("ALT", "f", 1), ("AST", "g", 1.5)):
        frame[f"{name}.M"] = frame[f"{name}.B"] + share * frame["shared"] + frame[noise] / 2
    frame = frame.drop(columns=["shared", "e", "f", "g"])
    assert set(study_of(frame, "ALT.M").roles.sisters) == {"ALP.M", "AST.M"}


def test_the_only_columns_that_go_with_the_response_are_its_findings(study_of):
    frame = normals(300, ["size", "a", "b", "c"])
    frame = (frame[["a", "b", "c"]] / 5).add(frame["size"] + 10, axis=0).set_axis(["r1", "r2", "r3"], axis=1)
    assert study_of(frame, "r1").roles.sisters == ()


def test_shares_of_one_whole_are_sisters(study_of):
    random = np.random.default_rng(0)
    frame = normals(100, ["poverty"])
    votes = random.gamma(np.array([10, 8, 8, 3]) * np.exp(np.outer(frame["poverty"], [0.3, 0, 0, 0])))
    frame[["smith", "jones", "patel"]] = (100 * votes / votes.sum(axis=1, keepdims=True))[:, :3].round(1)
    assert set(study_of(frame, "smith").roles.sisters) == {"jones", "patel"}


def test_the_level_of_which_the_response_is_the_growth_is_a_sister(study_of):
    frame = normals(120, ["police", "e"])
    level = np.exp((frame["police"] + frame["e"]) / 20)
    frame = frame[["police"]].assign(crime=level, growth=np.log(level).diff())
    assert study_of(frame, "growth").roles.sisters == ("crime",)


def responders():
    frame = normals(400, ["marker", "e", "f"])
    return frame[["marker"]].assign(responded=1 * (frame["marker"] + frame["e"] > 0)), np.exp(frame["f"])


def test_a_later_time_and_its_status_are_sisters(study_of):
    frame, spread = responders()
    frame = frame.assign(
        time=spread * (1 + 3 * frame["responded"]), status=np.random.default_rng(1).integers(0, 2, 400)
    )
    assert set(study_of(frame, "responded").roles.sisters) == {"time", "status"}


def test_what_exists_for_one_class_only_is_a_sister(study_of):
    frame, spread = responders()
    frame.insert(0, "buyer", frame["responded"] * np.minimum(spread, 7).astype(int))
    assert study_of(frame, "responded").roles.sisters == ("buyer",)


def test_a_reading_named_as_after_another_is_a_sister(study_of):
    frame, spread = responders()
    frame = frame.rename(columns={"marker": "prerank"}).assign(postrank=lambda f: f.responded + spread / 2)
    assert study_of(frame, "responded").roles.sisters == ("postrank",)


def counted(rows=80):
    random = np.random.default_rng(0)
    frame = normals(rows, ["dose"])
    for kind in "ab":
        total = random.integers(20, 200, rows)
        frame[f"{kind}_hits"], frame[f"{kind}_total"] = random.binomial(total, 1 / (1 + np.exp(-frame["dose"]))), total
    return frame


def test_another_count_with_its_trials_is_a_sister(study_of):
    assert {"b_hits", "b_total"} <= set(study_of(counted(), "a_hits").roles.sisters)


def test_the_rest_of_the_trials_is_no_predictor(study_of):
    frame = counted().eval("wide = a_total - a_hits")
    assert study_of(frame, "a_hits").roles.having("failures")[0] == "wide"


def test_initials_are_no_negation(study_of):
    counts = np.random.default_rng(0).poisson(3, (3, 200))
    frame = normals(200, ["age"]).assign(calls=counts[0], ocalls=counts[1], nocalls=counts[2])
    assert not study_of(frame, "calls").roles.having("failures")
