"""What the report says around each model, in the road map and in the appendix."""

import pytest

from reporter.render.tables import comparison
from reporter.render.text.names import Names
from reporter.render.text.plain import render_text
from reporter.results.comparison import Comparison, Headline, Standing
from reporter.results.model import PlainResult, Scores
from tests.render.factory import make, result


def scores(train, cv, test, r2=0.5):
    return Scores(train={"rmse": train}, cv={"rmse": cv, "r2": 0.25}, test={"rmse": test, "r2": r2} if test else None)


def scored(template, tested=True, **given):
    model = PlainResult(**{"metrics": scores(1.9, 2.0, tested and 2.1), "fit": "neither"} | given)
    ranking = [make(Standing, model=name, beats_baseline=True) for name in ("tree", "baseline")]
    models = {"baseline": PlainResult(metrics=scores(3.0, 3.1, tested and 3.2)), "tree": model}
    headline = make(Headline, source="test" if tested else "cv", rows=20)
    compared = make(Comparison, metric="rmse", ranking=ranking, simplest="tree", headline=headline)
    whole = result(models=models, comparison=compared, best_model="tree")
    return render_text(f"sections/{template}.md.j2", whole, key="tree", m=model)


def test_the_score_is_on_the_rows_that_page_one_quotes():
    assert "On the 20 test rows, its RMSE is 2.10, against 3.20 for guessing, and R² is 0.500." in scored("accuracy")
    assert "In cross-validation, its RMSE is 2.00, against 3.10 for guessing" in scored("accuracy", tested=False)


@pytest.mark.parametrize(
    ("given", "line", "sentence"),
    [
        ({}, "1.90 | 2.00 | 2.10 | 0.500 | neither overfits nor underfits", "No model overfits or underfits."),
        ({"fit": "overfitting"}, "| overfits", "The decision tree overfits"),
        ({"fit": "underfitting"}, "| underfits", "The decision tree underfits"),
        ({"metrics": scores(1.0, 2.0, 2.0)}, "1.00 | 2.00", "A low training error is no fault"),
        ({"metrics": scores(1.0, 2.0, 3.1)}, "2.00 | 3.10", "so plan on the larger figure"),
        ({"metrics": scores(4e-6, 2.0, 2.0)}, "almost 0 | 2.00", "Decision tree | almost 0"),
    ],
)
def test_the_verdict_on_fit_follows_the_result(given, line, sentence):
    assert line in scored("model_scores", **given)
    assert sentence in scored("comparison", **given)


def test_the_baseline_has_no_squared_correlation():
    flat = PlainResult(metrics=Scores(cv={"r2_corr": 0.5}))
    ranking = [make(Standing, model=name) for name in ("tree", "baseline")]
    whole = result(
        models={"baseline": flat, "tree": flat}, comparison=make(Comparison, ranking=ranking, simplest="tree")
    )
    assert [row[2] for row in comparison.scores(Names(whole), "metrics").rows] == [0.5, None]


def test_models_that_were_not_fitted_share_their_reason():
    failed = PlainResult(status="failed", reason="error", detail="ValueError: *no*")
    skipped = dict.fromkeys(("lasso", "tree"), PlainResult(status="skipped", reason="unweighted"))
    text = render_text("sections/models.md.j2", result(models={"my_svm": failed, **skipped}))
    assert "The my_svm model could not be fitted: it stopped with an error (ValueError: *no*)." in text
    assert "Each of the LASSO and decision tree was skipped: it cannot allow for weights" in text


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
