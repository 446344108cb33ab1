from datetime import datetime

import pytest

from reporter.render.text.plain import render_text
from reporter.results.base import Interval
from reporter.results.changes import (
    AccuracyChange,
    Changes,
    ColumnChange,
    DriverChange,
    LevelChange,
    ModelChange,
    Shift,
    TrendPoint,
)
from tests.render.factory import make, result


def around(value):
    return Interval(estimate=value, lower=0.9 * value, upper=1.1 * value)


def accuracy(after, verdict):
    return AccuracyChange(before=around(2.0), after=around(after), change=after / 2 - 1, verdict=verdict)


def changed(material=True, **given):
    defaults = {
        "previous": datetime(2025, 2, 1),
        "rows_before": 80,
        "rows_after": 100,
        "accuracy": accuracy(2.1, "same"),
    }
    return result(changes=make(Changes, material=material, **(defaults | given)))


def summary(of):
    return render_text("words/page.md.j2", of, "news")


def section(of):
    return render_text("sections/changes.md.j2", of)


def driver(change, before=None, after=None, material=True):
    return [DriverChange(name="a", change=change, direction_before=before, direction_after=after, material=material)]


def shift(measure, before, after, **given):
    return [Shift(name="b", measure=measure, before=before, after=after, distance=0.3, **given)]


def test_a_first_report_says_nothing():
    assert summary(result()) == section(result()) == ""


def test_noise_is_called_nothing_material():
    quiet = changed(
        False,
        drivers=driver("entered", material=False),
        model=ModelChange(before="forest", after="boosting", material=False),
    )
    assert summary(quiet) == (
        "Nothing material changed since the last report (1 February 2025). 20 rows were added, making 100. "
        "Accuracy held: typically off by 2.1, against 2.0 before."
    )
    assert "Accuracy held: typically off by 2.1, against 2.0 before" in section(quiet)
    assert "too close for that to mean much" in section(quiet) and "a is named in only one" in section(quiet)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"drivers": driver("reversed", "up", "down")}, "link with a has reversed, from positive to negative"),
        ({"drivers": driver("reversed", "down", "up")}, "link with a has reversed, from negative to positive"),
        ({"drivers": driver("reversed", "mixed", "mixed")}, "link with a has reversed."),
        ({"drivers": driver("entered")}, "a now matters"),
        ({"drivers": driver("left")}, "a is no longer among what matters"),
        ({"accuracy": accuracy(3.0, "worse")}, "less accurate: typically off by 3.0, against 2.0 before"),
        ({"accuracy": accuracy(1.5, "better")}, "more accurate: typically off by 1.5"),
        ({"accuracy": accuracy(2.7, "unsure")}, "moved, though by no more than chance allows"),
        ({"accuracy": None}, "accuracy cannot be compared"),
        ({"shifts": shift("mean", 10.0, 12.5)}, "average of b rose from 10.0 to 12.5"),
        ({"shifts": shift("mean", 10.0, -1.5)}, "average of b fell from 10.0 to −1.5"),
        ({"shifts": shift("spread", 1, 3)}, "b varies more"),
        ({"shifts": shift("missing", 0.1, 0.4)}, "rows with no value for b rose from 10% to 40%"),
        ({"shifts": shift("level", 0.5, 0.2, level="x")}, "rows where b is x fell from 50% to 20%"),
        ({"shifts": shift("cut", 0.5, 0.2, cut=7.25)}, "b of 7.25 or less fell"),
        ({"model": ModelChange(before="tree", after="forest", material=True)}, "another method now predicts best"),
        ({"model": ModelChange(before="tree", after="baseline", material=True)}, "no longer beat guessing"),
        ({"columns": [ColumnChange(name="c", change="removed", material=True)]}, "column c is gone"),
        ({"rows_before": 1000, "rows_lost": True}, "data shrank from 1,000 to 100 rows"),
        (
            {"levels": [LevelChange(name="b", change="new", levels=["p", "q"], count=2, rows=9, material=True)]},
            "b now also has the values p and q (9 rows)",
        ),
    ],
)
def test_each_material_change_reaches_page_1_and_the_section(given, words):
    assert all(words.lower() in text(changed(**given)).lower() for text in (summary, section))
    assert "Nothing material" not in summary(changed(**given)) + section(changed(**given))


def test_page_1_has_the_gravest_three_and_counts_the_rest():
    text = summary(changed(shifts=shift("spread", 1, 3) * 4, drivers=driver("reversed"), settings=["drop"]))
    assert text.index("reversed") < text.index("varies") and text.count("varies") == 2
    assert text.endswith("There are 2 more changes. The settings changed too.")


def test_the_trend_lists_the_newest_first():
    runs = [make(TrendPoint, created=datetime(2025, m, 1), model="tree", error=around(m / 2)) for m in (1, 2, 3)]
    text = section(changed(False, trend=runs))
    assert "from 0.500 on 1 January 2025 to 1.50 now" in text
    assert text.index("1 March 2025 |") < text.index("1 January 2025 |")
