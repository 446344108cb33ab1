"""The sentences about linear and penalised models follow their values."""

import re

import pytest

from reporter.models.linear.verdicts import judge_linear, judge_penalised
from reporter.render.text.plain import render_text
from reporter.results import linear as parts
from reporter.results.base import Interval
from reporter.results.drivers import Driver
from reporter.results.model import PlainResult
from tests.render.factory import column, make, result

MANY = [column(name) for name in "abcd"]


def contrast(size=None, **given):
    interval = size and Interval(estimate=size[0], lower=size[1], upper=size[2])
    return make(parts.Contrast, size=interval, **given)


def effect(variable="a", kind="numeric", **given):
    return make(parts.TermEffect, variable=variable, kind=kind, p_value=1e-5, **given)


def slope(size, outcome=None, **given):
    return effect(step=5.0, outcome=outcome, contrasts=[contrast(size, outcome=outcome)], **given)


def linear(**given):
    return judge_linear(parts.LinearResult(**{"basis": parts.Basis(method="all", rows=80, training_rows=80)} | given))


def penalised(**given):
    path = parts.PenaltyPath(lambdas=(1, 0.1, 0.01), error=(3, 2, 2), std_error=(1, 1, 1), kept=(0, 1, 2), traces=())
    defaults = {"lambda_min": 0.1, "lambda_1se": 0.1, "penalty": 0.1, "path": path, "terms": 2, "alpha": 0.5}
    return judge_penalised(make(parts.PenalisedResult, **defaults | given))


def kept(*names):
    return [parts.Kept(variable=name, strength=1) for name in names]


def say(model, key="linear", task="regression", others=None, **given):
    models = {"baseline": PlainResult(), **(others or {}), key: model}
    found = result(task, models=models, **{"best_model": key} | given)
    return render_text(f"models/{key}.md.j2", found, key=key, m=model).replace("\u00a0", " ")


@pytest.mark.parametrize(
    ("task", "scale", "found", "words"),
    [
        ("regression", "difference", slope((2, 1, 3)), "5 °C in a goes with y being 2.00 higher."),
        ("regression", "percent", slope((-12, -20, -4)), "y being 12.0% lower."),
        ("regression", "difference", slope((2, 1, 3), is_date=True), "a date 5 days later in a goes with"),
        ("binary", "odds_ratio", slope((0.5, 0.3, 0.8)), "0.500 times the odds that y is yes."),
        ("binary", "odds_ratio", slope((1e17, 40, 1e30)), "over 1,000 times the odds that y is yes."),
        ("multiclass", "odds_ratio", slope((3, 2, 4), "high"), "3.00 times the odds of high rather than low"),
    ],
)
def test_a_size_reads_on_its_scale(task, scale, found, words):
    model = linear(effects=[found], scale=scale, reference_class="low")
    assert words in say(model, task=task, columns=[column("a", unit="°C")], drivers=[Driver(name="a", direction="up")])


def test_a_small_p_value_gets_no_verdict_and_its_size_is_quoted_only_for_a_driver():
    text = say(linear(effects=[slope((2, 1, 3))]), drivers=())
    assert re.search(r"a \| \+5 \| \+2", text)
    assert not re.search("clearly|higher|p < |interval", text)


def test_the_ladder_agrees_with_the_verdict_and_owns_up_to_one_round():
    rungs = [
        parts.Rung(kind="mean", size=0, train=2, held_out=2),
        parts.Rung(kind="added", variable="a", size=1, train=1.4, held_out=1.5),
        parts.Rung(kind="all", size=2, train=1, held_out=1.7),
    ]
    ladder = parts.Ladder(rungs=rungs, enough=1)
    repeated = result().validation.model_copy(update={"repeats": 3})
    assert "the mark of overfitting" in say(linear(ladder=ladder, fit="overfitting"))
    assert "overfitting" not in say(linear(ladder=ladder, fit="neither"))
    assert "only the first round" in say(linear(ladder=ladder), validation=repeated, columns=MANY)
    assert "only the first round" not in say(linear(ladder=ladder), columns=MANY)


