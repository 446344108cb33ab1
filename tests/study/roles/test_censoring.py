import numpy as np
import pandas as pd
import pytest

from reporter.settings import Settings
from reporter.study.prepare import screen
from reporter.tables.read import read_table

ROWS = 300


def read(frame, response, **options):
    settings = Settings(response=response, **options)
    return screen(read_table(settings, frame), settings)


def event_of(screened):
    censoring = screened.response.censoring
    return censoring and (censoring.column, censoring.event)


def cohort():
    rng = np.random.default_rng(0)
    born, lifespan = rng.integers(1900, 1970, ROWS), rng.normal(72, 10, ROWS).round()
    gone = born + lifespan < 2010
    return pd.DataFrame({"v1": born, "v2": np.minimum(lifespan, 2010 - born), "v3": rng.integers(0, 2, ROWS)}), gone


@pytest.mark.parametrize("ended", [0, 1])
def test_a_closing_date_shows_the_flag_in_either_coding(ended):
    frame, gone = cohort()
    assert event_of(read(frame.assign(v4=np.where(gone, ended, 1 - ended)), "v2")) == ("v4", str(ended))


def test_flags_that_add_up_to_the_event_are_endings_but_a_fatal_trait_is_none():
    frame, gone = cohort()
    sudden = gone & (np.arange(ROWS) % 4 == 0)
    frame = frame.assign(v4=1 * gone, v5=1 * sudden)
    assert "v5" not in read(frame, "v2").excluded
    assert {"v5", "v6"} <= read(frame.assign(v6=1 * (gone & ~sudden)), "v2").excluded.keys()


def states():
    rng = np.random.default_rng(0)
    first, second, last, end = rng.exponential(500, (4, ROWS)).round() + 1
    longest = np.minimum(last, end)
    pairs = [(np.minimum(own, longest), 1 * (own < longest)) for own in (first, second)] + [(longest, 1 * (last < end))]
    values = [*(part for pair in pairs for part in pair), rng.integers(0, 2, ROWS)]
    return pd.DataFrame({f"v{k}": own for k, own in enumerate(values)})


@pytest.mark.parametrize(("time", "flag"), [("v0", "v1"), ("v4", "v5")])
def test_times_that_end_together_each_have_their_flag(time, flag):
    screened = read(states(), time)
    assert event_of(screened) == (flag, "1") and [v.name for v in screened.sample.variables] == ["v6"]


def test_one_amount_with_and_without_an_extra_is_no_time():
    assert event_of(read(states()[["v0", "v1", "v4", "v6"]], "v0")) is None


@pytest.mark.parametrize(("time", "flag"), [("pg", "pg_s"), ("dayspay", "paystatus"), ("edrec", "rec")])
def test_a_flag_named_for_its_time_needs_the_longest_times_to_lack_it(time, flag):
    rng = np.random.default_rng(0)
    until, end = rng.exponential(300, ROWS).round() + 1, rng.uniform(200, 600, ROWS).round()
    frame = pd.DataFrame({time: np.minimum(until, end), "x": rng.normal(size=ROWS), flag: 1 * (until < end)})
    assert event_of(read(frame, time)) == (flag, "1")
    assert event_of(read(frame.assign(**{flag: rng.permutation(frame[flag])}), time)) is None


def test_a_blank_onset_lasts_between_its_dates_and_only_first_events_count():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 90, ROWS), "D")
    days, followed = rng.exponential(200, ROWS).round() + 1, rng.integers(150, 190, ROWS)
    frame = pd.DataFrame({"id": np.arange(ROWS), "from": start, "seen": start + pd.to_timedelta(followed, "D")})
    frame = frame.assign(onset=np.where(days < followed, days, np.nan), x=rng.normal(size=ROWS))
    again = frame[frame.onset < 100].assign(onset=lambda own: own.onset + 40)
    screened = read(pd.concat([again, frame]), "onset")
    assert screened.data.rows_left_out == {"later_event": len(again)}
    assert screened.response.censoring.rows == frame.onset.isna().sum()
    assert screened.sample.recorded.sum() == np.minimum(days, followed).sum()
    frame = frame.rename(columns={"onset": "icu_days"})
    assert event_of(read(frame, "icu_days")) is None
    assert event_of(read(frame, "icu_days", roles={"from": "start", "seen": "end"}))


def test_a_flag_for_either_of_two_events_is_the_composite_endpoint():
    frame = states()
    screened = read(frame.assign(v7=frame["v1"] | frame["v5"]), "v0")
    assert event_of(screened) == ("v7", "1") and [v.name for v in screened.sample.variables] == ["v6"]


def test_a_flag_belongs_to_the_time_with_its_number_even_if_all_had_the_event():
    frame = states()
    frame = pd.DataFrame({"time": frame["v4"], "death": 1, "time2": frame["v0"], "death2": frame["v1"]})
    assert event_of(read(frame, "time")) == ("death", "1")


def test_start_stop_rows_count_the_event_by_subject():
    rng = np.random.default_rng(0)
    steps, died = rng.integers(1, 200, (100, 2)), np.arange(100) < 70
    frame = pd.DataFrame({"id": np.repeat(np.arange(100), 2), "stop": steps.cumsum(axis=1).ravel()})
    frame = frame.assign(start=frame["stop"] - steps.ravel(), event=np.outer(died, [0, 1]).ravel())
    censoring = read(frame.assign(x=rng.normal(size=200)), "stop").response.censoring
    assert (censoring.subjects, censoring.subject_share) == (100, 0.7)


def test_the_first_dummy_of_a_category_is_not_asked_about_as_an_event():
    rng = np.random.default_rng(0)
    region = rng.integers(0, 4, ROWS)
    frame = pd.DataFrame({"v0": rng.exponential(np.where(region, 500, 50)) + 1})
    frame = frame.assign(**{f"v{k + 1}": 1 * (region == k) for k in range(4)})
    assert read(frame[["v0", "v1"]], "v0").roles.of("v1").doubtful
    assert not any("v1=event" in flag for question in read(frame, "v0").roles.questions for flag in question.flags)


@pytest.mark.parametrize("ended", [0, 1])
@pytest.mark.parametrize("stopped", [(0, 0, 3), (2, 2, 0)])
def test_a_few_rows_that_share_the_last_time_of_their_group_are_censored(ended, stopped):
    times = np.sort(np.random.default_rng(0).exponential([[1], [10], [100]], (3, 12)))
    going = np.arange(12) >= 12 - np.array(stopped)[:, None]
    times = np.where(going, times.max(axis=1, keepdims=True), times).ravel()
    frame = pd.DataFrame({"volt": np.repeat([15, 10, 5], 12), "time": times})
    assert event_of(read(frame.assign(cens=np.where(going.ravel(), 1 - ended, ended)), "time")) == ("cens", str(ended))


def test_endings_that_are_only_numbered_are_one_event_unless_one_is_named():
    rng = np.random.default_rng(0)
    status = rng.integers(0, 4, ROWS)
    frame = pd.DataFrame({"time": rng.exponential(9, ROWS), "status": status, "x": rng.normal(size=ROWS)})
    screened = read(frame, "time")
    assert event_of(screened) == ("status", "1+") and (screened.sample.censored == (status == 0)).all()
    assert screened.sample.competing is None and "--event status=2" in screened.roles.questions[0].flags
    assert (read(frame, "time", event="status=2+").sample.censored == (status < 2)).all()
    assert (read(frame, "time", event="status=2").sample.competing == np.isin(status, (1, 3))).all()
