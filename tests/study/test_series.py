"""Calendars and the keys of panels."""

import numpy as np
import pandas as pd
import pytest

from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.study.series import find_series
from reporter.tables.read import read_table


def table_of(frame):
    return read_table(Settings(data="table"), frame)


def panel(periods=30, shops=4, products=("tea",)):
    index = pd.MultiIndex.from_product(
        [pd.date_range("2020", periods=periods, freq="MS"), [f"shop {k}" for k in range(shops)], products],
        names=["date", "shop", "product"],
    )
    frame, random = index.to_frame(index=False), np.random.default_rng(0)
    size = frame.shop.str[5:].astype(int)
    return frame.assign(area=50 + 10 * size, y=100 + 30 * size + random.normal(size=len(frame)))


@pytest.mark.parametrize(
    ("frequency", "unit", "season", "phase"),
    [
        ("YS", "year", 1, lambda dates: 0 * dates.year),
        ("QE", "quarter", 4, lambda dates: dates.quarter - 1),
        ("MS", "month", 12, lambda dates: dates.month - 1),
        ("ME", "month", 12, lambda dates: dates.month - 1),
        ("W", "week", 52, None),
        ("D", "day", 7, lambda dates: dates.day_of_week),
        ("B", "workday", 5, lambda dates: dates.day_of_week),
        ("h", "hour", 24, lambda dates: dates.hour),
        ("15min", "step", 96, None),
    ],
)
def test_the_calendar_goes_on_as_pandas_does(frequency, unit, season, phase):
    dates = pd.date_range("2019-05-07 05:00" if frequency == "h" else "2019-05-07", periods=50, freq=frequency)
    kept = np.delete(np.arange(40), [3, 17, 18])
    series = find_series(table_of(pd.DataFrame({"date": dates[kept], "y": kept * 1.5})), "date", "y")
    assert (series.calendar.unit, series.calendar.season, series.keys) == (unit, season, ())
    assert series.period.tolist() == kept.tolist()
    days = (dates - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert series.calendar.times(np.arange(50)) == pytest.approx(days, abs=1e-6)
    assert phase is None or series.calendar.phase(np.arange(50)).tolist() == phase(dates).tolist()


def test_fractions_of_years_are_months():
    frame = pd.DataFrame({"time": np.round(1949 + np.arange(36) / 12, 3), "y": np.arange(36) * 1.5})
    series = find_series(table_of(frame), "time", "y")
    assert (series.calendar.unit, series.period.tolist()) == ("month", list(range(36)))


@pytest.mark.parametrize(("products", "keys"), [(("tea",), ("shop",)), (("tea", "jam"), ("shop", "product"))])
def test_the_keys_are_the_fewest_labels_that_tell_a_period_s_rows_apart(products, keys):
    series = find_series(table_of(panel(products=products).sample(frac=0.9, random_state=1)), "date", "y")
    assert (series.keys, series.count) == (keys, 4 * len(products))


def test_transactions_and_scattered_dates_are_no_series():
    frame = panel()
    assert find_series(table_of(frame.sample(300, replace=True, random_state=0)), "date", "y") is None
    days = np.random.default_rng(0).choice(2000, len(frame), replace=False)
    assert (
        find_series(table_of(frame.assign(date=pd.Timestamp("2020") + pd.to_timedelta(days, "D"))), "date", "y") is None
    )


def test_a_long_panel_is_held_out_in_time():
    study = prepare(table_of(panel(30, 15)), Settings(data="table", response="y"))
    assert (study.plan.record.scheme, study.series.keys) == ("time", ("shop",))


def test_a_first_period_of_one_row_is_not_learned_from_alone():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"year": [2019, *np.repeat([2020, 2021, 2022, 2023], 20)], "x": random.normal(size=81)})
    study = prepare(table_of(frame.assign(y=random.normal(size=81))), Settings(data="table", response="y", time="year"))
    assert [len(fold.train) for fold in study.plan.folds] == [21, 41]
