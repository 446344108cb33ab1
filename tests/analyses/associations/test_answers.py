"""Simulated tables whose right answer is known."""

import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError


def normals(rows, names, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.normal(size=rows) for name in names})


def covers(interval, truth):
    return interval.lower < truth < interval.upper


def true_gap(frame, association, term):
    """The mean of a column's true term over group B, less that over group A."""
    x = frame[association.name]
    a, b = (
        x[(x >= (-np.inf if g.start is None else g.start)) & (x < (np.inf if g.stop is None else g.stop))]
        for g in association.groups
    )
    return term(b).mean() - term(a).mean()


def test_a_trial_has_a_finding_though_no_one_can_be_predicted(result_of):
    frame = normals(400, ["age", "bmi"]).assign(arm=["drug", "placebo"] * 200)
    frame["y"] = np.where(np.arange(400) // 2 < np.where(frame["arm"] == "drug", 36, 62), "died", "lived")
    result = result_of(frame, models=("linear",), positive="died")
    arm = result.associations[0]
    assert [(group.level, group.observed) for group in arm.groups] == [("placebo", 0.31), ("drug", 0.18)]
    assert arm.clear and arm.ratio.estimate == pytest.approx(0.49, abs=0.02)
    assert [driver.name for driver in result.drivers] == ["arm"]


def test_the_column_that_turns_a_gap_round_is_named(found_in):
    frame = normals(600, ["size", "age", "e", "f"])
    frame["beds"] = (3 + frame["size"] + frame.pop("f") / 2).round().clip(1, 5)
    frame["y"] = 5 * frame["size"] - frame["beds"] + frame.pop("e")
    beds = found_in(frame)[0]["beds"]
    assert beds.groups[1].observed > beds.groups[0].observed
    assert (beds.reversed_by, beds.direction) == ("size", "down")
    assert covers(beds.difference, true_gap(frame, beds, np.negative))


def test_a_bystander_is_explained_away(found_in):
    frame = normals(500, "abe")
    frame["b"] += frame["a"]
    associations, found = found_in(frame.assign(y=frame["a"] + frame.pop("e")))
    assert (found.overall.named, found.overall.explained_away) == (("a",), ("b",))
    assert (associations["b"].gap, associations["b"].explained_by) == ("gone", "a")


def test_a_hump_is_told_from_its_peak(found_in):
    frame = normals(1000, "ae")
    frame["y"] = -(frame["a"] ** 2) + frame.pop("e")
    a = found_in(frame)[0]["a"]
    assert (a.clear, a.shape, a.direction) == (True, "hump", "mixed")
    assert a.groups[1].start <= 0 < a.groups[1].stop
    assert a.difference.estimate == pytest.approx(true_gap(frame, a, lambda x: -(x**2)), rel=0.1)


def test_the_highest_of_many_levels_is_found_though_it_is_small(found_in):
    shops = np.repeat(np.arange(60), [40] * 59 + [12])
    frame = normals(len(shops), "y").assign(brand=[f"b{shop}" for shop in shops])
    frame["y"] += 5 * (shops == 59)
    brand = found_in(frame)[0]["brand"]
    assert (brand.groups[1].level, brand.profile[0].level, brand.levels) == ("b59", "b59", 60)


def test_roles_speak_for_their_departments(found_in):
    roles = np.arange(600) % 6
    frame = normals(600, "y").assign(
        role=np.array(["clerk", "buyer", "chemist", "fitter", "welder", "driver"])[roles],
        dept=np.where(roles < 2, "office", "works"),
    )
    frame["y"] += roles
    associations, found = found_in(frame)
    dept = associations["dept"]
    assert (found.overall.named, dept.through, associations["role"].companions) == (("role",), "role", ("dept",))


def test_a_flag_that_starts_at_a_threshold_keeps_its_own_effect(found_in):
    frame = normals(800, ["score", "y"])
    frame["granted"] = (frame["score"] > 0).astype(int)
    frame["y"] += frame["score"] + 3 * frame["granted"]
    granted = found_in(frame)[0]["granted"]
    assert granted.clear and covers(granted.difference, 3)


def test_near_duplicates_speak_as_one(found_in):
    frame = normals(300, "abde")
    frame["twin"] = -frame["a"] + frame.pop("d") / 50
    associations, found = found_in(frame.assign(y=frame["a"] + frame.pop("e")))
    (lead,) = (associations[name] for name in found.overall.named)
    assert {lead.name, *lead.together} == {"a", "twin"}
    assert abs(lead.slope.adjusted.estimate) == pytest.approx(1, rel=0.2)


def test_columns_that_hide_each_other_are_not_called_nothing(found_in):
    frame = normals(40, "abcde", seed=2)
    cause = frame.pop("d")
    frame = frame.assign(**{name: cause + frame[name] / 2.5 for name in "abc"}, y=cause + frame.pop("e") * 0.8)
    associations, found = found_in(frame.drop(columns="e", errors="ignore"))
    lead = associations[found.overall.lead]
    assert (found.overall.named, lead.direction) == ((lead.name,), "up")
    assert {associations[name].explained_by for name in "abc" if name != lead.name} == {lead.name}


def test_a_treatment_given_by_tank_rests_on_the_tanks(found_in):
    tanks = np.repeat(np.arange(6), 80)
    frame = normals(480, "y").assign(tank=tanks + 1, treatment=np.where(tanks < 3, "control", "feed"))
    frame["y"] += np.array([0, 2, -2, 3, 1, -1])[tanks]
    associations, found = found_in(frame)
    assert list(associations) == ["treatment"] and found.overall.lead == "treatment"
    assert (associations["treatment"].clear, associations["treatment"].units) == (False, 6)
    assert [finding.code for finding in found.findings] == ["few_units"]


def test_noise_seldom_names_anything(found_in):
    assert sum(bool(found_in(normals(80, "abcdy", seed))[1].overall.named) for seed in range(60)) <= 6


@pytest.mark.parametrize("strength", [0, 1])
def test_an_interaction_is_told_only_when_there_is_one(found_in, strength):
    frame = normals(400, "ay").assign(kind=["p", "q"] * 200)
    frame["y"] += frame["a"] * (1 + strength * (frame["kind"] == "q"))
    found = found_in(frame)[1].overall.interactions
    assert [(pair.name, pair.modifier) for pair in found] == [("kind", "a")] * strength


def test_a_focus_pays_no_penalty_for_the_other_columns(found_in):
    frame = normals(400, "abcdefghy", seed=1).assign(gender=["F", "M"] * 200)
    frame["y"] += -frame.groupby("gender")["y"].transform("mean") + 0.27 * (frame["gender"] == "M")
    assert not found_in(frame)[0]["gender"].clear
    associations, found = found_in(frame, focus="gender")
    assert associations["gender"].clear and next(iter(associations)) == found.overall.lead == "gender"


def test_a_possible_result_of_the_focus_is_pointed_out(found_in):
    frame = normals(600, ["age", "pressure", "y"]).assign(arm=["control", "drug"] * 300)
    frame["pressure"] -= 2 * (frame["arm"] == "drug")
    frame["y"] += 2 * frame["pressure"] + (frame["arm"] == "drug") + frame["age"]
    associations, found = found_in(frame, focus="arm")
    assert (associations["arm"].reversed_by, associations["arm"].mediators) == ("pressure", ("pressure",))
    assert covers(found.overall.focus.without_mediators.difference, -3)
    assert found.overall.focus.balance[0].name == "pressure"


@pytest.mark.parametrize(("focus", "words"), [("y", "is the response"), ("b", "is left out"), ("z", "no column")])
def test_a_focus_that_cannot_be_compared_is_refused(found_in, focus, words):
    with pytest.raises(InputError, match=words):
        found_in(normals(50, "aby"), focus=focus, drop=("b",))


def test_coordinates_are_one_driver_with_a_map(result_of):
    random = np.random.default_rng(0)
    frame = normals(600, "ay").assign(lon=random.uniform(5, 6, 600), lat=random.uniform(50, 51, 600))
    frame["y"] += 3 * frame["lon"] + 3 * frame["lat"] - 160
    result = result_of(frame, models=("linear",), coords=("lon", "lat"))
    assert [driver.name for driver in result.drivers] == ["location"]
    assert [group.level for group in result.associations[0].groups] == ["south-west", "north-east"]
    assert covers(result.associations[0].difference, 4) and result.explanatory.map.total == 600


def test_a_logged_response_is_told_in_its_own_units_and_in_percent(found_in):
    frame = normals(2000, "y").assign(kind=["p", "q"] * 1000)
    frame["y"] = np.exp(frame["y"] / 2 + np.log(2) * (frame["kind"] == "q"))
    kind = found_in(frame, transform="log")[0]["kind"]
    assert kind.told == "percent" and covers(kind.relative, 1) and covers(kind.difference, np.exp(1 / 8))


def test_a_column_that_the_others_add_up_to_is_in_no_interaction(found_in):
    frame = normals(500, "abey", seed=2).assign(kind=["p", "q"] * 250)
    frame["total"] = frame["a"] + frame["b"] + 0.01 * frame.pop("e")
    frame["y"] += 2 * (frame["kind"] == "q")
    associations, found = found_in(frame)
    assert len(associations) == 4 and found.overall.named == ("kind",) and not found.overall.interactions
