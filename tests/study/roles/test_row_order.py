"""A series without its time, and the tables that only look like one."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter


def series(seed=0, rows=120):
    random = np.random.default_rng(seed)
    x, error = lfilter([1], [1, -0.9], random.normal(size=(2, rows)))
    return pd.DataFrame({"x": x, "y": 20 + x + error / 2})


def independent(seed=0, rows=120):
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    return pd.DataFrame({"x": x, "z": z + x, "y": 20 + x**2 + z + random.normal(0, 0.3, rows)})


def in_units(size):
    frame = independent()
    return frame / 4 + independent(1).iloc[np.arange(len(frame)) // size].to_numpy()


def in_uneven_groups(seed):
    groups = np.sort(np.random.default_rng(seed).integers(0, 12, 120))
    return independent() / 4 + independent(1).iloc[groups].to_numpy()


def test_a_series_may_climb_with_little_wandering_or_beside_a_column_that_only_rises(study_of):
    assert study_of(independent().add(np.arange(120) / 4, axis=0), "y").in_row_order
    rising = np.random.default_rng(0).uniform(size=120).cumsum()
    assert study_of(series().assign(stock=rising)[["stock", "x", "y"]], "y").in_row_order


def test_a_series_is_held_out_in_time_by_a_column_that_no_model_uses(study_of):
    study = study_of(series(), "y")
    assert study.in_row_order and study.series.length == 120 and study.plan.test.min() > study.plan.train.max()
    assert [variable.name for variable in study.sample.variables] == ["x"]
    assert not study_of(series(), "y", validation="random").in_row_order


@pytest.mark.parametrize(
    "frame",
    [
        independent(),
        *(independent().sort_values(by) for by in "xzy"),
        *(in_units(size) for size in (4, 10, 30)),
        *map(in_uneven_groups, range(3)),
        series().assign(town=[f"Town {k}" for k in range(120)]),
    ],
)
def test_rows_that_are_sorted_named_or_in_blocks_are_no_series(study_of, frame):
    assert not study_of(frame.reset_index(drop=True), "y").in_row_order


def test_a_response_that_only_grows_is_a_series_if_the_others_wander(study_of):
    index = 100 + np.random.default_rng(0).uniform(size=120).cumsum()
    assert study_of(series().assign(z=series(1)["x"], index=index), "index").in_row_order
    assert not any(study_of(independent(seed).sort_values("y"), "y").in_row_order for seed in range(40))
