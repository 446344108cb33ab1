"""Series and panels from the table to the forecast, on simulations whose future is known."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import reporter
from benchmarks.totals import forecast_over_truth
from reporter.analyses.forecasting import backtest, examination, intervals
from reporter.analyses.forecasting.request import is_forecast
from reporter.analyses.page.forecast import record
from reporter.errors import InputError
from reporter.models.series import grids
from reporter.render.text.document import compose_report
from reporter.render.text.plain import render_text
from reporter.render.write import write_documents
from reporter.render.writers import html, spreadsheet
from reporter.results.associations import Logarithm
from reporter.results.forecast import StepAhead
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.study.series import Calendar
from reporter.tables.read import read_table
from tests.render.reading import needs, pdf_pages


def shops(months=66, count=10, seed=0):
    """Growing, seasonal sales of very different sizes."""
    random, time = np.random.default_rng(seed), np.arange(months)
    logs = random.uniform(3, 7, (count, 1)) + 0.01 * time + 0.3 * np.sin(time * np.pi / 6)
    logs += np.cumsum(random.normal(0, 0.02, logs.shape), 1) + random.normal(0, 0.04, logs.shape)
    dates = pd.date_range("2019", periods=months, freq="MS")
    names = np.repeat([f"shop {k}" for k in range(count)], months)
    return pd.DataFrame({"shop": names, "date": np.tile(dates, count), "sales": np.exp(logs).ravel().round(2)})


def walks(effect=0.0, seed=1):
    x, z, noise = 100 + np.cumsum(np.random.default_rng(seed).normal(size=(3, 200)), 1)
    return pd.DataFrame({"date": pd.date_range("2022", periods=200), "x": x, "z": z, "level": noise + effect * x})


def analyze(frame, response="sales", models="forecaster", **options):
    return reporter.analyze(frame, response=response, models=models, jobs=1, **options)


@pytest.fixture(scope="module")
def panel():
    frame = shops()
    return frame[frame.date < "2024"], frame[frame.date >= "2024"].reset_index(drop=True)


@pytest.fixture(scope="module")
def forecast(panel):
    return analyze(panel[0], horizon=6)


def test_a_panel_is_forecast_better_than_by_last_year_s_figure(panel, forecast):
    past, truth = panel
    found, result = forecast.predictions, forecast.result
    assert found[["shop", "date"]].astype(str).equals(truth[["shop", "date"]].astype(str))
    assert (result.best_model, result.forecast.yardstick) == ("forecaster", "season")
    last_year = past.sales[past.date.between("2023-01", "2023-06")].to_numpy()
    assert np.abs(found.prediction / truth.sales - 1).mean() < 0.7 * np.abs(last_year / truth.sales - 1).mean()
    assert truth.sales.between(found.lower, found.upper).mean() > 0.8
    assert (np.diff((found.upper / found.lower).to_numpy().reshape(-1, 6)) > 0).all()
    projection = result.forecast.projection
    assert projection.total.value == pytest.approx(found.prediction.sum())
    assert found.lower.sum() < projection.total.lower < truth.sales.sum() < projection.total.upper < found.upper.sum()
    assert projection.year_before == pytest.approx(last_year.sum())


def test_page_1_s_yardstick_is_last_year_s_figure_in_the_latest_months(panel, forecast):
    by_month = panel[0].pivot(index="date", columns="shop", values="sales")
    headline = forecast.result.comparison.headline
    assert headline.baseline_error == pytest.approx(by_month.diff(12).abs().iloc[-12:].to_numpy().mean())
    assert headline.error.estimate == pytest.approx(forecast.result.forecast.error, rel=0.05)


def test_the_report_gives_the_total_each_series_and_the_measured_coverage(panel, forecast):
    result, document = forecast.result, compose_report(forecast.result)
    assert "from January 2024 to June 2024" in render_text("words/headline.md.j2", result)
    assert f"held {result.forecast.coverage:.0%}" in render_text("sections/forecast.md.j2", result)
    assert "forecast-series-1" in document.figures and "forecast-series" in document.tables and not document.unresolved
    totals = {own.key[0]: own.total for own in result.forecast.projection.by_series}
    expected = forecast.predictions.groupby("shop").prediction.sum().sort_values(ascending=False)
    assert list(totals) == list(expected.index)
    assert [total.value for total in totals.values()] == pytest.approx(expected.tolist())
    truth = panel[1].groupby("shop").sales.sum()
    assert sum(total.lower < truth[shop] < total.upper for shop, total in totals.items()) >= 7


def test_print_has_the_largest_dozen_series_and_the_screen_and_the_workbook_have_all():
    frame = shops(30, 14)
    found = analyze(frame, horizon=2)
    largest = found.predictions.groupby("shop").prediction.sum().sort_values(ascending=False).index
    document = compose_report(found.result)
    assert [row[0] for row in document.tables["forecast-series"].rows] == list(largest[:12])
    Image.new("RGB", (9, 9)).save(blank := io.BytesIO(), "png")
    pictures = dict.fromkeys(document.figures, blank.getvalue())
    page = html.page(document, pictures)
    on_paper, on_screen = page[page.index("table-forecast-points") :].split('class="part screen"')[:2]
    assert 'href="predictions.csv"' in page and "figure-forecast-series-1" in on_paper
    assert all(rest in on_screen and rest not in on_paper for rest in ("forecast-other-series", "forecast-series-2"))
    book = openpyxl.load_workbook(io.BytesIO(spreadsheet.of_result(found.result)))
    assert set(largest) <= {row[0] for sheet in book if "series" in sheet.title for row in sheet.values}


def test_a_panel_s_errors_are_in_proportion_to_their_series(forecast):
    # The shops differ fifty-fold in size, and all have noise of about 5%.
    result = forecast.result
    assert all(0.02 < own.error < 0.1 for own in result.forecast.projection.by_series)
    assert "typically off by" in (page := render_text("words/headline.md.j2", result))
    assert page.split("typically off by ")[1].split(",")[0].endswith("%")


@pytest.mark.parametrize(
    ("errors", "lead", "code", "words"),
    [
        ([5, 6, 7, 8, 9, 9], "throughout", "series.forecasts", "better than repeating"),
        ([5, 6, 7, 8, 11, 12], "partly", "series.partly", "not at every number of months ahead"),
        ([9, 9, 10, 10, 11, 11], "none", "series.no_better", "not from every starting point"),
    ],
)
def test_a_lead_is_claimed_only_as_far_as_the_table_of_steps_bears_it_out(forecast, errors, lead, code, words):
    steps = [StepAhead(ahead=k + 1, error=error, yardstick_error=10, coverage=0.9) for k, error in enumerate(errors)]
    assert examination._lead(steps) == lead
    told = forecast.result.forecast.model_copy(update={"steps": steps, "lead": lead})
    result = forecast.result.model_copy(update={"forecast": told})
    assert record(result, told).code == code
    assert words in " ".join(compose_report(result).markdown.split())


def test_a_headcount_is_told_at_the_end_and_never_totalled_over_time():
    staff = 600 + np.random.default_rng(1).integers(-2, 6, 48).cumsum()
    frame = pd.DataFrame({"month": pd.date_range("2020", periods=48, freq="MS"), "employees": staff})
    found = analyze(frame, "employees", horizon=6)
    projection = found.result.forecast.projection
    assert projection.total.value == pytest.approx(found.predictions.prediction.iloc[-1])
    assert projection.total.value == pytest.approx(staff[-1] + 9, abs=8)
    assert "forecast to stand at" in render_text("words/headline.md.j2", found.result)


def test_a_file_of_later_periods_gets_the_same_forecasts_in_its_own_order(panel, forecast):
    new = panel[1].drop(columns="sales").iloc[::-1]
    odd = pd.DataFrame({"shop": ["new shop", "shop 1"], "date": pd.to_datetime(["2024-01-01", "2020-01-01"])})
    found = analyze(panel[0], predict=pd.concat([new, odd], ignore_index=True)).predictions
    assert found.prediction[:60].to_numpy() == pytest.approx(forecast.predictions.prediction.to_numpy()[::-1])
    assert found.flagged.tolist() == [False] * 60 + [True, True]
    assert found.upper[60] > 5 * found.lower[60] and np.isnan(found.prediction[61])


def test_unrelated_walks_leave_the_last_value_as_the_best_model():
    frame = walks()
    found = analyze(frame, "level", "linear,forecaster,dynamic", horizon=3)
    assert (found.result.best_model, found.result.forecast.yardstick) == ("baseline", "last")
    assert "dynamic" not in found.result.models and not found.result.forecast.projection.summed
    assert found.predictions.prediction.tolist() == pytest.approx([frame.level.iloc[-1]] * 3, abs=0.3)
    assert all(point.value not in set(frame.level) for point in found.result.forecast.projection.history)


def test_the_model_forecasts_a_walk_though_it_has_no_lead_and_the_report_says_so():
    result = analyze(walks(seed=2)[["date", "level"]], "level", horizon=3).result
    assert (result.best_model, result.forecast.method, result.forecast.lead) == ("baseline", "forecaster", "none")
    text = " ".join(compose_report(result).markdown.split())
    assert "no clear gain on repeating the last value" in text and "did no better than the rule of thumb" in text
    assert "lead over" not in text and "use that rule" not in text


def test_page_1_says_when_its_chart_averages_the_past(forecast):
    single = analyze(shops(48, 1).drop(columns="shop"), horizon=3).result
    assert "each past point is the average of 3 periods" in " ".join(compose_report(single).markdown.split())
    assert "each past point" not in compose_report(forecast.result).markdown


@needs("pdftotext")
def test_page_1_of_a_seasonal_panel_is_one_page(tmp_path):
    write_documents(analyze(shops(60, 8), horizon=6).result, tmp_path, ["pdf"])
    assert "Can sales be predicted?" in pdf_pages(tmp_path / "report.pdf")[0]


def test_a_rule_that_was_far_ahead_forecasts():
    tariff = np.repeat([100, 112.5, 131, 160], [7, 9, 8, 72])
    frame = pd.DataFrame({"month": pd.date_range("2016", periods=96, freq="MS"), "price": tariff})
    found = analyze(frame, "price", horizon=3)
    assert found.result.forecast.method == "baseline"
    assert found.predictions.prediction.tolist() == pytest.approx([160] * 3)


def test_a_true_predictor_joins_the_series_own_past():
    frame = walks(effect=3)
    new = frame[195:].drop(columns="level").assign(x=lambda rows: rows.x + 20)
    found = analyze(frame[:195], "level", "linear,forecaster,dynamic", predict=new)
    assert (found.result.best_model, found.result.forecast.predictors) == ("dynamic", ("x",))
    assert found.predictions.prediction.to_numpy() == pytest.approx(frame.level[195:].to_numpy() + 60, abs=8)


def test_no_forecast_or_interval_knows_anything_after_its_origin():
    values = np.log(shops(60, 5).sales.to_numpy().reshape(5, 60))
    changed = np.where(np.arange(60) >= 41, values + np.random.default_rng(0).normal(size=values.shape), values)
    schedule = backtest.Schedule(first=16, split=48, length=60, horizon=3, reach=3, count=5)
    calendar, early = Calendar(unit="month", clock="months", start=0, step=1, season=12), schedule.origins <= 41
    one, other = (backtest.of_combination(grid, schedule, calendar).past for grid in (values, changed))
    assert one[early] == pytest.approx(other[early]) and not np.allclose(one[~early], other[~early])
    margins = [
        intervals.margins(grids.at(grid, schedule.targets) - past, schedule.origins, grid[:, :41], 3)
        for grid, past in ((values, one), (changed, other))
    ]
    assert margins[0] == pytest.approx(margins[1])


def test_a_random_walk_s_intervals_grow_with_the_root_of_the_step():
    values = np.cumsum(np.random.default_rng(0).normal(size=(60, 200)), 1)
    origins = np.arange(100, 200)
    errors = grids.at(values, grids.targets(origins, 9)) - values[:, origins - 1].T[..., None]
    margins = intervals.margins(errors, origins, values, 9)
    assert margins.mean(0) == pytest.approx(1.645 * np.sqrt(np.arange(1, 10)), rel=0.08)


@pytest.mark.parametrize(("before", "now"), [(3, 1), (1, 3)])
def test_intervals_follow_a_turbulence_that_began_or_ended_lately(before, now):
    values = np.random.default_rng(0).normal(size=(200, 240)) * np.where(np.arange(240) < 216, before, now)
    origins = np.arange(120, 240)
    margins = intervals.margins(grids.at(values, grids.targets(origins, 12)), origins, values, 12)
    # Without the turbulence they are 2.5 times too wide, or half as wide as they should be.
    assert 0.7 < margins.mean() / (1.645 * now) < 1.7


def test_the_workshop_keeps_its_baseline():
    settings = Settings(data="table", response="level", models=("workshop",))
    study = prepare(read_table(settings, walks()), settings)
    assert study.series and not is_forecast(study, settings)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (shops(30, 3), {"horizon": 31}, "at most 30 ahead"),
        (shops(30, 3), {"horizon": 2, "validation": "random"}, "latest periods held out"),
        (shops(30, 3), {"horizon": 2, "predict": shops(31, 3)}, "Use one of them"),
        (shops(30, 3).drop(columns="shop"), {"horizon": 2}, "one row a period"),
        (shops(30, 3).assign(sales=["low", "high", "high"] * 30), {"horizon": 2}, "forecasts numbers"),
    ],
)
def test_what_cannot_be_forecast_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        analyze(frame, **options)


def test_the_total_of_a_skewed_panel_is_its_mean():
    # Medians would add up to two thirds of it.
    assert forecast_over_truth(0) == pytest.approx(1, abs=0.15)


def test_the_error_in_a_logarithm_is_told_as_a_share(forecast):
    result = forecast.result
    logged = result.explanatory.model_copy(update={"logarithm": Logarithm(of=result.response.name, base=np.e)})
    told = result.forecast.model_copy(update={"error": np.log(1.25), "yardstick_error": np.log(2)})
    slots = record(result.model_copy(update={"explanatory": logged}), told).slots
    assert (slots["guessed"].value, slots["guessed"].style) == (100, "percent")
