"""Calendars and skewed panels as people keep them. The expected figures are the means that were simulated."""

import numpy as np
import pytest

from benchmarks.forecasts import forecast_table
from reporter.analyses.forecasting.tidying import tidied, unfinished
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table


@pytest.fixture
def case(shared):
    def forecast(name, response, horizon, **options):
        data = str(shared / "cases" / f"{name}.csv")
        settings = Settings(data=data, response=response, horizon=horizon, models=("forecaster",), **options)
        table = read_table(settings)
        table = tidied(table, prepare(table, settings))
        return forecast_table(table, settings).forecast.projection, unfinished(table)

    return forecast


@pytest.mark.parametrize(
    ("name", "response", "horizon", "options", "first", "last", "total"),
    [
        ("year_and_week_long", "cases", 4, {}, "2024-06-17", "2024-07-08", 2000),
        ("year_and_day_of_year", "TEMP", 7, {}, "2024-04-10", "2024-04-16", None),
        ("year_and_week", "cases", 4, {}, "2022-11-07", "2022-11-28", 1480),
        ("year_and_week", "cases", 4, {"time": "week"}, "2022-11-07", "2022-11-28", 1480),
        ("year_month_other_language", "Besucher", 3, {}, "2023-01-01", "2023-03-01", 7400),
        ("partial_last_month", "revenue", 3, {}, "2025-05-01", "2025-07-01", 19500),
        ("future_months_zero", "sales", 3, {}, "2025-09-01", "2025-11-01", 3 * 680),
        ("six_day_week", "sales", 6, {}, "2025-08-04", "2025-08-09", 1580),
        ("one_stray_weekend_row", "orders", 5, {}, "2024-12-16", "2024-12-20", 1000),
        ("stray_weekend_and_holidays", "orders", 5, {}, "2024-12-16", "2024-12-20", 1000),
        ("opening_hours", "calls", 9, {}, "2025-04-14T09:00", "2025-04-14T17:00", None),
        ("one_month_twice", "sales", 3, {}, "2026-01-01", "2026-03-01", None),
        ("yyyymm_period", "revenue", 3, {}, "2025-01-01", "2025-03-01", 3700),
        ("fiscal_year_month", "revenue", 3, {}, "2025-10-01", "2025-12-01", 3 * 2100),
        ("fiscal_445", "sales", 3, {}, "2025-01-25", "2025-03-29", 13000),
    ],
)
def test_one_series_goes_on_in_its_own_calendar(case, name, response, horizon, options, first, last, total):
    found, cautions = case(f"layouts/{name}", response, horizon, **options)
    times = [np.datetime64(round(point.time * 1440), "m") for point in found.points]
    assert (found.series, len(times), times[0], times[-1]) == (1, horizon, np.datetime64(first), np.datetime64(last))
    assert total is None or found.total.value == pytest.approx(total, rel=0.03)
    assert bool(cautions) == (name in ("partial_last_month", "future_months_zero"))


@pytest.mark.parametrize(
    ("name", "daily"),
    [
        ("slow_sellers_zero_days_absent", {"SKU-F": 0.47, "SKU-G": 0.34}),
        ("zero_days_absent", {"SKU-A": 5.9, "SKU-C": 0.2}),
    ],
)
def test_days_without_a_sale_count(case, name, daily):
    series = case(f"layouts/{name}", "units_sold", 7)[0].by_series
    assert {own.key[0]: own.total.value / 7 for own in series if own.key[0] in daily} == pytest.approx(daily, rel=0.1)


def test_a_fiscal_year_s_plain_trend_is_no_season_and_no_leak(shared, result_of):
    result = result_of(None, "Revenue", ("baseline",), data=str(shared / "cases/layouts/fiscal_year_named_year.csv"))
    assert [found.clear for found in result.associations if found.name == "Month"] == [False]
    assert not any(finding.code == "leak" for finding in result.findings)


def test_sales_by_a_numbered_key_are_totalled(case):
    found = case("layouts/numbered_series_key", "Umsatz", 7)[0]
    assert found.summed and found.series == 6


def test_a_steady_skewed_panel_is_not_forecast_to_fall(case):
    assert case("traps/skewed_panel", "revenue", 6)[0].total.value == pytest.approx(11900, rel=0.05)
