"""Against R: tests/fixtures/linear/make.R."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.models.linear.samples import effect, fit, fixture, values

PENALISED = ["lasso", "elastic_net", "ridge"]
TABLES = ["regression", "binary", "multiclass", "wide"]


@pytest.mark.parametrize("table", ["regression", "binary"])
def test_the_coefficient_table(table):
    rows, r = fixture(table)
    found = fit("linear", rows).result
    assert [row.term for row in found.coefficients] == r["linear"]["term"]
    for field in ("estimate", "std_error", "p_value"):
        assert_allclose(
            values(found.coefficients, field), r["linear"][field], rtol=1e-5 if field == "p_value" else 1e-6
        )
    assert found.summary.aic == pytest.approx(r["linear"]["aic"])
    assert_allclose(values(found.diagnostics.influential, "cooks_distance"), r["linear"]["cooks"], rtol=1e-6)


def test_the_rest_of_the_least_squares_summary():
    rows, r = fixture("regression")
    found, r = fit("linear", rows).result, r["linear"]
    for field in ("sigma", "r2", "adjusted_r2", "bic"):
        assert getattr(found.summary, field) == pytest.approx(r[field])
    assert found.summary.overall.statistic == pytest.approx(r["f"])
    assert_allclose(found.summary.residual_quantiles, r["quantiles"], rtol=1e-6)
    assert_allclose([effect(found, v.name).test.p_value for v in rows.sample.variables], r["drop1"], rtol=1e-6)
    assert_allclose([level.mean.estimate for level in effect(found, "grade").means], r["grade_means"], rtol=1e-6)
    checks = found.diagnostics
    assert next(entry.vif for entry in checks.inflation if entry.variable == "a") == pytest.approx(r["vif_a"])
    assert checks.influential[0].row + 1 == r["most_influential"]
    assert (checks.heteroscedasticity_p, checks.curvature_p) == pytest.approx((r["breusch_pagan"], r["reset"]))


def test_multinomial_coefficients():
    rows, r = fixture("multiclass")
    found = fit("linear", rows).result
    assert_allclose(values(found.coefficients, "estimate"), r["linear"]["estimate"], rtol=1e-3, atol=1e-5)
    assert_allclose(values(found.coefficients, "std_error"), r["linear"]["std_error"], rtol=1e-4)
    assert found.summary.deviance == pytest.approx(r["linear"]["deviance"])


@pytest.mark.parametrize("table", ["binary", "multiclass"])
def test_predictions_come_from_the_model_that_is_reported(table):
    rows, r = fixture(table)
    chances = fit("linear", rows).predict(rows.sample.x)[np.arange(len(rows.sample)), rows.sample.y.astype(int)]
    assert -2 * np.log(chances).sum() == pytest.approx(r["linear"]["deviance"], rel=1e-7)


@pytest.mark.parametrize("key", PENALISED)
@pytest.mark.parametrize("table", TABLES)
def test_the_path_and_its_cross_validation(table, key):
    rows, r = fixture(table)
    found, r = fit(key, rows).result, r[key]
    # Least squares takes glmnet's very steps. For classes the solvers differ, within glmnet's tolerance.
    slack, rtol = (1, 2e-3) if rows.sample.classes else (0, 1e-6)
    steps = min(len(found.path.lambdas), len(r["lambdas"]))
    assert abs(len(found.path.lambdas) - len(r["lambdas"])) <= slack
    assert_allclose(found.path.lambdas[:steps], r["lambdas"][:steps], rtol=1e-8)
    assert_allclose(found.path.error[1:steps], r["cvm"][1:steps], rtol=rtol)
    assert_allclose(found.path.std_error[1:steps], r["cvsd"][1:steps], rtol=10 * rtol)
    assert (found.lambda_min, found.lambda_1se) == pytest.approx((r["lambda_min"], r["lambda_1se"]))


@pytest.mark.parametrize("key", PENALISED)
@pytest.mark.parametrize("table", TABLES)
def test_coefficients_at_a_given_penalty(table, key):
    rows, r = fixture(table)
    found = fit(key, replace(rows, folds=rows.folds[:2]), **{"lambda": r[key]["lambda_min"]}).result
    estimates, expected = values(found.coefficients, "estimate"), np.array(r[key]["estimates"])
    # With several classes, only differences between their intercepts mean anything.
    slopes = np.array([row.kind != "intercept" or row.outcome is None for row in found.coefficients])
    assert_allclose(estimates[slopes], expected[slopes], rtol=1e-3, atol=1e-6)
    assert ((estimates == 0) == (expected == 0))[slopes].all()
    assert found.fixed
