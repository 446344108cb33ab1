import numpy as np
import pandas as pd
import pytest

from reporter.pipeline import analyse
from reporter.render.text.plain import render_text
from reporter.settings import Settings
from reporter.study.prepare import screen
from reporter.tables.read import read_table


def read(frame, **options):
    settings = Settings(response="value", **options)
    return screen(read_table(settings, frame), settings)


def wide(towns, years=40):
    values = np.random.default_rng(0).lognormal(6, 0.4, (years, towns)).round()
    return pd.DataFrame(values, pd.Index(range(1980, 1980 + years), name="year"), [f"T{k}" for k in range(towns)])


def long(frame, key="place"):
    return frame.reset_index().melt("year", var_name=key)


@pytest.mark.parametrize("towns", [6, 16])
def test_totals_and_subtotals_go_whatever_they_are_called(towns):
    frame = wide(towns)
    frame = frame.assign(
        Upland=frame.iloc[:, :3].sum(axis=1), Coast=frame.iloc[:, 3:].sum(axis=1), Isle=frame.sum(axis=1)
    )
    frame.loc[1990, "Isle"] += 500
    screened = read(long(frame))
    assert screened.data.rows_left_out == {"total_row": 120} and screened.data.rows_used == 40 * towns
    assert not read(long(frame), keep=("place",)).data.rows_left_out


def test_years_among_their_quarters_go():
    quarters = long(wide(6, 12)).assign(step="Q", period=lambda own: own.year.map(lambda k: f"P{k // 4}.{k % 4}"))
    years = quarters.groupby(["place", quarters.period.str[:-2]]).value.sum().reset_index().assign(step="A")
    assert read(pd.concat([quarters.drop(columns="year"), years])).data.rows_left_out == {"total_row": 18}


def test_fixed_shares_and_plain_panels_have_no_totals():
    budget = wide(1).T0
    assert not read(long(pd.DataFrame({f"T{k}": k * budget for k in (1, 2, 3, 4)}))).data.rows_left_out
    assert not read(long(wide(12))).data.rows_left_out


def measures(scales):
    return pd.concat([long(wide(3, 8) * scale).assign(indicator=name) for name, scale in scales.items()])


def test_unlike_measures_are_not_pooled_and_page_1_says_which_is_told():
    settings = Settings(response="value", models=("baseline",), jobs=1)
    result = analyse(read_table(settings, measures({"output": 1000, "margin": -0.01})), settings).result
    assert result.data.rows_left_out == {"other_measure": 24} and result.response.minimum > 0
    assert "only about output" in render_text("words/headline.md.j2", result)
    assert "rows_lost" not in {finding.code for finding in result.findings}


def test_like_measures_are_compared_and_predictions_need_them_all():
    assert not read(measures({"old": 1, "new": 1.3})).data.rows_left_out
    assert not read(measures({"output": 1000, "margin": 0.01}), save_model=True).data.rows_left_out
