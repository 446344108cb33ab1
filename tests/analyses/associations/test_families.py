"""Columns that re-express one another are one family, and totals are set aside."""

import numpy as np
import pandas as pd
import pytest

from tests.analyses.associations.test_answers import covers, normals


@pytest.mark.parametrize(
    "recode",
    [np.log, np.square, lambda x: 1 / x, lambda x: x.rank(), lambda x: pd.cut(x, [0, 15, 25, 999]).astype(str)],
    ids=["log", "square", "reciprocal", "rank", "bins"],
)
def test_the_raw_number_speaks_for_its_recode(found_in, recode):
    frame = normals(400, "aby")
    frame["a"] = (20 * np.exp(frame["a"] / 3)).round(3)
    frame["y"] += frame["a"] / 5
    associations, found = found_in(frame.assign(other=recode(frame["a"])))
    assert (found.overall.named, associations["a"].companions) == (("a",), ("other",))
    assert covers(associations["a"].slope.adjusted, 2)


def test_a_logarithm_is_the_companion_wherever_it_stands(found_in):
    frame = normals(300, "ay")
    frame = frame.assign(y=frame["y"] + frame["a"], b=np.exp(frame["a"] / 2))
    assert found_in(frame)[0]["b"].companions == ("a",)


def test_membership_never_chains(found_in):
    steps = normals(2000, "abcy")
    frame = pd.DataFrame({"a": steps["a"], "b": steps["a"] + steps["b"] / 5, "y": steps["y"] + steps["a"]})
    associations = found_in(frame.assign(c=frame["b"] + steps["c"] / 5))[0]
    assert (associations["b"].through, associations["c"].through) == ("a", None)


@pytest.mark.parametrize("combine", [np.add, np.multiply])
def test_a_total_is_set_aside_and_its_parts_keep_their_effects(found_in, combine):
    frame = normals(600, "abey")
    frame[["a", "b"]] = np.exp(frame[["a", "b"]] / 3)
    frame["total"] = combine(frame["a"], frame["b"]) * (1 + frame.pop("e") / 200)
    frame["y"] += 3 * frame["a"] - 2 * frame["b"]
    associations, found = found_in(frame)
    assert (associations["total"].holds, found.overall.named) == ("derived", ("a", "b"))
    assert covers(associations["b"].slope.adjusted, -2 * associations["b"].slope.step)


def test_a_label_for_the_cells_of_a_balanced_design_changes_no_figure(found_in):
    frame = normals(80, "y").assign(feed=["oats", "hay"] * 40, shed=["warm", "warm", "cold", "cold"] * 20)
    frame["y"] += 2 * (frame["feed"] == "oats")
    associations, found = found_in(frame.assign(cell=frame["feed"] + " " + frame["shed"]))
    assert (associations["cell"].holds, found.overall.named) == ("derived", ("feed",))
    for group in (*associations["feed"].groups, *associations["shed"].groups):
        assert group.adjusted.estimate == pytest.approx(group.observed)


def test_many_correlated_columns_in_few_rows_still_give_the_main_finding(found_in):
    frame = normals(100, [f"x{k}" for k in range(50)] + ["cause", "y"])
    cause = frame.pop("cause")
    frame.iloc[:, :10] += cause.to_numpy()[:, None]
    frame["y"] += 2 * frame["x3"]
    assert found_in(frame)[1].overall.lead == "x3"