def test_a_stronger_penalty_is_never_said_to_keep_more_terms():
    given = {"lambda_1se": 1, "terms": 5, "terms_kept": 3, "kept": kept("a")}
    assert "and keeps 2 terms" in say(penalised(terms_kept_1se=2, **given), "lasso")
    assert "and keeps" not in say(penalised(terms_kept_1se=4, **given), "lasso")


def test_levels_are_compared_with_the_named_reference():
    contrasts = [
        contrast((-1, -1.5, -0.5), level="clay", rows=30),
        contrast((-4, -5, -3), level="peat", rows=9),
        contrast((9, -1, 19), level="loam", rows=3),
    ]
    text = say(linear(effects=[effect(kind="categorical", reference="sand", reference_rows=16, contrasts=contrasts)]))
    assert "One level has fewer than five rows" in text
    assert re.search(r"loam \| 3 \| \+9", text)


@pytest.mark.parametrize(
    ("basis", "words"),
    [
        ({"method": "all", "rows": 80}, "rest on all 80 training rows"),
        ({"method": "all", "rows": 50, "sampled": True}, "a random 50 of the 80 training rows"),
        ({"method": "complete", "rows": 61}, "the 61 rows with no missing value, out of 80"),
        ({"method": "imputed", "rows": 80, "imputations": 20}, "each missing value was drawn 20 times"),
        ({"method": "all", "rows": 80, "left_out": ("b",)}, "b is observed too rarely to impute"),
        ({"method": "untested", "rows": 80}, "come with no tests"),
    ],
)
def test_it_says_which_rows_the_table_rests_on(basis, words):
    assert words in say(linear(basis=parts.Basis(training_rows=80, **basis)))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"exact": True}, "reproduces y to rounding error"),
        ({"aliased": ("b",)}, "b is aliased"),
        ({"separated": ("b",)}, "Some values of b rule out"),
        ({"separated": ("b",), "completely_separated": True}, "without a single error"),
        ({"unseen": ("b",)}, "b has a level that training never saw"),
    ],
)
def test_each_caveat_appears_only_when_it_applies(given, words):
    effects = [slope((2, 1, 3))]
    assert words in say(linear(effects=effects, **given))
    assert words not in say(linear(effects=effects))


def test_the_share_of_variation_is_given():
    text = say(linear(summary=make(parts.Summary, r2=0.31, adjusted_r2=0.29, sigma=1.5)))
    assert "31% of the variation" in text


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"curvature_p": 1e-4, "curvature_share": 0.1}, "straight lines miss part of the pattern"),
        ({"white_p": 1e-4, "spread_ratio": 2.4}, "2.4 times as large at high fitted values"),
        ({"heteroscedasticity_p": 1e-4, "spread_ratio": 0.5}, "only 50% of that at low ones"),
        ({"influential": [make(parts.Influence, cooks_distance=1.7)]}, "strong pull on the coefficients"),
    ],
)
def test_what_the_residuals_show(given, words):
    calm = {"far_share": 0, "residuals": make(parts.Residuals), "influential": [make(parts.Influence)]}
    assert words in say(linear(diagnostics=make(parts.Diagnostics, **calm | given)))
    assert words not in say(linear(diagnostics=make(parts.Diagnostics, **calm)))


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"curvature_p": 1e-4, "curvature_share": 0.1}, "Read each coefficient as an average."),
        ({"white_p": 1e-4, "spread_ratio": 2.4}, "own prediction interval"),
        ({"influential": [make(parts.Influence, cooks_distance=1.7)]}, "for recording errors."),
    ],
)
def test_a_failed_diagnostic_gets_its_figure_and_ends_in_what_to_do(given, advice):
    calm = {"far_share": 0, "residuals": make(parts.Residuals), "influential": [make(parts.Influence)]}
    failed, passed = (say(linear(diagnostics=make(parts.Diagnostics, **calm | own))) for own in (given, {}))
    assert advice in failed and "Figure 1." in failed
    assert advice not in passed and "Figure" not in passed


