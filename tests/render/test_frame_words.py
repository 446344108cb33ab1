"""What the report says around each model, in the road map and in the appendix."""

import pytest

from reporter.render.text.plain import render_text
from reporter.results.comparison import Comparison, Standing
from reporter.results.model import PlainResult, Scores
from tests.render.factory import make, result


def scores(train, cv, test, r2=0.5):
    return Scores(train={"rmse": train}, cv={"rmse": cv, "r2": 0.25}, test={"rmse": test, "r2": r2} if test else None)


def said(key="tree", beats=True, tested=True, **given):
    model = PlainResult(**{"metrics": scores(1.9, 2.0, tested and 2.1), "fit": "neither"} | given)
    ranking = [make(Standing, model=name, beats_baseline=beats) for name in ("boosting", key)]
    models = {"baseline": PlainResult(metrics=scores(3.0, 3.1, tested and 3.2)), key: model}
    whole = result(models=models, comparison=make(Comparison, metric="rmse", ranking=ranking))
    return render_text("sections/model_scores.md.j2", whole, key=key, m=model)


def test_the_score_is_the_test_score_if_there_is_one():
    assert "On the 20 test rows, its RMSE is 2.10, against 3.20 for the baseline, and R² is 0.500." in said()
    assert "In cross-validation, its RMSE is 2.00, against 3.10 for the baseline, and R² is 0.250" in said(tested=False)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "1.90 on the rows that it learned from and 2.00 in cross-validation, so it neither overfits"),
        ({"fit": "overfitting"}, "so it overfits"),
        ({"fit": "underfitting"}, "It underfits: even on its own rows, it does worse than the boosting model"),
        ({"beats": False}, "not clearly better than the baseline"),
        ({"key": "forest", "out_of_bag": True, "metrics": scores(1.0, 2.0, 2.0)}, "2.00 out of bag. Such a gap"),
        ({"metrics": scores(1.0, 2.0, 2.0)}, "at no clear cost"),
        ({"metrics": scores(1.0, 2.0, 3.1)}, "its much larger error on the test rows calls for care"),
        ({"metrics": scores(4e-6, 2.0, 2.0)}, "RMSE is almost zero on the rows"),
        ({"original_metrics": scores(7.0, 8.0, 9.0)}, "In the original units, the test RMSE is 9.00"),
    ],
)
def test_the_verdict_follows_the_result(given, words):
    assert words in said(**given)


def test_a_model_that_was_not_fitted_has_a_reason_and_no_score():
    failed = PlainResult(status="failed", reason="error", detail="ValueError: *no*")
    text = render_text("sections/models.md.j2", result(models={"my_svm": failed}))
    assert "The my_svm model could not be fitted: it stopped with an error (ValueError: *no*)." in text
    assert "RMSE" not in text


def test_cubist_without_its_extra_is_one_line_in_the_appendix():
    whole = result(models={"cubist": PlainResult(status="skipped", reason="not_installed")})
    assert "Cubist" not in render_text("sections/models.md.j2", whole)
    assert render_text("sections/reproducing.md.j2", whole).count("Cubist") == 1


def test_the_road_map_counts_what_was_fitted():
    models = {"baseline": PlainResult(), "tree": PlainResult(), "linear": PlainResult(status="skipped")}
    text = render_text("sections/roadmap.md.j2", result(models=models))
    assert "100 rows and 2 predictors" in text and "One model was fitted" in text
    assert "Only the baseline" in render_text("sections/roadmap.md.j2", result())


def test_the_glossary_has_only_terms_that_the_report_uses():
    plain = render_text("sections/glossary.md.j2", result())
    classes = render_text("sections/glossary.md.j2", result("binary", models={"lasso": PlainResult()}))
    assert "Residual." in plain and "Odds." not in plain and "Penalty." not in plain
    assert "Residual." not in classes and "Odds." in classes and "Penalty." in classes
