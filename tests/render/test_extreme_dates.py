"""Dates at the ends of the calendar never stop a figure from being drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import reporter
from reporter.render.figures.dates import date_axis
from reporter.render.text import numbers


def test_days_past_the_calendar_stop_at_its_ends():
    assert (numbers.date(3e6), numbers.date(-8e5)) == ("31 December 9999", "1 January 1")


@pytest.mark.parametrize("days", [(-719_162, 2_932_896), (2_932_800, 2_932_896), (-719_162, -719_100), (0, 2_932_896)])
def test_an_axis_of_them_is_drawn(days):
    figure = Figure()
    ax = figure.add_subplot()
    ax.plot(days, (0, 1))
    date_axis(ax)
    figure.draw_without_rendering()
    assert ax.get_xticklabels()[-1].get_text() == numbers.date(days[1])


def test_a_report_is_written_over_centuries_and_with_placeholders(tmp_path):
    days = np.linspace(*np.array(["1001-01-01", "2899-12-31"], "datetime64[D]").astype(float), 60).astype(
        "datetime64[D]"
    )
    noise = np.random.default_rng(0).normal(size=(2, 62))
    frame = pd.DataFrame(
        {"day": ["0001-01-01", *days.astype(str), "9999-12-31"], "x": noise[0], "y": np.arange(62) / 5 + noise[1]}
    )
    frame.to_csv(tmp_path / "dates.csv", index=False)
    reporter.build(
        tmp_path / "dates.csv", response="y", time="day", models="linear", format="html", jobs=1, out=tmp_path / "out"
    )
    result = reporter.load(tmp_path / "out").result
    assert result.structure.timeline and result.data.rows_used == 60
