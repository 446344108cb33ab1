import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError


def table(y):
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(y)), "y": y})


def codes(result):
    return [note.code for note in result.response.notes]


@pytest.mark.parametrize(
    ("values", "event", "assumed"),
    [
        ([0] * 10 + [1] * 30, "1", False),
        (["No"] * 10 + ["Yes"] * 30, "Yes", False),
        (["stayed"] * 30 + ["left"] * 10, "left", True),
        ([1] * 30 + [2] * 10, "2", True),
    ],
)
def test_the_event_is_the_affirmative_level_or_else_the_rarer(study_of, values, event, assumed):
    study = study_of(table(values))
    assert (study.sample.task, study.response.event) == ("binary", event)
    assert ("event_assumed" in codes(study)) == assumed
    assert study.sample.y.sum() == sum(str(value) == event for value in values)


def test_positive_overrides_the_event(study_of):
    study = study_of(table([0] * 10 + [1] * 30), positive="0")
    assert (study.response.classes, study.response.counts) == (("1", "0"), (30, 10))


@pytest.mark.parametrize(
    ("counts", "task"),
    [({1: 70, 2: 76, 3: 17, 5: 13, 6: 9, 7: 40}, "multiclass"), ({3: 5, 4: 20, 5: 90, 6: 80, 7: 30}, "regression")],
)
def test_a_few_integers_are_a_stated_guess_that_task_overrides(study_of, counts, task):
    frame = table(np.repeat(list(counts), list(counts.values())))
    guessed = study_of(frame)
    assert guessed.sample.task == task
    assert "task_assumed" in codes(guessed)
    other = "regression" if task == "multiclass" else "multiclass"
    told = study_of(frame, task=other)
    assert told.sample.task == other
    assert "task_assumed" not in codes(told)


def test_rows_without_a_response_or_in_a_tiny_class_are_counted(study_of):
    study = study_of(table(["a"] * 20 + ["b"] * 20 + ["c"] * 20 + ["d"] + [None] * 4))
    assert study.data.rows_left_out == {"no_response": 4, "rare_class": 1}
    assert (study.data.rows_read, study.data.rows_used, study.response.classes) == (65, 60, ("a", "b", "c"))


def test_dropping_incomplete_rows_is_counted_and_keeps_the_event(study_of):
    frame = table(["left"] * 25 + ["stayed"] * 35)
    frame.loc[30:49, "x"] = np.nan
    study = study_of(frame, missing="drop")
    assert study.data.rows_left_out == {"incomplete": 20}
    assert (study.response.event, study.response.counts) == ("left", (15, 25))


def test_a_transform_is_applied_and_a_skewed_response_gets_a_suggestion(study_of):
    frame = table(np.exp(np.random.default_rng(1).normal(size=300)))
    assert study_of(frame, task="regression").response.notes[0].values == {"transform": "log"}
    study = study_of(frame, transform="log10")
    np.testing.assert_allclose(10**study.sample.y, frame["y"])
    np.testing.assert_allclose(study.observed, frame["y"])


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([2.5] * 30, {}, "constant"),
        (np.arange(6) / 2, {}, "Too few rows"),
        (np.arange(30) / 2, {"transform": "log"}, "needs values above 0"),
        (["a", "b", "c"] * 10, {"positive": "a"}, "needs two classes"),
        (["yes", "no"] * 15, {"positive": "yess"}, "Did you mean 'yes'"),
        (["yes", "no"] * 15, {"task": "regression"}, "needs numbers"),
        (["no"] * 29 + ["yes"], {}, "class 'yes'"),
    ],
)
def test_a_response_that_cannot_be_modelled_gets_one_message(study_of, values, options, message):
    with pytest.raises(InputError, match=message):
        study_of(table(values), **options)
