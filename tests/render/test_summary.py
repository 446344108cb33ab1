"""The summary, accuracy, comparison and takeaways say what the result holds, and change when it changes."""

import numpy as np
import pytest

from reporter.analyses.performance.confusion import summarise
from reporter.analyses.performance.verdicts import judge
from reporter.render.tables import ReportColumn, ReportTable
from reporter.render.text.document import answer
from reporter.render.text.plain import render_text
from reporter.results.base import Interval, Note
from reporter.results.classification import Classification
from reporter.results.comparison import Comparison, Headline, PredictionRange, Standing
from reporter.results.drivers import Driver, EffectCurve, Explanation, Importance, Interaction
from reporter.results.findings import Check, Finding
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
    return make(EffectCurve, name=name, variable=name, **({"start": 0, "end": 2} | fields | given))


def report(task="regression", errors=ERRORS, tied=(), best="forest", effects=(), headline=None, extra=None, **given):
    lowest = min(errors.values())
    standings = [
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
        ranking=standings,
        simplest=tied[0] if tied else best,
        headline=Headline(**(figures | (headline or {}))),
        prediction_range=make(PredictionRange, nine_in_ten=1.44) if task == "regression" else None,
    )
    importance = (make(Importance, columns=("a",)),)
    explanation = make(Explanation, model=best, importance=importance, effects=effects, tested=7, **(extra or {}))
    return factory.result(
        task,
        columns=[column(name) for name in "abcdefgh"],
        models={
            key: make(ForestResult) if key == "forest" else PlainResult() for key in (*errors, "blend", "tree", "lasso")
        },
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
        ({}, "(0.530 to 0.730), against 0.920 for always guessing the average"),
        ({}, "Nine in ten were within 1.44"),
        ({}, "On average, y is 5.00. On the"),
        ({"source": "cv", "rows": 80}, "On 80 rows, hidden from the model a batch at a time"),
        ({"error": around(0.9201)}, "off by 0.9201 (0.820 to 1.02), against 0.9200"),
    ],
)
def test_the_headline_follows_its_figures(headline, expected):
    assert expected in text("accuracy", report(headline=headline))


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ({"skill": around(0.95, 0.01), "error": around(0.2)}, "Very well. Predictions are typically off by 0.20,"),
        ({"skill": around(0.5)}, "Moderately well. Predictions are typically off by 0.63, against 0.92 for guessing"),
        ({"skill": around(0.2)}, "Only roughly."),
        ({"skill": around(0.05)}, "No. Nothing here does reliably better than guessing."),
    ],
)
def test_page_one_grades_the_predictions(headline, expected):
    assert f"Can y be predicted? {expected}" in text("summary", report(headline=headline))


def test_accuracy_is_set_against_the_commonest_class():
    words = text("accuracy", report("binary", headline={"error": around(0.2, 0.05), "baseline_error": 0.4}))
    assert "right for 80% (75% to 85%), against 60% for always guessing the commonest class" in words


def test_no_signal_is_said_plainly_and_names_nothing():
    result = report(errors={"lasso": 1.98, "baseline": 2.0}, best="baseline")
    assert "Nothing here does reliably better" in text("summary", result)
    assert answer(result) == "No column clearly helps to predict y"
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
    assert expected in text("comparison", result)


def test_correlated_drivers_say_what_is_held_fixed():
    result = report(effects=[effect("a"), effect("b"), effect("c")])
    grouped = result.explanation.model_copy(update={"importance": (make(Importance, columns=("a", "b", "d")),)})
    words = text("comparison", result.model_copy(update={"explanation": grouped}))
    assert "a: at the same b, from 10 to 30" in words
    assert "b: at the same a, from" in words
    assert "c: from 10" in words


def test_a_result_with_no_associations_opens_with_its_drivers():
    result = report(effects=[effect(name) for name in "hgfedcb"])
    assert answer(result) == "The strongest predictors of y: h, g, f and 4 others"


@pytest.mark.parametrize(
    ("errors", "tied", "expected"),
    [
        (ERRORS, (), "Flexible models did better: the best linear one, the linear regression, has 30% more"),
        (ERRORS, (), "It is reliably ahead of the next, the linear regression, whose error is 30% higher"),
        (ERRORS | {"linear": 0.8}, (), "Linear models did better than trees"),
        (ERRORS | {"linear": 1.01}, ("linear",), "The linear regression is the simplest model that predicts as well"),
        (ERRORS | {"linear": 1.01}, ("linear",), "Neither the linear nor the tree-based models"),
    ],
)
def test_the_comparison_follows_the_ranking(errors, tied, expected):
    assert expected in text("comparison", report(errors=errors, tied=tied, best=min(errors, key=errors.get)))


def test_the_comparison_agrees_with_a_failed_check_of_straight_lines():
    given = {"errors": {"blend": 1.0, "forest": 1.1, "linear": 1.18, "baseline": 2.0}, "best": "blend"}
    curved = make(Check, code="non_linearity", outcome="failed")
    assert "Neither the linear" in text("comparison", report(**given))
    assert "Flexible models did better" in text("comparison", report(**given, checks=(curved,)))


def test_the_simplest_tie_is_offered_only_when_there_is_one():
    assert "The linear regression, which is simpler" in text("takeaways", report(tied=("linear",)))
    assert "which is simpler" not in text("takeaways", report())


