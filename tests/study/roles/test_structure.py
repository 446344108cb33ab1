import numpy as np
import pandas as pd
import pytest

from benchmarks.splits import field, independent, patches, sites
from reporter.settings import Settings
from reporter.study.prepare import screen
from reporter.tables.read import read_table


def found(frame, response="y", **options):
    settings = Settings(response=response, **options)
    return screen(read_table(settings, frame), settings).structure


def plain(n=400, **columns):
    random = np.random.default_rng(0)
    return pd.DataFrame({"a": random.normal(size=n), "y": random.normal(size=n)} | columns)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("make", "relation"), [(independent, "random"), (sites, "group"), (patches, "spatial"), (field, "spatial")]
)
def test_planted_structure_is_found(make, relation, seed):
    assert found(make(np.random.default_rng(seed), 800)).relation == relation


@pytest.mark.parametrize("name", ["site", "PatientID", "subject_no", "userid", "sample_id"])
def test_a_repeated_identifier_is_a_group_and_no_predictor(name):
    structure = found(plain(**{name: np.arange(400) % 50 + 100}))
    assert (structure.relation, structure.columns, list(structure.excluded)) == ("group", (name,), [name])


@pytest.mark.parametrize(("name", "levels"), [("species", 30), ("region_id", 30), ("user_age", 50), ("site", 3)])
def test_an_ordinary_factor_is_no_group_however_strong(name, levels):
    level = np.arange(400) % levels
    frame = plain(**{name: level if name == "user_age" else [f"v{k}" for k in level]})
    assert found(frame.assign(y=frame.y + level)).relation == "random"


def test_recodings_and_totals_are_not_site_level_values():
    random = np.random.default_rng(0)
    first = random.integers(0, 20, 3000)
    second = first + random.integers(0, 6, 3000)
    frame = plain(3000, cm=first, inches=(first / 2.54).round(1), second=second, total=first + second)
    assert found(frame.assign(y=frame.y + first)).relation == "random"


def test_a_date_is_used_if_it_orders_the_rows_or_the_response_runs_along_it():
    frame = plain(day=pd.date_range("2021-01-01", periods=400))
    assert found(frame).relation == found(frame[::-1]).relation == "time"
    assert found(frame.rename(columns={"day": "birth_date"})).relation == "random"
    assert [note.code for note in found(frame.sample(frac=1, random_state=0)).notes] == ["unrelated"]
    assert found(frame.assign(y=frame.y.cumsum()).sample(frac=1, random_state=0)).relation == "time"


def test_a_smooth_trend_counts_only_if_no_predictor_carries_it():
    frame = field(np.random.default_rng(0), 1500)
    frame["y"] = frame.lat + np.random.default_rng(1).normal(size=1500)
    assert found(frame).relation == "spatial"
    structure = found(frame.assign(temp=frame.a / 20 - frame.lat))
    assert (structure.relation, structure.notes[0].columns) == ("random", ("lon", "lat"))


@pytest.mark.parametrize(
    "names",
    [("decimalLongitude", "decimalLatitude"), ("Easting", "Northing"), ("UTMX", "UTMY"), ("x_coord", "y_coord")],
)
def test_coordinates_are_known_by_their_usual_names(names):
    frame = field(np.random.default_rng(0), 500).rename(columns=dict(zip(("lon", "lat"), names, strict=True)))
    assert found(frame).columns == names


def test_coordinates_that_many_rows_lack_are_pointed_out_and_not_used():
    frame = field(np.random.default_rng(0), 800)
    frame.loc[:199, "lon"] = np.nan
    structure = found(frame)
    assert (structure.relation, structure.notes[0].code, structure.notes[0].values["rows"]) == (
        "random",
        "structure_ignored",
        200,
    )


def test_validation_overrides_what_was_found():
    assert found(sites(np.random.default_rng(0), 400), validation="random").relation == "random"
    assert found(independent(np.random.default_rng(0), 400), validation="spatial").columns == ("lon", "lat")


@pytest.mark.parametrize(
    ("path", "response", "relation"),
    [
        ("data/california_housing.csv", "median_house_value", "spatial"),
        ("data/meuse.rda", "zinc", "spatial"),
        ("data/bike_day.csv", "cnt", "time"),
        ("data/bike_hour.csv", "cnt", "time"),
        ("data/grouseticks.rds", "TICKS", "group"),
        ("cases/model_repeated_sites.csv", "bfi", "group"),
        ("data/watersheds.rds", "bfi_mean", "random"),
        ("data/penguins.csv", "species", "random"),
        ("data/diamonds.rds", "price", "random"),
        ("data/ames.csv", "SalePrice", "random"),
        ("data/titanic.csv", "Survived", "random"),
        ("data/telco_churn.csv", "Churn", "random"),
    ],
)
def test_real_tables(shared, path, response, relation):
    assert found(None, response, data=str(shared / path)).relation == relation


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"year": "%Y", "month": "%m", "day": "%d"}, "year-month-day"),
        ({"Year": "%Y", "Month": "%b"}, "Year-Month"),
    ],
)
def test_a_date_in_parts_orders_the_rows(study_of, parts, name):
    days = pd.date_range("2021-03-01", periods=400, freq="2D")
    study = study_of(plain(**{part: days.strftime(form) for part, form in parts.items()}))
    assert (study.plan.record.related_by, study.plan.record.columns) == ("time", (name,))
    assert days[study.plan.train].max() < days[study.plan.test].min()
    assert name not in {variable.column for variable in study.sample.variables}


def test_repeated_measures_are_groups_under_any_name_but_a_varied_setting_is_not():
    level, week = np.divmod(np.arange(400), 10)
    frame = plain(newt=level, week=week)
    assert found(frame.assign(y=frame.y + np.random.default_rng(1).normal(size=40)[level])).columns == ("newt",)
    assert found(frame.assign(y=frame.y + level / 10)).relation == "random"
