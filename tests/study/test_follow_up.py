from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reporter.study.follow_up import as_duration, event_free, milestone
from reporter.study.sample import Sample


@pytest.mark.parametrize("layout", ["codes", "words", "flag"])
def test_those_who_die_first_never_have_the_event(study_of, layout):
    random = np.random.default_rng(2)
    ends = np.array([random.uniform(0, 400, 3000), random.exponential(100, 3000), random.exponential(25, 3000)])
    state = ends.argmin(axis=0)
    marks = {
        "codes": {"status": state},
        "words": {"status": np.array(["censored", "1", "died"])[state]},
        "flag": {"status": 1 * (state == 1), "death": 1 * (state == 2)},
    }[layout]
    study = study_of(pd.DataFrame({"y": ends.min(axis=0), "x": random.normal(size=3000), **marks}), event="status=1")
    assert study.response.censoring.competing_share == pytest.approx(np.mean(state == 2))
    # The event is a fifth of all endings, where Kaplan and Meier's curve would lose 63% by then.
    assert 1 - event_free(study.sample).at(100) == pytest.approx(0.2, abs=0.02)


def durations(time, censored, entry=None):
    rows = np.arange(len(time))
    return as_duration(Sample(time[:, None], time, (), rows, recorded=time, censored=censored, entry=entry), 0 * rows)


@pytest.mark.parametrize(
    ("time", "expected"),
    [(np.arange(1.0, 200), 100), (np.linspace(65, 95, 200), 80), (np.minimum(np.arange(1.0, 200), 52), 52)],
)
def test_shares_are_compared_at_a_round_time_that_half_the_rows_reach(time, expected):
    assert milestone(durations(time, time == time.max())) == expected


def test_late_entry_does_not_reward_a_model_for_predicting_who_entered_late():
    random = np.random.default_rng(5)
    entry = random.uniform(0, 20, 4000)
    ends, leaves = entry + random.exponential(10, 4000), entry + random.uniform(0, 30, 4000)
    sample = durations(np.minimum(ends, leaves), leaves < ends, entry)
    constant = np.full(4000, sample.prior())
    assert sample.error(constant) < sample.error(constant + (entry - 10) / 2)
    ignored = replace(sample, entry=None)
    assert ignored.error(constant) > ignored.error(constant + (entry - 10) / 2)
