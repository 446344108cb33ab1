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
