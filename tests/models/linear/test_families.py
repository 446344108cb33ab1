"""The fit of many classes and terms, which takes quasi-Newton steps."""

import numpy as np
from numpy.testing import assert_allclose
from statsmodels.discrete.discrete_model import MNLogit

from reporter.models.linear.families.choice import fit_family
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
