"""The summary, comparison and takeaways say what the result holds, and change when it changes."""

import pytest

from reporter.render.text import render_text
from reporter.results.base import Interval, Note
from reporter.results.comparison import Comparison, Headline, PredictionRange, Standing
from reporter.results.drivers import Driver, Effect, Explanation, Importance, Interaction
from reporter.results.model import PlainResult
from reporter.results.response import Response
from reporter.results.trees import ForestResult
from tests.render import factory
from tests.render.factory import column, make

ERRORS = {"forest": 1.0, "linear": 1.3, "baseline": 2.0}


def around(value, reach=0.1):
    return Interval(estimate=value, lower=value - reach, upper=value + reach)


def effect(name="a", **given):
    fields = {"direction": "up", "shape": "steady", "grid": (10, 20, 30), "values": (1, 2, 3.5), "change": 2.5}
    return make(Effect, name=name, variable=name, **({"start": 0, "end": 2} | fields | given))


def report(task="regression", errors=ERRORS, tied=(), best="forest", effects=(), headline=None, extra=None, **given):
    lowest = min(errors.values())
    ranking = [
        make(
            Standing,
            model=key,
            cv=around(error),
            test=None,
            gap=around(error / lowest - 1, 0.05),
            ties=key in tied or error == lowest,
        )
        for key, error in sorted(errors.items(), key=lambda pair: pair[1])
    ]
    figures = {"source": "test", "rows": 1994, "error": around(0.63), "baseline_error": 0.92, "skill": around(0.5)}
    comparison = Comparison(
        metric="rmse" if task == "regression" else "log_loss",
        ranking=ranking,
        simplest=tied[0] if tied else best,
        headline=Headline(**(figures | (headline or {}))),
        prediction_range=make(PredictionRange, nine_in_ten=1.44) if task == "regression" else None,
    )
    importance = (make(Importance, columns=("a",)),)
    explanation = make(Explanation, model=best, importance=importance, effects=effects, tested=7, **(extra or {}))
    return factory.result(
        task,
        columns=[column(name) for name in "abcdefgh"],
        models={key: make(ForestResult) if key == "forest" else PlainResult() for key in errors},
        best_model=best,
        comparison=comparison,
        explanation=None if best == "baseline" else explanation,
        drivers=[Driver(name=e.name, direction=e.direction) for e in effects],
        **given,
    )


def text(section, result):
    return " ".join(render_text(f"sections/{section}.md.j2", result).split())


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ({}, "On the 1,994 rows kept aside for testing, predictions were typically off by 0.630"),
        (
            {},
            "(likely range 0.530 to 0.730), against 0.920 for always guessing the average. Nine in ten were within 1.44",
        ),
        ({"source": "cv", "rows": 80}, "On 80 rows, each predicted without having been seen"),
        ({"error": around(0.9201)}, "off by 0.9201 (likely range 0.820 to 1.02), against 0.9200"),
        ({"skill": around(0.95, 0.01)}, "can be predicted very well"),
        ({"skill": around(0.5)}, "can be predicted moderately well"),
        ({"skill": around(0.2)}, "can be predicted only roughly"),
        ({"skill": around(0.05)}, "could not confirm it"),
    ],
)
def test_the_headline_follows_its_figures(headline, expected):
    assert expected in text("summary", report(headline=headline))


def test_accuracy_is_set_against_the_commonest_class():
    words = text("summary", report("binary", headline={"error": around(0.2, 0.05), "baseline_error": 0.4}))
    assert "whether y is yes" in words
    assert "right for 80% (likely range 75% to 85%), against 60% for always guessing the commonest class" in words


def test_no_signal_is_said_plainly_and_names_nothing():
    result = report(errors={"lasso": 1.98, "baseline": 2.0}, best="baseline")
    assert "Nothing here predicts y" in text("summary", result)
    assert "strongest predictor" not in text("summary", result)
    assert "That difference could be chance" in text("comparison", result)
    assert "Use no model" in text("takeaways", result)


def test_a_large_gain_that_could_be_luck_blames_the_lack_of_data():
    assert "too little data to tell" in text("summary", report(best="baseline"))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "a: from 10 to 30, y rises by about 2.5."),
        ({"direction": "down", "change": -0.4}, "y falls by about 0.40."),
        ({"shape": "step", "turn": 14.0}, "by about 2.5, mostly in one step at about 14."),
        (
            {"shape": "hump", "direction": "mixed", "end": 1},
            "rises to a peak, then falls; it is about 2.5 higher at 20",
        ),
        ({"shape": "levels", "grid": (0, 1, 2), "levels": ("red", "green", "blue")}, "higher for blue than for red"),
        ({"together": ("b",)}, "a (which moves closely with b):"),
        ({"together": ("b",), "separable": False}, "a (or b; the data cannot tell which):"),
        ({"response_class": "yes", "values": (0.12, 0.3, 0.48)}, "the chance that y is yes rises from 12% to 48%."),
    ],
)
def test_an_effect_is_worded_from_its_curve(given, expected):
    result = report(effects=[effect(**given)])
    assert expected in text("summary", result)
    assert expected in text("comparison", result)


def test_every_driver_is_named_in_order():
    words = text("summary", report(effects=[effect(name) for name in "hgfedcb"]))
    assert "The strongest predictor is h, followed by g and f." in words
    assert "c and b also matter, but less" in words


@pytest.mark.parametrize(
    ("errors", "tied", "expected"),
    [
        (ERRORS, (), "Flexible models did better: the best of the linear kind, the linear regression, has 30% more"),
        (ERRORS, (), "It is clearly ahead of the next, the linear regression, whose error is 30% higher"),
        (ERRORS | {"linear": 0.8}, (), "Flexibility did not pay"),
        (ERRORS | {"linear": 1.01}, ("linear",), "The linear regression cannot be told apart from the random forest"),
        (ERRORS | {"linear": 1.01}, ("linear",), "Neither the linear nor the tree-based models"),
    ],
)
def test_the_comparison_follows_the_ranking(errors, tied, expected):
    assert expected in text("comparison", report(errors=errors, tied=tied, best=min(errors, key=errors.get)))


def test_the_simplest_tie_is_offered_only_when_there_is_one():
    assert "the simpler linear regression does about as well" in text("summary", report(tied=("linear",)))
    assert "simpler" not in text("summary", report())


def test_takeaways_sort_drivers_by_direction():
    effects = [effect("a"), effect("b", direction="down", change=-1), effect("c", direction="mixed", shape="hump")]
    assert "y rises with a; it falls with b. It also varies with c." in text("takeaways", report(effects=effects))


def test_an_interaction_and_a_disagreement_are_stated():
    found = Interaction(name="a", modifier="b", change_at_start=-0.5, change_at_end=3)
    effects = [effect("a"), effect("b", grid=(1, 2, 3), disagreeing=("linear",))]
    words = text("comparison", report(effects=effects, extra={"interaction": found}))
    assert "From 10 to 30, y falls by 0.50 where b is 1, but rises by 3.0 where that is 3." in words
    assert "The linear regression points the other way" in words


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        (Note(code="task_assumed", values={"classes": False, "distinct": 6}), "--task classification"),
        (Note(code="transform_suggested", values={"transform": "sqrt"}), "--transform sqrt is worth trying"),
    ],
)
def test_choices_made_for_the_user_name_their_flag(note, expected):
    assert expected in text("testing", report(response=make(Response, name="y", notes=(note,))))
