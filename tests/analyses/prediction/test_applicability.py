import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from reporter.analyses.prediction.applicability import Applicability


@pytest.fixture
def study(study_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)) * [1, 100, 1], columns=["a", "b", "y"])
    return study_of(frame)


def test_the_threshold_and_the_area_follow_their_definitions(study):
    x = study.training.sample.x
    weights = np.array([3, 1]) / x.std(axis=0, ddof=1)
    z, new = x * weights, 2 * study.test.x
    held = np.concatenate([cdist(z[fold.held], z[fold.train]).min(axis=1) for fold in study.plan.folds])
    lower, upper = np.quantile(held, [0.25, 0.75])
    area = Applicability.learn(study.training, np.array([3.0, 1.0]))
    assert area.threshold == pytest.approx(upper + 1.5 * (upper - lower))
    outside = cdist(new * weights, z).min(axis=1) > area.threshold
    assert 0 < outside.mean() < 1
    assert list(area.outside(new)) == list(outside)


def test_only_predictors_that_matter_make_a_row_unlike_the_data(study):
    new = np.array([[0, 0], [9, 0], [0, 900], [np.nan, 0]])
    assert list(Applicability.learn(study.training, np.ones(2)).outside(new)) == [False, True, True, False]
    assert list(Applicability.learn(study.training, np.array([1.0, 0])).outside(new)) == [False, True, False, False]
