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


def regions(rows=400):
    frame, region = normals(rows, "ay"), np.random.default_rng(3).choice(["east", "north", "south", "west"], rows)
    return frame.assign(y=frame["y"] + (region == "north") - (region == "west")), pd.Series(region, name="region")


@pytest.mark.parametrize(
    ("options", "name", "lowest"),
    [
        ({"prefix": "region"}, "region", "west"),
        ({}, "category (east, north, etc.)", "west"),
        ({"drop_first": True}, "category (north, south, west)", "west"),
    ],
)
def test_dummies_are_one_finding(found_in, options, name, lowest):
    frame, region = regions()
    associations, found = found_in(frame.join(pd.get_dummies(region, dtype=int, **options)))
    assert (found.overall.named, set(associations)) == ((name,), {name, "a"})
    means = frame["y"].groupby(region).mean()
    shown = {group.level: group.observed for group in associations[name].groups}
    assert shown == pytest.approx({"north": means["north"], lowest: means[lowest]})


def test_dummies_give_way_to_their_own_column_but_not_as_the_focus(found_in):
    frame, region = regions()
    frame = frame.join(pd.get_dummies(region, dtype=int))
    assert set(found_in(frame.join(region))[0]) == {"a", "region"}
    assert found_in(frame, focus="north")[0]["north"].clear


def test_rare_flags_that_merely_never_meet_stay_apart(found_in):
    flags = {name: (np.arange(400) // 8 == k).astype(int) for k, name in enumerate(("burn", "fall", "bite"))}
    assert set(flags) < set(found_in(normals(400, "ay").assign(**flags))[0])


def test_the_traits_of_a_list_speak_for_it(found_in):
    frame, item = normals(1600, "y"), np.random.default_rng(2).integers(16, size=1600)
    frame = frame.assign(
        item=[f"ask {'abcdefghijklmnop'[k] * 3}" for k in item], tone=np.where(item % 2, "loud", "soft")
    )
    frame = frame.assign(blame=np.where(item < 8, "own", "theirs"), y=frame["y"] + item % 2 + (item < 8))
    associations, found = found_in(frame)
    assert (associations["item"].holds, set(found.overall.named)) == ("derived", {"tone", "blame"})


def test_a_time_is_no_bin_of_a_price_that_rose(found_in):
    frame, later = normals(120, "ay"), np.arange(120) % 2
    frame = pd.DataFrame({"year": 1985 + 10 * later, "state": [f"s{k // 2}" for k in range(120)], **frame})
    frame["a"] += 8 * later
    frame["y"] -= frame["a"]
    assert found_in(frame)[0]["year"].through is None


def test_rows_without_a_dummy_are_not_quoted(found_in):
    frame, region = regions()
    found = found_in(frame.join(pd.get_dummies(region, dtype=int).drop(columns="north")))[0]
    assert "(none)" not in {group.level for group in found["category (east, south, west)"].groups}


def test_a_cohorts_age_goes_with_the_year(found_in):
    person, wave = np.divmod(np.arange(800), 8)
    frame = normals(800, "y").assign(id=person + 1, year=1990 + wave, age=18 + person % 3 + wave)
    found = found_in(frame.assign(y=frame["y"] + wave / 3))[0]
    assert sorted(found[name].holds == "companion" for name in ("year", "age")) == [False, True]


def test_some_against_none_is_not_allowed_for_the_amount(found_in):
    frame = normals(2000, "ay")
    amount = np.where(np.arange(2000) % 4, np.random.default_rng(5).exponential(size=2000), 0)
    given = found_in(frame.assign(amount=amount, given=1 * (amount > 0), y=frame["y"] + (amount > 0)))[0]["given"]
    assert given.clear and given.explained_by is None and given.difference.lower < 1 < given.difference.upper