def test_page_one_names_no_model():
    pulled = Finding(code="influence", severity="critical", values={"rows": 2})
    for result in (report(effects=[effect()], findings=[pulled]), report(best="baseline")):
        words = text("summary", result) + render_text("words/headline.md.j2", result)
        assert "forest" not in words and "regression" not in words


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([[760, 260], [150, 360]], "It caught 58% of the rows whose y is yes, and was right about 71% of those"),
        ([[50, 7], [2, 1]], "It caught 1 of the 8 rows whose y is yes, and raised 2 false alarms."),
        ([[10, 5], [40, 945]], "also picked out 80% of the others"),
    ],
)
def test_a_sentence_on_two_classes_has_shares_or_counts(counts, expected):
    matrix = summarise(np.array(counts), ("no", "yes"), "test")
    whole = report("binary")
    model = whole.models["forest"].model_copy(update={"classification": Classification(train=matrix, cv=matrix)})
    assert expected in text("accuracy", judge(whole.model_copy(update={"models": whole.models | {"forest": model}})))


def test_takeaways_sort_drivers_by_direction():
    effects = [effect("a"), effect("b", direction="down", change=-1), effect("c", direction="mixed", shape="hump")]
    words = text("takeaways", report(effects=effects))
    assert "y rises with a, and falls as b rises. It also varies with c." in words
    words = text("takeaways", report(effects=effects[::-1]))
    assert "y varies most with c. It rises with a, and falls as b rises. The full" in words


def test_an_interaction_and_a_disagreement_are_stated():
    found = Interaction(name="a", modifier="b", change_at_start=-0.5, change_at_end=3)
    effects = [effect("a"), effect("b", grid=(1, 2, 3), disagreeing=("linear",))]
    words = text("comparison", report(effects=effects, extra={"interaction": found}))
    assert "From 10 to 30, y falls by 0.50 where b is 1, but rises by 3.0 where b is 3." in words
    assert "The linear regression points the other way" in words


def explained(*importance, **given):
    whole = report(effects=[effect("a"), effect("b")])
    changed = whole.explanation.model_copy(update={"importance": importance, **given})
    return text("comparison", whole.model_copy(update={"explanation": changed}))


def bar(name, share, driver=True, **other_models):
    return Importance(columns=(name,), share=around(share), driver=driver, other_models=other_models)


def test_a_long_bar_that_is_no_driver_is_accounted_for():
    assert "c has a longer bar than the weakest driver" in explained(bar("a", 0.5), bar("c", 0.3, False), bar("b", 0.2))
    assert "longer bar" not in explained(bar("a", 0.5), bar("b", 0.2), bar("c", 0.1, False))


def test_models_that_agree_share_a_sentence():
    words = explained(bar("a", 0.5, linear=0.4, tree=0.4, lasso=0.1), bar("b", 0.2, linear=0.1, tree=0.1, lasso=0.3))
    assert "the linear regression and decision tree lean most on a. The LASSO leans more on b than on a." in words


def test_explaining_another_model_than_the_best_is_accounted_for():
    assert "is the blend, which ties with the random forest" in explained(bar("a", 0.5), model="blend")
    assert "which ties" not in explained(bar("a", 0.5))


def test_drivers_from_one_group_never_outnumber_their_candidates():
    assert "among so many candidates. Two predictors pass" in explained(bar("a", 0.5), tested=1)


@pytest.mark.parametrize(
    ("task", "error", "guessing", "grade"),
    [
        ("multiclass", 0.2, 0.93, "well"),
        ("multiclass", 0.44, 0.93, "moderately"),
        ("multiclass", 0.917, 0.98, "roughly"),
        ("binary", 0.14, 0.14, "on_average"),
        ("binary", 0.135, 0.14, "slightly"),
        ("regression", 0.5, 0.92, "moderately"),
        ("regression", 0.85, 0.92, "roughly"),
        ("regression", 0.95, 0.92, "on_average"),
    ],
)
def test_the_grade_is_no_higher_than_the_figures_beside_it(task, error, guessing, grade):
    result = report(task, headline={"error": around(error), "baseline_error": guessing})
    assert result.comparison.verdicts.grade == grade
    assert ("Predictions are" in text("summary", result)) == (grade not in ("on_average", "slightly"))


def test_a_label_opens_a_bullet_with_a_capital_and_a_bare_name_stays_as_typed():
    whole = report(effects=[effect("a"), effect("b")])
    columns = [c.model_copy(update={"label": "air temperature"}) if c.name == "a" else c for c in whole.data.columns]
    words = text("comparison", whole.model_copy(update={"data": whole.data.model_copy(update={"columns": columns})}))
    assert "Air temperature: from 10" in words and "b: from 10" in words


def test_a_cell_that_rounds_to_zero_has_no_sign():
    table = ReportTable([ReportColumn("Change", "signed", 2)], [[0.001], [-0.001], [0.01]])
    assert table.shown() == [("0.00",), ("0.00",), ("+0.01",)]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        (Note(code="task_assumed", values={"classes": False, "distinct": 6}), "--task classification"),
        (Note(code="transform_suggested", values={"transform": "sqrt"}), "--transform sqrt is worth trying"),
    ],
)
def test_choices_made_for_the_user_name_their_flag(note, expected):
    assert expected in text("testing", report(response=make(Response, name="y", notes=(note,))))
