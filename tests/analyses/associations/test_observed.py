"""Every observed figure is what a plain group-by on the table gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reporter.stats.bands import by_band


def rows_of(frame, name, group):
    column = frame[name]
    if group.level is not None:
        # Levels that are too rare to stand alone have joined the one that ends in "or other".
        level, joined, _ = group.level.partition(" or other")
        return frame[(column == level) | (bool(joined) & (column.map(column.value_counts()) < 3))]
    start, stop = (-np.inf if group.start is None else group.start), (np.inf if group.stop is None else group.stop)
    return frame[(column >= start) & (column < stop)]


def table(seed, rows, kind):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": (random.normal(size=rows) * 10.0 ** random.integers(-3, 5)).round(6),
            "visits": random.poisson(random.uniform(0.5, 8), rows),
            "spend": np.where(random.random(rows) < 0.6, 0, random.lognormal(3, 0.5, rows).round(2)),
            "colour": random.choice(list("abcde"), rows, p=[0.4, 0.3, 0.15, 0.1, 0.05]),
        }
    )
    signal = frame["size"] / frame["size"].std() * (1 + (frame["colour"] == "a")) + random.normal(size=rows)
    frame["y"] = np.where(signal > 0.5, "yes", "no") if kind == "binary" else signal
    if kind == "rate":
        frame["days"] = random.uniform(5, 50, rows).round(1)
        frame["y"] = random.poisson(frame["days"] * np.exp(signal / 5) / 5)
    if kind == "weighted":
        frame["w"] = random.uniform(1, 9, rows).round(2)
    frame.loc[random.random(rows) < 0.1, "size"] = np.nan
    return frame


OPTIONS = {
    "quantity": {"task": "regression"},
    "binary": {"positive": "yes"},
    "rate": {"task": "count", "exposure": "days"},
    "weighted": {"task": "regression", "weights": "w", "weight_kind": "survey"},
}


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(40, 400), st.sampled_from(list(OPTIONS)))
def test_every_observed_figure_is_a_group_by(found_in, seed, rows, kind):
    frame = table(seed, rows, kind)
    associations, found = found_in(frame, **OPTIONS[kind])

    def check(part, group):
        y = (part["y"] == "yes") if kind == "binary" else part["y"]
        expected = y.sum() / part["days"].sum() if kind == "rate" else np.average(y, weights=part.get("w"))
        assert (group.rows, group.observed) == (len(part), pytest.approx(expected))
        assert group.rows >= 3

    assert {"size", "colour"} <= set(associations)
    for name, association in associations.items():
        for group in (*association.groups, *association.profile):
            check(rows_of(frame, name, group), group)
    for pair in found.overall.interactions:
        for outer, line in zip(pair.within, pair.cells, strict=True):
            for cell in filter(None, line):
                inner = rows_of(frame, pair.name, cell)
                check(inner[inner.index.isin(rows_of(frame, pair.modifier, outer).index)], cell)


def test_bands_are_about_fifths_cut_at_round_values():
    bands = by_band(np.random.default_rng(0).uniform(0, 1000, 2000), 3)
    assert [bounds["stop"] for bounds in bands.bounds] == [200, 400, 600, 800, None]


def test_a_value_that_fills_most_rows_is_a_band_of_its_own():
    bands = by_band(np.r_[np.zeros(900), np.random.default_rng(0).uniform(5, 90, 100)], 3)
    assert (bands.bounds[0]["value"], bands.counts[0]) == (0, 900) and len(bands) > 1


def test_dates_are_cut_at_the_start_of_a_year():
    days = np.arange("2010-01-01", "2020-01-01", dtype="datetime64[D]").astype(float)
    assert str(np.datetime64(int(by_band(days, 3, is_date=True).bounds[0]["stop"]), "D")) == "2012-01-01"
