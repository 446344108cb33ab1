"""What page 1 says of tables with time in them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases


def yearly(values, **columns):
    return pd.DataFrame({"year": 1980 + np.arange(len(values)), "y": values, **columns})


def noise(size, scale=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, scale, size)


def words(result, name=None):
    """The title, and the sentences of a point: by default the course."""
    text, name = Phrases(Names(result)).text, name or result.course.name
    point = next(own for own in result.page.points if own.name == name)
    return text(result.page.title), " ".join(map(text, (*point.facts, *point.qualifiers)))


def test_a_step_is_dated_exactly_though_no_figure_is_one_rows_own(planned):
    frame = yearly(np.where(np.arange(40) < 11, 40, 12) + noise(40, 0.5))
    result = planned(frame, time="year")
    title, told = words(result)
    assert title == "y fell from an average of 40 in 1980–1990 to 12 in 1991–2019" and "3-year averages" in told
    for own in (*result.course.stretches, *result.course.landmarks):
        rows = frame[frame["year"].between(own.start, own.end)]
        assert len(rows) == own.rows >= 3 and own.observed == pytest.approx(rows["y"].mean())
        assert own.end <= 1990 or own.start >= 1991


def test_a_surge_and_fall_is_told_with_its_peak(planned):
    path = np.interp(np.arange(60), [0, 20, 23, 59], [5, 5, 80, 5])
    title, told = words(planned(yearly(path + noise(60)), time="year"))
    assert title == "y peaked in 2003–2005, and then fell" and "no clear trend" not in told


def test_a_noisy_slope_gets_its_rate_and_is_drawn(planned):
    frame = yearly(40 + 0.1 * np.arange(40) + noise(40, 2))
    result = planned(frame, time="year")
    slope = np.polyfit(frame["year"], frame["y"], 1)[0]
    assert result.page.title.code == "title.pace.up" and result.page.points[0].chart.lines[1].dashed
    assert result.course.slope.estimate == pytest.approx(10 * slope, rel=0.1) and result.course.step == 10


def test_a_sample_that_merely_carries_a_year_is_not_told_as_a_series(planned):
    years = np.random.default_rng(0).integers(1975, 2012, 40)
    page = planned(pd.DataFrame({"year": years, "y": 2.26 + noise(40, 0.02)})).page
    assert page.title.code == "title.no_difference" and page.points[0].chart.bars


@pytest.mark.parametrize("count", [3, 12])
def test_units_that_join_later_do_not_hide_the_course_within_units(planned, count):
    units, years = np.repeat(np.arange(count), 40), np.tile(np.arange(40), count)
    late = units >= count * 2 // 3
    frame = pd.DataFrame({"site": [f"S{k}" for k in units], "year": 1980 + years})
    frame["y"] = 50 + 60 * late - 0.4 * years + noise(len(frame))
    result = planned(frame[~late | (years >= 15)], time="year")
    first, last = result.course.landmarks
    assert result.course.allowed_for == ("site",) and last.observed - first.observed == pytest.approx(-15, abs=1.5)
    assert ("changing mix" if count > 3 else "for site S0") in words(result)[1]
    assert Phrases(Names(result)).text(result.page.title).count("fell")


def test_two_years_of_months_have_a_course_and_no_season(planned):
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=24, freq="MS"), "y": np.arange(24) + noise(24)})
    course = planned(frame, time="date").course
    assert course.leans == "up" and course.season is None


def test_series_that_are_tied_in_the_long_run_are_told_by_their_levels(planned):
    walk = 100 + noise(204).cumsum()
    frame = yearly(walk[:-4] + noise(200, 0.3, 1), dose=10 * (walk[1:-3] + noise(200, 0.3, 2))).assign(
        year=range(1800, 2000)
    )
    found = next(own for own in planned(frame, time="year").associations if own.name == "dose")
    assert found.clear and not found.within and found.slope.observed.estimate / found.slope.step > 0.09


def test_a_link_between_wandering_series_is_told_by_their_steps(planned):
    moves = noise(150, 1, 1)
    rises = -0.7 * moves + noise(150, 0.7, 2)
    frame = yearly(500 + (rises + 1).cumsum(), price=5000 + 10 * (moves + 0.3).cumsum())
    result = planned(frame, time="year")
    found, rose = next(own for own in result.associations if own.name == "price"), np.diff(frame["price"]) > 0
    expected = [np.diff(frame["y"])[side].mean() for side in (~rose, rose)]
    assert found.steps.changes == pytest.approx(expected) and "in years when price rose" in words(result, "price")[1]


def test_a_sure_but_unnoticeable_season_is_no_finding(planned):
    days = pd.date_range("2000-01-03", periods=6000)
    frame = pd.DataFrame({"date": days, "y": 1000 + (noise(6000) + 0.3).cumsum() + 0.2 * (days.day_of_week == 4)})
    result = planned(frame, time="date")
    weekday = next(own for own in result.associations if own.name == result.course.season)
    assert weekday.p_alone < 0.001 and result.explanatory.named == ("date",)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(16, 90), st.sampled_from(["YS", "MS", "W", "D"]), st.sampled_from([3, 5]))
def test_each_move_agrees_with_its_figures_and_with_the_table(planned, seed, length, frequency, fewest):
    random = np.random.default_rng(seed)
    y = (50 + random.normal(size=length).cumsum() + random.normal(size=length)) * 10.0 ** random.integers(-2, 4)
    dates = pd.date_range("1950-01-01", periods=length, freq=frequency)
    result = planned(pd.DataFrame({"date": dates, "y": y}), time="date", min_count=fewest)
    days, text = (dates - pd.Timestamp(0)).days, Phrases(Names(result)).text
    for own in (*result.course.stretches, *result.course.landmarks):
        rows = y[(own.start <= days) & (days <= own.end)]
        assert len(rows) >= fewest and own.observed == pytest.approx(rows.mean())
    for told in (result.page.title, *(fact for point in result.page.points for fact in point.facts)):
        parts = told.code.split(".")
        assert text(told)
        if {"start", "end"} <= told.slots.keys() and parts[1] != "range":
            rises = "up" in parts or parts[1:] == ["peak"] or parts[2:] == ["trough"]
            assert (told.slots["end"].value > told.slots["start"].value) == rises


@pytest.mark.parametrize("positions", [5, 7])
def test_a_step_of_one_kth_is_a_season_and_the_course_goes_by_whole_cycles(planned, positions):
    steps = np.arange(3, 200)
    y = 100 + steps / 20 + 30 * (steps % positions == 2) - 20 * (steps % positions == 0) + noise(len(steps), 2)
    result = planned(pd.DataFrame({"time": 1 + steps / positions, "y": y}))
    title, told = words(result, result.course.season)
    assert title == f"y follows a cycle of {positions} periods, and rose over time" and result.course.cycle is None
    assert re.search("highest at position 3 of the cycle, at 13., and lowest at position 1, at 8", told)
    assert all(own.rows % positions == 0 for own in result.course.stretches) and "cycles" in words(result)[1]


@pytest.mark.parametrize("dated", [False, True])
def test_a_yearly_swing_of_daily_rows_is_told_by_months(planned, dated):
    days = np.arange(7 * 365)
    time = pd.date_range("1981-01-01", periods=len(days)) if dated else 1981 + days / 365
    y = 20 + 6 * np.cos(2 * np.pi * (days - 15) / 365) + noise(len(days))
    result = planned(pd.DataFrame({"time": time, "y": y}))
    assert Phrases(Names(result)).text(result.page.title) == "y is highest in January and lowest in July"
    assert result.course.cycle is None and result.course.unit == "year"
    assert re.search(r"\b26\b.*\b14\b", words(result, "time (month)")[1])


def test_a_flat_stretch_and_then_a_rise_is_told_at_uneven_times(planned):
    years = np.r_[1885, 1900, 1917, 1919, 1932, 1945, 1960 + np.cumsum([0, *[1, 4, 2, 5] * 4])]
    y = 3 + 0.8 * np.maximum(years - 1960, 0) + noise(len(years), 0.3)
    title, _ = words(planned(pd.DataFrame({"year": years, "y": y}), time="year"))
    assert re.fullmatch(r"y had no steady trend until 196[01], then rose by about (7\.9|8\.\d) a decade", title)


def test_a_noisy_fall_and_then_a_quiet_plateau_is_told(planned):
    steps = np.arange(120)
    y = np.interp(steps, [0, 85], [160, 130]) + noise(120) * np.interp(steps, [0, 85], [9, 1])
    title, _ = words(planned(pd.DataFrame({"year": 1897 + steps, "y": y})))
    assert re.fullmatch(r"y fell .*until 19[78]\d, then levelled off", title)


def test_a_bare_time_counts_periods_and_a_title_says_that_its_figures_are_averages(planned):
    title, told = words(
        planned(pd.DataFrame({"t": np.arange(1, 101), "y": 50 + np.arange(100) + noise(100)}), time="t")
    )
    assert re.fullmatch(r"y rose from an average of 5\d in the first 3 periods to 14\d in the last 3 periods", title)
    assert "about 10 every 10 periods" in told


def test_a_series_without_a_time_has_its_course_after_a_close_link(planned):
    x = 100 + noise(150).cumsum()
    result = planned(pd.DataFrame({"x": x, "y": x + noise(150, 0.4, 1).cumsum()}))
    assert words(result, "x")[0] == "y rises with x"
    assert result.course.name == "period" and not result.explanatory.pair
    assert result.page.cautions[0].text[0].code == "caution.serial.order"


def test_a_group_that_levels_off_is_said_to(planned):
    fall = np.interp(np.arange(45), [0, 15, 44], [80, 40, 40])
    shops = [yearly((fall if k < 4 else 50) + noise(45, 1, k), shop=f"S{k}", side="ab"[k < 4]) for k in range(8)]
    title, told = words(planned(pd.concat(shops, ignore_index=True), time="year"))
    assert re.search(r"until 199[456], then levelled off", title) and "It had levelled off" in told


def test_a_group_that_enters_late_makes_no_fall(planned):
    early, late = yearly(50 + noise(60), race="open"), yearly(30 + noise(60, seed=1), race="wheels")[35:]
    course = planned(pd.concat([early, late], ignore_index=True)).course
    assert course.allowed_for == ("race",) and not course.moves


def test_units_that_drop_out_are_counted(planned):
    frame = pd.DataFrame({"subject": np.repeat(np.arange(30), 8), "week": np.tile(np.arange(1, 9), 30)})
    frame["y"] = frame["week"] + np.repeat(noise(30), 8) + noise(240, 0.3, 1)
    frame = frame[(frame["subject"] < 18) | (frame["week"] < 7)]
    assert "18 readings, against 30" in words(planned(frame, group="subject"))[1]


def test_the_change_between_two_waves_is_told_though_prices_rose_with_it(planned):
    late = np.tile([0, 1], 40)
    frame = pd.DataFrame({"state": np.repeat([f"S{k}" for k in range(40)], 2), "year": 1985 + 10 * late})
    frame["price"] = 100 + 60 * late + noise(80, 8)
    frame["y"] = 200 - frame["price"] / 2 + np.repeat(noise(40, 5, 1), 2) + noise(80, 2, 2)
    assert "1995" in words(planned(frame), "year")[1]


def test_one_thing_followed_at_uneven_times_has_a_course_and_separate_cases_have_none(planned):
    days = np.random.default_rng(0).uniform(1, 9, 60).cumsum().round()
    frame = pd.DataFrame({"days": days, "y": 80 + 100 * np.exp(-days / 200) + noise(60)})
    assert planned(frame).page.opening == "course"
    assert planned(frame.assign(y=frame["y"] + noise(60, 25, 1))).course is None
