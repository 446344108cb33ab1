"""The calendars that people keep, from the table to the periods that would be forecast. No model is fitted."""

import numpy as np
import pandas as pd
import pytest

from reporter.analyses.forecasting.request import read_future
from reporter.analyses.forecasting.tidying import tidied, unfinished
from reporter.errors import InputError
from reporter.settings import Settings
from reporter.study.gathering import gathered
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

MONTHS = pd.date_range("2021-04-01", "2024-09-01", freq="MS")
WEEKS = pd.date_range("2021-01-04", "2023-06-12", freq="7D")
DAYS = pd.date_range("2024-01-01", "2024-06-30")
HOURS = pd.date_range("2024-01-01", "2024-02-09 23:00", freq="h")
WORKDAYS = DAYS[DAYS.day_of_week < 5]
LONG = pd.date_range("2022-01-01", "2024-04-09")


def sales(**columns):
    frame = pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
    return frame.assign(sales=np.random.default_rng(0).normal(1000, 30, len(frame)).round(2))


def ahead(frame, horizon=2, response="sales", **options):
    """The table as it is forecast, its study and the next periods."""
    settings = Settings(data="table", response=response, horizon=horizon, **options)
    table, settings = gathered(read_table(settings, frame), settings)
    table = tidied(table, prepare(table, settings))
    study = prepare(table, settings)
    times = read_future(study, table, settings).table.columns[-1].values
    return table, study, [str(time).removesuffix("T00:00:00") for time in np.unique(times)]


@pytest.mark.parametrize(
    ("frame", "options", "expected"),
    [
        (sales(year=WEEKS.isocalendar().year, week=WEEKS.isocalendar().week), {}, ["2023-06-19", "2023-06-26"]),
        (sales(year=WEEKS.year, week=WEEKS.isocalendar().week), {"time": "week"}, ["2023-06-19", "2023-06-26"]),
        (sales(YEAR=LONG.year, DOY=LONG.day_of_year), {}, ["2024-04-10", "2024-04-11"]),
        (sales(Jahr=MONTHS.year, Monat=MONTHS.month), {"time": "Monat"}, ["2024-10-01", "2024-11-01"]),
        (sales(period=100 * MONTHS.year + MONTHS.month), {}, ["2024-10-01", "2024-11-01"]),
        (
            sales(fiscal_year=MONTHS.year - (MONTHS.month < 4), month=MONTHS.strftime("%b")),
            {},
            ["2024-10-01", "2024-11-01"],
        ),
        (
            sales(end=pd.Timestamp("2021-01-02") + pd.to_timedelta(np.cumsum([28, 28, 35] * 12 + [28]), "D")),
            {},
            ["2024-02-24", "2024-03-30"],
        ),
        (sales(date=DAYS[DAYS.day_of_week < 6][:-1]), {}, ["2024-06-29", "2024-07-01"]),
        (
            sales(date=WORKDAYS.delete([20, 50, 51]).union([pd.Timestamp("2024-03-09")])),
            {},
            ["2024-07-01", "2024-07-02"],
        ),
        (
            sales(hour=HOURS[(HOURS.hour >= 9) & (HOURS.hour < 18) & (HOURS.day_of_week < 5)]),
            {},
            ["2024-02-12T09:00:00", "2024-02-12T10:00:00"],
        ),
        (sales(month=MONTHS).iloc[[*range(len(MONTHS)), 7]], {}, ["2024-10-01", "2024-11-01"]),
    ],
)
def test_the_next_periods_follow_the_table_s_own_calendar(frame, options, expected):
    _, study, periods = ahead(frame, **options)
    assert periods == expected and study.series.count == 1


@pytest.mark.parametrize(
    ("last", "why", "first"),
    [([0.3], "low", "2024-09-01"), ([0, 0, 0], "zeros", "2024-07-01"), ([0.95], None, "2024-10-01")],
)
def test_an_unfinished_end_is_named_and_forecast_afresh(last, why, first):
    frame = sales(month=MONTHS)
    frame.loc[len(frame) - len(last) :, "sales"] *= last
    table, _, periods = ahead(frame)
    assert [finding.values["why"] for finding in unfinished(table)] == [why] * bool(why) and periods[0] == first


def test_a_slow_seller_s_absent_days_are_zeros_and_a_fast_one_s_are_gaps():
    counts = np.random.default_rng(0).poisson([[40], [0.5], [0.2]], (3, len(DAYS)))
    frame = pd.DataFrame(
        {"date": np.tile(DAYS, 3), "sku": np.repeat(["fast", "slow", "slower"], len(DAYS)), "units": counts.ravel()}
    )
    _, study, _ = ahead(frame[frame.units > 0].drop(index=30), response="units")
    grid = study.series.grid(study.observed)
    assert np.isnan(grid[0, 30]) and np.array_equal(grid[1:, 30:], counts[1:, 30:])


def test_transactions_are_gathered_into_whole_periods():
    rng = np.random.default_rng(0)
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(560, size=3000), "D")
    frame = sales(date=dates, store=rng.choice(["North", "South"], 3000), discount=rng.random(3000))
    table, study, periods = ahead(frame, period="month", drop=("discount",))
    expected = frame[frame.date < "2024-07"].groupby(["store", frame.date.dt.to_period("M")]).sales.sum()
    assert sorted(table.column("sales").values) == pytest.approx(sorted(expected)) and study.series.keys == ("store",)
    assert periods[0] == "2024-07-01" and unfinished(table)[0].values["why"] == "dates"


@pytest.mark.parametrize(
    ("name", "kind"),
    [("employees", (False, True)), ("sales", (True, False)), ("price", (False, False)), ("seats", (False, True))],
)
def test_a_stock_is_no_flow(name, kind):
    frame = pd.DataFrame({"month": MONTHS, name: 600 + np.random.default_rng(0).integers(-2, 6, len(MONTHS)).cumsum()})
    roles = ahead(frame, response=name)[1].roles
    assert (roles.is_flow(name), roles.is_stock(name)) == kind


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (sales(size=np.random.default_rng(1).random(40)), "no column of .* says when"),
        (
            sales(month=MONTHS[:8].repeat(3), shop=["North", "South", "West"] * 8),
            "at least 12 periods, and 'month' has 8",
        ),
        (sales(date=DAYS.repeat(3)), "share a 'date'.*--period"),
    ],
)
def test_a_refusal_names_its_cause(frame, cause):
    with pytest.raises(InputError, match=f"^--horizon.*{cause}") as refusal:
        ahead(frame)
    assert "--validation" not in str(refusal.value)
