import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from reporter.analyses.performance.confusion import summarise

CARET = json.loads((Path(__file__).parent / "fixtures" / "confusion.json").read_text())
BY_CLASS = {
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "Pos Pred Value": "positive_predictive_value",
    "Neg Pred Value": "negative_predictive_value",
    "F1": "f1",
    "Prevalence": "prevalence",
    "Detection Rate": "detection_rate",
    "Detection Prevalence": "detection_prevalence",
    "Balanced Accuracy": "balanced_accuracy",
}


def overall(confusion):
    return {
        "Accuracy": confusion.accuracy.estimate,
        "AccuracyLower": confusion.accuracy.lower,
        "AccuracyUpper": confusion.accuracy.upper,
        "AccuracyNull": confusion.no_information_rate,
        "AccuracyPValue": confusion.accuracy_p_value,
        "Kappa": confusion.kappa,
        "McnemarPValue": confusion.mcnemar_p_value,
    }


@pytest.mark.parametrize("name", CARET)
def test_agrees_with_caret(name):
    expected = CARET[name]
    counts = np.array(expected["counts"])
    confusion = summarise(counts, "abc"[: len(counts)], "test")
    assert overall(confusion) == {k: v and pytest.approx(v, rel=1e-9) for k, v in expected["overall"].items()}
    for ours, theirs in zip(confusion.classes, expected["classes"], strict=True):
        for label, field in BY_CLASS.items():
            if theirs[label] is not None:
                assert getattr(ours, field) == pytest.approx(theirs[label], rel=1e-9), label
            else:
                # caret leaves a few undefined that the counts do define, when a class has no catch or no row.
                assert getattr(ours, field) is None or ours.caught == 0


def test_the_tree_write_up_s_counts_give_its_statistics():
    # Its positive class is 0, so that class comes second here.
    confusion = summarise(np.array([[36, 15], [26, 76]]), ("1", "0"), "test")
    printed = [0.732, 0.6545, 0.8003, 0.5948, 0.0002754, 0.4279, 0.1183498]
    assert list(overall(confusion).values()) == pytest.approx(printed, rel=2e-4)
    (event,) = confusion.classes
    ours = [round(getattr(event, field), 4) for field in BY_CLASS.values() if field != "f1"]
    assert (event.name, ours) == ("0", [0.8352, 0.5806, 0.7451, 0.7059, 0.5948, 0.4967, 0.6667, 0.7079])


def test_mistakes_run_from_the_commonest():
    confusion = summarise(np.array([[30, 7, 0], [4, 22, 9], [0, 0, 15]]), "abc", "cv")
    assert [(m.observed, m.predicted, m.rows) for m in confusion.mistakes] == [
        ("c", "b", 9),
        ("b", "a", 7),
        ("a", "b", 4),
    ]
    assert confusion.mistakes[0].share == 9 / 24


@given(st.integers(2, 4).flatmap(lambda k: arrays(int, (k, k), elements=st.integers(0, 30))).filter(np.any))
def test_any_counts_give_strict_json_and_an_interval_around_the_accuracy(counts):
    confusion = summarise(counts, "abcd"[: len(counts)], "cv")
    assert confusion.accuracy.lower <= confusion.accuracy.estimate <= confusion.accuracy.upper
    assert type(confusion).model_validate_json(confusion.model_dump_json()) == confusion
