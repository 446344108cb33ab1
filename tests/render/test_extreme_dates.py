"""Dates at the ends of the calendar are values like any other."""

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.render.text import numbers


def test_days_past_the_calendar_stop_at_its_ends():
    assert (numbers.date(3e6), numbers.date(-8e5)) == ("31 December 9999", "1 January 1")


@pytest.mark.parametrize(("first", "last"), [("0001-01-01", "9999-12-31"), ("9999-01-01", "9999-12-31")])
def test_every_figure_draws_them(tmp_path, first, last):
    days = np.linspace(*np.array([first, last], "datetime64[D]").astype(float), 60).astype("datetime64[D]")
    noise = np.random.default_rng(0).normal(size=(2, 60))
    frame = pd.DataFrame({"day": days.astype(str), "x": noise[0], "y": np.arange(60) / 5 + noise[1]})
    frame.to_csv(tmp_path / "dates.csv", index=False)
    options = {"response": "y", "time": "day", "models": "linear,tree", "format": "html", "jobs": 1}
    reporter.build(tmp_path / "dates.csv", out=tmp_path / "out", **options)
    result = reporter.load(tmp_path / "out").result
    assert result.structure.timeline and result.data.rows_used == 60
    assert (tmp_path / "out" / "report.html").read_text(encoding="utf-8").count("<img") > 3