def test_the_prose_uses_the_limits_of_the_check_and_of_the_robust_intervals():
    mild = {"influential": [make(parts.Influence, cooks_distance=0.63)], "white_p": 0.003, "spread_ratio": 2}
    model = linear(diagnostics=make(parts.Diagnostics, residuals=make(parts.Residuals), **mild))
    assert "no clear sign of uneven spread. No single row dominates the fit" in say(model)


@pytest.mark.parametrize(
    ("enough", "full", "words"),
    [
        (0, 2.1, "No set of predictors does clearly better"),
        (
            1,
            1.7,
            "stop helping after the first. By then the held-out RMSE has fallen from 2.00 to 1.50; with both it is",
        ),
        (1, 1.7, "1.70, although the training error goes on falling"),
        (2, 1.1, "keep helping: the held-out RMSE is 1.50 with one, and 1.10 with both"),
    ],
)
def test_where_the_ladder_stops(enough, full, words):
    rungs = [
        parts.Rung(kind="mean", size=0, train=2, held_out=2),
        parts.Rung(kind="added", variable="a", size=1, train=1.4, held_out=1.5),
        parts.Rung(kind="all", size=2, train=1, held_out=full),
    ]
    assert words in say(linear(ladder=parts.Ladder(rungs=rungs, enough=enough)))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "Cross-validation chose λ = 0.100."),
        ({"lambda_min": 0.01}, "the weakest penalty tried, λ = 0.0100"),
        ({"penalty": 0.25, "fixed": True}, "set to λ = 0.25; cross-validation would have chosen 0.100"),
        (
            {"lambda_1se": 1, "terms_kept_1se": 0},
            "1.00 comes within one standard error of the lowest error, and keeps no",
        ),
        ({"kept": ()}, "keeps none of the 2 terms"),
        ({"kept": kept("b"), "dropped": ("a",), "terms_kept": 1}, "keeps 1 of the 2 terms, from b, and drops a."),
        ({"sampled_rows": 30_000}, "a sample of 30,000 rows"),
    ],
)
def test_what_the_lasso_chose(given, words):
    assert words in say(penalised(**given), "lasso")


def test_the_elastic_net_is_set_against_the_lasso():
    lasso = {"lasso": penalised(kept=kept("a"), dropped=("b",))}
    assert "it adds b." in say(penalised(kept=kept("a", "b")), "elastic_net", others=lasso)
    assert "the same predictors as the LASSO" in say(lasso["lasso"], "elastic_net", others=lasso)


def test_side_by_side_terms_are_matched_by_meaning_and_not_by_spelling():
    number = {"term": "ab", "kind": "numeric", "variable": "ab"}
    level = {"term": "ab", "kind": "treatment", "variable": "a", "level": "b"}
    trend = {"term": "o.L", "kind": "polynomial", "variable": "o", "degree": 1}
    bend = trend | {"term": "o.Q", "degree": 2}
    plain = [parts.Coefficient(**t, estimate=v, standardised=v) for t, v in ((number, 1), (level, 2), (trend, 3))]
    shrunk = [
        parts.Weight(**t, estimate=v, standardised=v) for t, v in ((level, 1.5), (number, 0), (trend, 1), (bend, 1))
    ]
    models = {"linear": linear(coefficients=plain), "lasso": penalised(coefficients=shrunk)}
    text = render_text("sections/coefficients.md.j2", result(models=models, best_model="lasso"))
    assert "a: b | +2.00 | +1.50" in text
    assert "ab | +1.00 | dropped" in text
    assert "o (linear) | – | +1.00" in text


def test_the_appendix_has_rs_stars():
    rows = [parts.Coefficient(term=f"t{i}", kind="numeric", p_value=p) for i, p in enumerate((1e-4, 0.005, 0.03, 0.07))]
    text = render_text("sections/linear_summary.md.j2", result(models={"linear": linear(coefficients=rows)}))
    assert re.findall(r"^t\d .* \| (\S+)$", text, re.MULTILINE) == ["***", "**", "*", "."]
    related = linear(coefficients=rows, intervals="cluster", clusters=12)
    text = render_text("sections/linear_summary.md.j2", result(models={"linear": related}))
    assert "*" not in text and "12 related sets, so they overstate" in text
