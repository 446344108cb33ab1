"""Contingency tables, long scales, assigned factors, and a response that stands alone."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from reporter.render.text.first_page import first_page
from reporter.render.text.plain import as_text


def cells(name):
    frame = pd.DataFrame(product(["dark", "fair", "red"], ["blue", "brown", "green"], ["tall", "short"]))
    frame.columns = ["hair", "eyes", "build"]
    return frame.assign(**{name: 5 + 30 * ((frame["hair"] == "dark") == (frame["eyes"] == "brown"))})


def test_a_contingency_table_is_reported_by_its_cases(result_of):
    result = result_of(cells("Freq"), "Freq")
    assert (result.response.name, result.response.weights.total) == ("eyes", cells("Freq")["Freq"].sum())
    assert result.explanatory.named == ("hair",)
    assert "counts the cases in each row" in as_text(first_page(result))


@pytest.mark.parametrize(("name", "options"), [("Freq", {"task": "count"}), ("count", {})])
def test_a_count_stays_the_response_unless_it_plainly_counts_cases(study_of, name, options):
    assert study_of(cells(name), name, **options).response.name == name


@pytest.mark.parametrize(("steps", "kind"), [(5, "ordinal"), (10, "quantity")])
def test_a_long_scale_is_told_by_its_averages(study_of, steps, kind):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=200), "score": random.integers(1, steps + 1, 200)})
    assert study_of(frame, "score").response.kind == kind


@pytest.mark.parametrize(("name", "role"), [("ozone", "treatment"), ("breed", "plain")])
def test_what_was_given_to_whole_animals_is_a_treatment(study_of, name, role):
    pig, week = np.divmod(np.arange(180), 6)
    y = week + np.random.default_rng(0).normal(size=180)
    frame = pd.DataFrame({"pig": pig + 1, "week": week + 1, name: np.where(pig % 2, "rich", "thin"), "y": y})
    assert study_of(frame, "y").roles.of(name).role == role


def test_a_response_that_stands_alone_is_described(result_of, study_of):
    inches = np.random.default_rng(0).integers(66, 88, 200)
    frame = pd.DataFrame({"inches": inches, "league": "east", "y": inches * 2.54})
    result = result_of(frame, "y")
    text = as_text(first_page(result))
    assert result.page.title.code == "title.alone"
    assert "varies too little" in text and "inches" in text
    assert result.page.prediction is None
    assert {key for key, model in result.models.items() if model.status != "skipped"} == {"baseline"}
    with pytest.raises(InputError, match="No predictor is left"):
        study_of(frame, "y", save_model=True)


def test_a_response_that_is_only_its_year_in_another_form_is_described(result_of):
    ages = np.sort(np.random.default_rng(0).exponential(10, 650).astype(int))
    result = result_of(pd.DataFrame({"year": 2004 - ages, "age": ages}), "age")
    assert result.validation.related_by == "time" and result.structure.contrast is None


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows)


@pytest.mark.parametrize(
    "levels",
    [
        ("very bad", "bad", "indifferent", "good", "very good"),
        ("Low risk", "Medium risk", "High risk"),
        ("none", "some", "marked"),
    ],
)
def test_classes_on_a_familiar_scale_keep_its_order(study_of, levels):
    frame = pd.DataFrame({"a": noise(200), "y": np.random.default_rng(1).choice(levels, 200)})
    response = study_of(frame, "y").response
    assert (response.kind, response.classes) == ("ordinal", levels)


def test_the_margin_of_a_table_of_counts_is_no_code_for_being_even(study_of):
    frame = pd.DataFrame(product(range(1, 7), ["no", "yes"]), columns=["v1", "y"])
    frame["Freq"] = np.where(frame["y"] == "yes", 50 + 20 * frame["v1"], 200 - 20 * frame["v1"])
    assert study_of(frame, "y").table.column("v1").kind == "numeric"


def test_the_only_common_class_is_set_against_the_rest(study_of):
    frame = pd.DataFrame({"a": noise(40), "y": ["oak"] * 32 + ["ash", "elm", "fir", "yew"] * 2})
    response = study_of(frame, "y").response
    assert (response.event, response.counts) == ("oak", (8, 32))


def test_many_numbers_bear_some_stray_text(study_of):
    frame = pd.DataFrame({"a": noise(200), "y": [*noise(186, 1).round(3), *(f"about {c}" for c in "abcdefghijklmn")]})
    assert study_of(frame.astype({"y": str}).rename(columns={"y": "height"}), "height").data.rows_used == 186


@pytest.mark.parametrize(("shared", "subjects"), [(False, 60), (True, 30)])
def test_subjects_numbered_afresh_in_each_centre_are_told_apart(study_of, shared, subjects):
    person = np.arange(240) // 4
    sex = np.random.default_rng(0).choice(["F", "M"], 60)[person % 30 if shared else person]
    frame = pd.DataFrame({"centre": person // 30 + 1, "id": person % 30 + 1, "sex": sex, "y": noise(240)})
    assert [own.count for own in study_of(frame, "y").design.strata if own.columns == ("id",)] == [subjects]


def test_a_number_within_each_unit_and_a_running_count_are_no_predictors(study_of):
    school, flag = np.arange(600) // 30, noise(600, 1) > 0
    frame = pd.DataFrame({"school": school + 1, "student": np.arange(600) % 30 + 3 * school, "a": noise(600, 2)})
    study = study_of(frame.assign(call_index=flag.cumsum(), y=noise(600)), "y")
    assert study.roles.having("identifier") == ("student", "call_index")


@pytest.mark.parametrize(("spelled", "role"), [(str.lower, "plain"), (str.title, "unit")])
def test_kinds_of_place_are_no_sites(study_of, spelled, role):
    place = np.repeat(np.arange(6), [50, 40, 30, 10, 5, 5])
    names = np.array([spelled(name) for name in ("ground", "shrub", "bank", "cliff", "bridge", "ledge")])
    frame = pd.DataFrame({"location": names[place], "cover": place % 2, "y": noise(140)})
    assert study_of(frame, "y").roles.of("location").role == role


@pytest.mark.parametrize(
    ("name", "given", "role"), [("irrigated", 30, "treatment"), ("irrigated", 22, "plain"), ("speed", 30, "plain")]
)
def test_what_was_done_to_exactly_half_is_a_treatment(study_of, name, given, role):
    frame = pd.DataFrame({name: np.where(np.arange(60) < given, "a", "b"), "x": noise(60, 1), "y": noise(60)})
    assert study_of(frame, "y").roles.of(name).role == role


@pytest.mark.parametrize(("units", "rows"), [(("feet", "metres"), 60), (("surgery", "maternity"), 100)])
def test_units_of_measurement_are_not_pooled(study_of, units, rows):
    frame = pd.DataFrame({"a": noise(100, 1), "unit": np.repeat(units, [60, 40])})
    assert study_of(frame.assign(width=np.repeat([43, 13], [60, 40]) + noise(100)), "width").data.rows_used == rows
