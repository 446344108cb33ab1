"""The likelihoods' fits in their corners: many classes and terms, far rows, and zeros."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.discrete.discrete_model import MNLogit

from reporter.models.linear.families.choice import fit_family
from reporter.study.kinds import Amount, Count, plain_kind
from tests.models.linear.samples import training


def test_many_coefficients_under_a_vanishing_prior_are_those_of_statsmodels():
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 20))
    y = (x @ random.normal(0, 0.3, (20, 6)) + random.gumbel(size=(1500, 6))).argmax(axis=1)
    z = np.vstack([np.ones(1500), x.T])
    fit = fit_family(z, training({"x": x[:, 0]}, y, classes=6).sample, prior=1e-9)
    reference = MNLogit(y, z.T).fit(disp=False)
    assert_allclose(fit.coefficients, reference.params.T, atol=1e-5)
    assert_allclose(fit.bread, reference.cov_params(), atol=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "family"),
    [
        (plain_kind("AB"), sm.families.Binomial()),
        (Count(), sm.families.Poisson()),
        (Amount(variance_power=1), sm.families.Poisson()),
    ],
)
@pytest.mark.parametrize("far", [-200, -5000])
def test_a_far_row_that_is_fitted_as_zero_counts_for_nothing_and_warns_of_nothing(kind, family, far):
    random = np.random.default_rng(0)
    x = np.r_[far, random.normal(size=200)]
    y = np.minimum(random.poisson(np.exp(x)), 1 if kind.classes else 99)
    z = np.vstack([np.ones(len(x)), x])
    fit = fit_family(z, replace(training({"x": x}, y).sample, kind=kind))
    y = y / fit.likelihood.unit
    reference = sm.GLM(y[1:], z.T[1:], family).fit(tol=1e-12)
    assert_allclose(fit.parameters, reference.params, atol=1e-6)
    assert_allclose(fit.bread, reference.cov_params(), rtol=1e-4)
    assert 2 * fit.loss == pytest.approx(reference.deviance)
