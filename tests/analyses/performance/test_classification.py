import re

import numpy as np
import pytest

from benchmarks.checks import analyse, clean
from reporter.analyses.performance.confusion import summarise
from reporter.render.text.plain import render_text
from reporter.results.classification import Classification, Threshold
from reporter.results.comparison import Comparison, Headline, Standing
from reporter.results.model import PlainResult
from tests.render.factory import make, result


def hand_built(test, cv=None, source="test", thresholds=()):
    task, classes = ("binary", ("no", "yes")) if len(test) == 2 else ("multiclass", ("low", "mid", "high"))
    parts = {
        name: summarise(np.array(counts), classes, name).model_copy(update={"thresholds": thresholds})
        for name, counts in (("train", test), ("cv", cv or test), ("test", test))
    }
    comparison = make(
        Comparison, headline=make(Headline, source=source), ranking=(make(Standing, model="forest"),), simplest="forest"
    )
    models = {"forest": PlainResult(classification=Classification(**parts))}
    return result(task, models=models, best_model="forest", comparison=comparison)


def section(*args, **given):
    return render_text("sections/classification.md.j2", hand_built(*args, **given))


def test_it_says_what_is_caught_and_how_many_flags_are_right():
    text = section([[76, 26], [15, 36]])
    assert "Of 100 cases where y is yes, the model caught 58; of 100 cases picked out, 71 were right." in text


def test_it_uses_the_rows_of_the_headline():
    assert "caught 90; of 100 cases picked out, 75" in section([[76, 26], [15, 36]], [[80, 10], [30, 90]], "cv")


def test_few_cases_are_counted_and_not_scaled_to_100():
    assert "1 of the 8 cases where y is yes; of the 3 cases it picked out, 1 was right." in section([[50, 7], [2, 1]])


def test_a_model_that_flags_nothing_says_so_and_offers_a_threshold():
    lower = make(Threshold, chance=0.05, flagged=100, caught=30, sensitivity=0.75, precision=0.3, suggested=True)
    text = section([[960, 40], [0, 0]], thresholds=(lower,))
    assert "catches none of those where y is yes" in text
    offer = render_text("words/classification.md.j2", hand_built([[960, 40], [0, 0]]), "at_threshold", lower)
    assert "would catch 75 in 100, with 30 in 100 of those right" in offer


def test_a_common_event_does_not_hide_the_rare_class():
    assert "also picked out 80% of the cases where y is no" in section([[10, 5], [40, 945]])
    assert "also picked out" not in section([[40, 5], [10, 945]])


def test_it_names_the_classes_most_often_confused():
    text = section([[30, 2, 0], [4, 22, 9], [0, 0, 0]])
    assert "take high for mid (9 rows, 100% of that class). The model never recognised high." in text
    assert "commonest mistake" not in section([[10, 0, 0], [0, 10, 0], [0, 0, 10]])


def test_imbalance_does_not_hide_behind_accuracy():
    flattered = render_text("sections/classification.md.j2", hand_built([[890, 95], [5, 10]]))
    assert "does not clearly do better" in flattered
    assert "Accuracy flatters it" in flattered
    sound = render_text("sections/classification.md.j2", hand_built([[450, 50], [50, 450]]))
    assert "clearly does better" in sound
    assert "Accuracy flatters" not in sound


@pytest.mark.parametrize(("classes", "test_size"), [(2, 0.2), (2, 0), (4, 0.2), (12, 0)])
def test_matrices_count_each_row_once_and_agree_with_the_scores(classes, test_size):
    frame = clean(0, 300)
    frame["y"] = [f"c{k}" for k in frame.y.rank(method="first").astype(int) * classes // 301]
    found = analyse(frame, test_size=test_size, repeats=2)
    model = found.models[found.best_model]
    classification = model.classification
    assert np.sum(classification.cv.counts) == found.validation.train_rows
    assert classification.train.accuracy.estimate == model.metrics.train["accuracy"]
    assert (classification.test is None) == (test_size == 0)
    assert len(classification.cv.curves) == (1 if classes == 2 else min(classes, 5))
    assert not re.search(r"\b(nan|None|not defined)\b", render_text("sections/classification.md.j2", found))
