import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reporter.stats.clustered import log_ratio, mean, share_interval

ROWS = np.arange(50)
VALUES = np.random.default_rng(0).normal(size=50)


def test_independent_rows_give_the_t_interval():
    found = mean(VALUES, ROWS, ROWS).interval()
    assert (found.lower, found.upper) == pytest.approx(stats.ttest_1samp(VALUES, 0).confidence_interval())


@given(st.integers(2, 6))
def test_repeats_and_copies_within_a_unit_add_no_certainty(copies):
    once = mean(VALUES, ROWS, ROWS).interval().model_dump()
    values, copied = np.tile(VALUES, copies), np.tile(ROWS, copies)
    assert mean(values, copied, ROWS).interval().model_dump() == pytest.approx(once)
    assert mean(values, np.arange(len(values)), copied).interval().model_dump() == pytest.approx(once)


def test_the_interval_of_a_loss_ratio_covers_the_true_ratio():
    random, rows = np.random.default_rng(1), np.arange(400)
    covered = 0
    for _ in range(300):
        noise = random.normal(size=400)
        found = log_ratio((noise + random.normal(size=400)) ** 2, noise**2, rows, rows).exponential()
        covered += found.lower < 2 < found.upper
    assert 0.91 < covered / 300 < 0.98


def test_no_mistakes_still_leave_doubt():
    found = share_interval(np.zeros(50, dtype=bool), ROWS, ROWS)
    assert found.estimate == 0
    assert found.upper == pytest.approx(stats.binomtest(0, 50).proportion_ci(method="wilson").high, abs=0.005)
