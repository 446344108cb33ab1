import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    rng = np.random.default_rng(2)
    price, staff = rng.lognormal(5, 0.3, 400), rng.lognormal(2, 0.5, 400)
    sales = staff**0.7 * rng.lognormal(3, 0.6, 400)
    return pd.DataFrame({"price": price, "staff": staff, "y": sales, "noise": rng.lognormal(0, 0.07, 400)})


def leaks(study_of, frame, **columns):
    study = study_of(frame.assign(**columns).drop(columns="noise"))
    return [(f.code, f.values["kind"], *f.columns) for f in study.findings]


def test_the_response_times_another_goes_alone(study_of, frame):
    turnover = (1.15 * frame.y * frame.price * frame.noise).mask(frame.index % 7 == 0)
    assert leaks(study_of, frame, turnover=turnover) == [("leak", "times", "turnover")]


def test_of_two_factors_the_one_named_as_a_rate_goes_and_otherwise_both(study_of, frame):
    each = frame.y / frame.staff * frame.noise
    assert leaks(study_of, frame, per_head=each) == [("leak", "over", "per_head")]
    assert leaks(study_of, frame, pace=each) == [("leak", "near_product", "staff", "pace")]


def test_an_odd_constant_is_only_suspect(study_of, frame):
    assert leaks(study_of, frame, load=4.2 * frame.y * frame.price * frame.noise) == [("suspect", "times", "load")]


def test_other_powers_wide_noise_and_earlier_values_are_honest(study_of, frame):
    assert not leaks(study_of, frame, y=frame.price**1.5 * frame.staff**0.5 * frame.noise)
    assert not leaks(study_of, frame, y=frame.price * frame.staff * frame.noise**6)
    assert not leaks(study_of, frame, last_turnover=frame.y * frame.price * frame.noise)
