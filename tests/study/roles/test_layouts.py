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
