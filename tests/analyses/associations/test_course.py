"""The course over time, and comparisons within units."""

import numpy as np
import pandas as pd
import pytest

from tests.analyses.associations.test_answers import covers


def monthly(values):
    return pd.DataFrame({"date": pd.date_range("2005-01-01", periods=len(values), freq="MS"), "y": values})


def test_growth_is_a_share_a_year_and_the_season_is_told_against_it(found_in):
    months, random = np.arange(144), np.random.default_rng(0)
    logs = np.log(1.12) * months / 12 + 0.2 * (months % 12 == 11) + random.normal(0, 0.03, 144)
    associations, found = found_in(monthly(100 * np.exp(logs)), time="date")
    assert (found.course.trend, found.course.exponential, found.overall.lead) == ("up", True, "date")
    assert associations["date"].growth.estimate == pytest.approx(0.12, abs=0.005)
    usual, december = associations[found.course.season].within.groups
    assert december.level == "December" and december.observed / usual.observed == pytest.approx(1.24, abs=0.05)


def test_a_rise_and_fall_is_a_turn(found_in):
    path = np.r_[np.arange(120), np.arange(120, 0, -1)] + np.random.default_rng(0).normal(0, 3, 240)
    course = found_in(monthly(path + 50), time="date")[1].course
    assert course.turn == "peak" and abs(course.turn_at - len(course.stretches) / 2) <= 1


def test_random_walks_seldom_have_a_trend_turn_or_season(found_in):
    walks = (monthly(100 + np.random.default_rng(seed).normal(size=96).cumsum()) for seed in range(40))
    found = [found_in(walk, time="date")[1] for walk in walks]
    assert sum(bool(own.overall.named or own.course.turn) for own in found) <= 5


def test_no_stretch_describes_fewer_rows_than_the_minimum(found_in):
    frame = pd.DataFrame({"year": np.arange(1990, 2021), "y": np.random.default_rng(0).normal(size=31)})
    stretches = found_in(frame, time="year", min_count=4)[1].course.stretches
    assert min(stretch.rows for stretch in stretches) == 4 and sum(stretch.rows for stretch in stretches) == 31


def test_a_price_is_compared_within_each_product(found_in):
    random, products = np.random.default_rng(0), np.repeat(np.arange(12), 60)
    moves = random.normal(0, 0.1, len(products))
    frame = pd.DataFrame({"product": [f"P{k}" for k in products], "price": 2 * np.exp(products / 4 + moves)})
    frame["y"] = 100 * np.exp(products / 4 - 1.5 * moves + random.normal(0, 0.1, len(products)))
    price = found_in(frame, group="product")[0]["price"]
    assert price.unadjusted.lower > 0 and (price.clear, price.direction) == (True, "down")
    assert price.within.unit == "product" and [group.side for group in price.within.groups] == ["below", "above"]
    assert covers(price.elasticity, -1.5)


def test_an_interaction_term_does_not_speak_for_its_factors(found_in):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.integers(0, 2, 400), "b": random.integers(8, 21, 400)})
    frame = frame.assign(ab=frame["a"] * frame["b"], centred=frame["a"] * (frame["b"] - 14))
    found = found_in(frame.assign(y=frame["ab"] + frame["b"] + random.normal(0, 4, 400)))[0]
    assert found["ab"].holds == found["centred"].holds == "derived" and found["a"].clear and found["b"].clear
