import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.errors import InputError
from reporter.study.related import space


def table(n=600, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": random.normal(size=n),
            "kind": random.choice(["m", "n", "o"], n),
            "g": random.choice([f"g{k}" for k in range(40)], n),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 200, n), "D"),
            "east": random.uniform(0, 50, n),
            "north": random.uniform(0, 50, n),
            "y": random.normal(size=n),
        }
    )


def sides(study):
    """The rows fitted on and the rows scored, for the test split and for every fold."""
    plan = study.plan
    return [(plan.train, plan.test), *((plan.train[fold.train], plan.train[fold.held]) for fold in plan.folds)]


def is_test(study):
    return np.isin(np.arange(len(study.sample)), study.plan.test)


def test_each_quartile_keeps_carets_number_of_training_rows(study_of):
    frame = table(403)
    study = study_of(frame)
    quartile = pd.qcut(frame.y, 4, labels=False)
    assert list(np.bincount(quartile[study.plan.train])) == list(np.ceil(0.8 * np.bincount(quartile)))


@given(st.integers(20, 200), st.integers(2, 10), st.sampled_from([0, 0.2, 0.5]), st.integers(0, 99))
def test_every_training_row_is_held_out_once_a_repeat(study_of, n, folds, test_size, seed):
    plan = study_of(table(n, seed)[["a", "y"]], folds=folds, test_size=test_size, repeats=2, seed=seed).plan
    assert sorted([*plan.train, *plan.test]) == list(range(n))
    assert bool(len(plan.test)) == bool(test_size)
    for repeat in range(plan.record.repeats):
        held = [fold.held for fold in plan.folds if fold.repeat == repeat]
        assert sorted(np.concatenate(held)) == list(range(len(plan.train)))
        assert np.ptp([len(rows) for rows in held]) <= 1


@pytest.mark.parametrize(
    ("n", "options", "repeats"),
    [
        (200, {}, 3),
        (600, {}, 1),
        (200, {"models": ["workshop"]}, 1),
        (200, {"repeats": 2}, 2),
        (200, {"time": "day"}, 1),
    ],
)
def test_small_tables_are_cross_validated_repeatedly(study_of, n, options, repeats):
    assert study_of(table(n), **options).plan.record.repeats == repeats


@pytest.mark.parametrize("options", [{}, {"group": "g"}, {"coords": ("east", "north")}])
def test_rows_keep_their_side_when_rows_are_added_and_reordered(study_of, options):
    frame = table(2200)
    frame.loc[2100:, "kind"] = "a new first level"
    order = np.random.default_rng(1).permutation(2200)
    before = is_test(study_of(frame[:2000].assign(row=range(2000)), **options))
    after = is_test(study_of(frame.iloc[order].assign(row=range(2200)), **options))[np.argsort(order)]
    assert np.mean(before == after[:2000]) >= 0.95


def test_the_split_depends_on_the_seed_and_not_on_the_predictors(study_of):
    frame = table()
    assert (is_test(study_of(frame)) == is_test(study_of(frame, predictors=["a"]))).all()
    assert np.mean(is_test(study_of(frame)) == is_test(study_of(frame, seed=5))) < 0.8


def test_copies_of_a_row_stay_together(study_of):
    frame = pd.concat([table(100)] * 3).assign(id=range(300))
    study = study_of(frame)
    assert (study.plan.record.scheme, study.plan.record.duplicate_rows) == ("random", 200)
    for fitted, scored in sides(study):
        assert not set(fitted % 100) & set(scored % 100)


def test_rows_that_are_equal_by_coincidence_are_split(study_of):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (800, 4)), columns=list("abcy"))
    study = study_of(frame)
    assert len(np.unique(study.sample.units)) == 800
    assert len(frame.iloc[study.plan.test].drop_duplicates()) == 16


@pytest.mark.parametrize("options", [{}, {"group": "g"}])
@pytest.mark.parametrize("seed", range(4))
def test_a_rare_class_reaches_every_training_fold(study_of, options, seed):
    frame = table(seed=seed).assign(y=lambda f: np.where(f.y > 0, "up", "down"))
    frame.loc[frame.drop_duplicates("g").index[:5], "y"] = "rare"
    study = study_of(frame, test_size=0.5, **options)
    assert all(len(np.unique(study.sample.y[fitted])) == 3 for fitted, _ in sides(study))


def test_no_group_is_on_both_sides(study_of):
    frame = table()
    study = study_of(frame, group="g")
    assert (study.plan.record.scheme, study.plan.record.units, study.plan.random) == ("group", 40, False)
    assert "g" not in [variable.column for variable in study.sample.variables]
    for fitted, scored in sides(study):
        assert not set(frame.g[fitted]) & set(frame.g[scored])


def test_every_row_is_scored_from_earlier_rows_only(study_of):
    frame = table()
    study = study_of(frame, time="day")
    assert len(study.plan.test) == pytest.approx(120, abs=5)
    for fitted, scored in sides(study):
        assert frame.day[fitted].max() < frame.day[scored].min()
        assert not set(study.sample.units[fitted]) & set(study.sample.units[scored])


