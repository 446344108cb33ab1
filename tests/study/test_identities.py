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
