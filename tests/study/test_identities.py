"""Responses that are worked out from other columns in ways that no straight sum shows."""

import numpy as np
import pandas as pd
import pytest


def table(rows=150):
    random = np.random.default_rng(4)
    a, b = random.integers(20, 400, (2, rows))
    return pd.DataFrame({"a": a, "b": b, "honest": random.normal(size=rows)})


def leaks(study):
    return {column.name for column in study.data.columns if column.reason == "leak"}


@pytest.mark.parametrize("made", [lambda f: np.log(f.a / f.b), lambda f: 100 * f.a / (f.a + f.b)])
def test_a_share_or_a_log_ratio_loses_its_two_columns(study_of, made):
    frame = table()
    assert leaks(study_of(frame.assign(y=made(frame).round(4)), "y")) == {"a", "b"}


def test_a_formula_takes_the_logarithm_of_its_column_with_it(study_of):
    frame = table().assign(c=lambda f: np.log(f.a))
    assert leaks(study_of(frame.assign(y=frame.a - frame.b), "y")) == {"a", "b", "c"}


def test_the_sign_of_the_response_is_a_leak_in_a_small_table_too(study_of):
    frame = table(60).assign(y=np.random.default_rng(1).normal(size=60).round(3))
    assert leaks(study_of(frame.assign(flag=1 * (frame.y > 0)), "y")) == {"flag"}


@pytest.mark.parametrize("made", [lambda f: 1000 * f.a / f.b, lambda f: 100 * (f.a - f.b) / f.b])
def test_a_rate_or_a_percentage_change_keeps_its_base(study_of, made):
    frame = table().assign(c=lambda f: f.b / np.exp(f.honest))
    assert leaks(study_of(frame.assign(y=made(frame).round(4)), "y")) == {"a"}


def test_a_change_goes_and_the_earlier_reading_stays(study_of):
    frame = table().rename(columns={"a": "sales_1", "b": "gain"})
    assert leaks(study_of(frame.assign(sales=frame.sales_1 + frame.gain), "sales")) == {"gain"}


def test_numbered_items_are_no_lags_of_their_sum(study_of):
    items = pd.DataFrame(np.random.default_rng(0).integers(0, 5, (200, 11))).add_prefix("score_")
    assert leaks(study_of(items.assign(score=items.sum(axis=1), honest=table(200).honest), "score")) == set(items)


def test_a_total_goes_alone_and_its_other_parts_are_sisters(study_of):
    frame = table(400).assign(y=lambda f: f.a + 80 * f.honest + np.random.default_rng(0).normal(400, 50, 400))
    study = study_of(frame.assign(whole=frame.y + frame.a + frame.b), "y")
    assert leaks(study) == {"whole"} and set(study.roles.sisters) == {"a", "b"}


def test_two_columns_that_bring_a_term_back_go_too(study_of):
    frame = table().assign(rest=lambda f: f.b - f.a, y=lambda f: (f.a / f.b).round(5))
    assert len({"a", "b", "rest"} - leaks(study_of(frame, "y"))) <= 1


def test_the_price_of_what_was_chosen_is_a_leak(study_of):
    random = np.random.default_rng(0)
    prices, chosen = random.uniform(5, 50, (200, 3)).round(2), random.integers(0, 3, 200)
    frame = pd.DataFrame(prices, columns=["bus", "car", "rail"])
    frame = frame.assign(paid=prices[np.arange(200), chosen], mode=frame.columns[chosen])
    assert leaks(study_of(frame, "mode")) == {"paid"}