def test_areas_are_compact_and_whole(study_of):
    frame = table(2000)
    study = study_of(frame, coords=("east", "north"))
    assert 30 <= study.plan.record.units <= 100
    assert frame.groupby(study.sample.units)[["east", "north"]].agg(np.ptp).to_numpy().max() <= 32
    for fitted, scored in sides(study):
        assert not set(study.sample.units[fitted]) & set(study.sample.units[scored])


def test_areas_cut_no_group_and_no_isolated_patch(study_of):
    frame = table()
    study = study_of(frame, coords=("east", "north"), group="g")
    assert pd.Series(study.sample.units).groupby(frame.g).nunique().max() == 1
    patch = np.arange(600) % 12
    frame = frame.assign(east=patch % 4 * 16 + frame.east / 50 - 0.5, north=patch // 4 * 16 + frame.north / 50 - 0.5)
    assert pd.Series(study_of(frame, coords=("east", "north")).sample.units).groupby(patch).nunique().max() == 1


def test_degrees_are_places_on_a_sphere(study_of):
    points = space.to_points(np.array([179.5, -179.5, 0, 180]), np.array([0, 0, 89.5, 89.5]), True)
    straight = np.linalg.norm(points[::2] - points[1::2], axis=1)
    assert space.along_surface(straight, True) == pytest.approx([111.195, 111.195], abs=1e-3)
    frame = table().rename(columns={"east": "Longitude", "north": "Latitude"})
    frame.loc[0, "Latitude"] = -999
    study = study_of(frame, coords=("Latitude", "Longitude"))
    assert (study.plan.record.columns, study.plan.record.spherical) == (("Longitude", "Latitude"), True)
    assert study.data.rows_left_out == {"no_coordinates": 1}


@pytest.mark.parametrize("marks", [(False, True), (0, 1), ("train", "Test"), (None, "test"), ("train", "valid")])
def test_the_users_split_and_folds_are_used_exactly(study_of, marks):
    row = np.arange(200)
    frame = table(200).assign(part=[marks[int(k >= 150)] for k in row], fold=np.where(row < 150, row % 11 + 1, np.nan))
    study = study_of(frame, test_column="part", fold_column="fold")
    assert (study.plan.record.scheme, list(study.plan.test)) == ("given", list(range(150, 200)))
    assert [list(fold.held) for fold in study.plan.folds] == [list(range(k, 150, 11)) for k in range(11)]
    assert not {"part", "fold"} & {variable.column for variable in study.sample.variables}


def test_folds_alone_give_whole_folds_to_the_test(study_of):
    frame = table().assign(fold=np.arange(600) % 10)
    plan = study_of(frame, fold_column="fold").plan
    assert (frame.fold[plan.test].nunique(), frame.fold[plan.train].nunique(), len(plan.folds)) == (2, 8, 8)


def test_a_given_split_that_cuts_groups_is_noted(study_of):
    record = study_of(table().assign(part=np.arange(600) % 2), test_column="part", group="g").plan.record
    assert [(note.code, note.values) for note in record.notes] == [("given_split_shares_units", {"units": 40})]


def test_few_groups_are_all_cross_validated(study_of):
    record = study_of(table(), group="kind").plan.record
    assert (record.test_rows, record.folds, record.repeats) == (0, 3, 1)
    assert [note.code for note in record.notes] == ["too_few_units_for_test", "fewer_folds"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "half"}, "too few groups"),
        ({"group": "gg"}, "Did you mean 'g'"),
        ({"group": "y"}, "is the response"),
        ({"time": "kind"}, "no order"),
        ({"coords": ("east", "kind")}, "does not hold numbers"),
        ({"coords": ("east", "east")}, "twice"),
        ({"time": "day", "group": "g"}, "--validation time"),
        ({"validation": "spatial"}, "--coords"),
        ({"test_column": "kind"}, "holds 'm'"),
        ({"fold_column": "a"}, "the limit is"),
        ({"test_size": 0.999}, "Too few rows"),
    ],
)
def test_what_cannot_be_split_is_refused(study_of, options, message):
    frame = table().assign(half=np.arange(600) % 2)
    with pytest.raises(InputError, match=message):
        study_of(frame if "test_size" not in options else frame.assign(y=frame.half), **options)


@pytest.mark.parametrize("seed", range(6))
def test_a_dominant_group_neither_fills_nor_starves_the_test(study_of, seed):
    frame = table().assign(g=lambda f: f.g.where(f.index % 3 == 0, "most"))
    assert len(study_of(frame, group="g", seed=seed).plan.test) == pytest.approx(120, abs=10)


def test_a_response_that_varies_only_in_the_test_rows_is_refused(study_of):
    frame = table().sort_values("day").assign(y=["no"] * 560 + ["yes"] * 40)
    with pytest.raises(InputError, match="same in all the training rows"):
        study_of(frame)
