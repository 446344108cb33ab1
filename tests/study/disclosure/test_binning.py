import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.study.disclosure.cells import bin_points, joined, runs
from reporter.study.disclosure.rounding import blurred, outward

NUMBERS = st.lists(st.floats(-1e12, 1e12).map(lambda x: round(x, 6)), min_size=1, max_size=60).map(np.array)


@given(NUMBERS, st.integers(1, 8))
def test_no_cell_is_small_and_every_row_is_counted(x, least):
    cells = bin_points(x, x[::-1], least, groups=np.arange(len(x)) % 2)
    assert min(cells.rows, default=least) >= least and cells.total == len(x)


@pytest.mark.parametrize("rows", [60, 300, 20_000])
def test_cells_keep_the_shape_of_the_cloud(rows):
    x, noise = np.random.default_rng(0).normal(size=(2, rows))
    y = x + noise
    cells = bin_points(x, y, 3, means={"x": x})
    spread = np.cov(cells.x, cells.y, fweights=cells.rows)
    assert spread[0, 1] / spread[0, 0] == pytest.approx(np.polyfit(x, y, 1)[0], abs=0.2)
    assert cells.hidden <= max(20, 0.002 * rows) and len(cells.rows) < 1500
    assert cells.values["x"] == pytest.approx(cells.x, abs=0.2)


def test_a_lone_row_neither_shows_nor_stretches_the_grid():
    x = np.append(np.random.default_rng(0).uniform(size=500), 987_654.0)
    cells = bin_points(x, x, 3)
    assert max(cells.x) <= 1 and len(cells.x) > 20 and cells.hidden >= 1


def test_levels_are_never_mixed():
    level = np.arange(90.0) % 3
    cells = bin_points(level, np.random.default_rng(0).normal(size=90), 5, means={"level": level})
    assert cells.values["level"] == cells.x and set(cells.x) == {0, 1, 2}


@given(st.lists(st.integers(0, 7), min_size=1, max_size=20).map(np.array), st.integers(1, 9))
def test_joined_bins_are_neighbours_and_hold_enough_or_nothing(counts, least):
    numbers = joined(counts, least)
    totals = np.bincount(numbers, counts)
    assert numbers[0] == 0 and set(np.diff(numbers)) <= {0, 1}
    assert len(totals) == 1 or not ((totals > 0) & (totals < least)).any()


def test_runs_are_long_enough():
    assert np.bincount(runs(20, 3, 250)).min() == 3 and runs(1000, 3, 10).max() == 9


@given(NUMBERS)
def test_a_range_holds_its_values(values):
    low, high = outward(values, 3)
    slack = 1e-8 * np.abs(values).max()
    assert low <= values.min() + slack and high >= values.max() - slack


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([45_298, 60_000, 88_603], (45_000, 90_000)),
        ([45_298, 9_876_543], (40_000, 10_000_000)),
        ([17, 17, 17, 93], (17, 95)),
        ([-0.731, 0.118], (-0.75, 0.15)),
    ],
)
def test_an_end_is_rounded_outwards_unless_it_is_shared(values, ends):
    assert outward(np.array(values, float), 3) == ends


def test_dates_are_rounded_to_whole_periods():
    def days(*dates):
        return np.array(dates, "datetime64[D]").astype(float)

    assert outward(days("1961-03-14", "1999-08-02"), 3, True) == tuple(days("1961-01-01", "1999-12-31"))
    assert outward(days("2023-03-14", "2024-02-02"), 3, True) == tuple(days("2023-03-01", "2024-02-29"))


def test_a_quantile_is_rounded_unless_it_is_shared():
    values = np.array([45_298, 65_346, 71_111, 71_111, 71_111, 88_603.0])
    assert blurred([65_346, 71_111], values, 3).tolist() == [65_300, 71_111]
