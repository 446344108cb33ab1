import numpy as np
import pytest
from sklearn import metrics as reference
from statsmodels.genmod.families import Binomial

from reporter.stats import losses, metrics
from reporter.stats.descriptive import systematic_sample
from reporter.stats.detection import expected_below

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.integers(1, 5, 200)


@pytest.mark.parametrize("power", [1, 1.5, 2])
def test_tweedie_deviance_agrees_with_scikit_learn(power):
    y, mean = RANDOM.poisson(2, 200) + (power == 2), RANDOM.gamma(2, 1, 200)
    expected = reference.mean_tweedie_deviance(y, mean, power=power)
    assert losses.tweedie_deviance(y, mean, power).mean() == pytest.approx(expected)


def test_binomial_deviance_agrees_with_statsmodels():
    share, mean = RANDOM.integers(0, 6, 200) / 5, RANDOM.uniform(0.1, 0.9, 200)
    assert losses.binomial_deviance(share, mean).sum() == pytest.approx(Binomial().deviance(share, mean))


def test_a_near_miss_on_a_scale_costs_less_than_a_far_one():
    assert losses.ranked_probability(np.zeros(3), np.eye(3)) == pytest.approx([0, 0.5, 1])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_weight_scores_as_so_many_copies(classes):
    score = metrics.classification_scores if classes else metrics.regression_scores
    y = RANDOM.integers(classes or 9, size=200) + (0.0 if classes else 1.0)
    predicted = RANDOM.dirichlet(np.ones(classes), 200).round(1) if classes else y + RANDOM.normal(size=200)
    copies = np.repeat(np.arange(200), WEIGHTS)
    assert score(y, predicted, WEIGHTS) == pytest.approx(score(y[copies], predicted[copies]))


def test_a_systematic_sample_gives_each_run_its_weighted_share():
    drawn = systematic_sample(WEIGHTS, np.arange(200))
    assert np.count_nonzero(drawn < 70) == pytest.approx(200 * WEIGHTS[:70].sum() / WEIGHTS.sum(), abs=1)


def test_values_below_a_limit_are_given_their_true_mean():
    true = RANDOM.lognormal(0, 1, 4000)
    below = true < 1
    assert expected_below(np.maximum(true, 1), below)[below] == pytest.approx(true[below].mean(), rel=0.04)
