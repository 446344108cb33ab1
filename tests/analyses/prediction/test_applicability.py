import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from reporter.analyses.prediction.applicability import applicability


@pytest.fixture
def study(study_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)) * [1, 100, 1], columns=["a", "b", "y"])
    return study_of(frame)


def test_the_index_and_threshold_follow_their_definitions(study):
    x = study.training.sample.x
    weights = np.array([3, 1]) / x.std(axis=0, ddof=1)
    z, typical = x * weights, pdist(x * weights).mean()
    held = np.concatenate([cdist(z[fold.held], z[fold.train]).min(axis=1) for fold in study.plan.folds]) / typical
    lower, upper = np.quantile(held, [0.25, 0.75])
    found = applicability(study, study.test.x, {"a": 3, "b": 1})
    assert found.index == pytest.approx(cdist(study.test.x * weights, z).min(axis=1) / typical)
    assert found.threshold == pytest.approx(upper + 1.5 * (upper - lower))


def test_only_predictors_that_matter_make_a_row_unlike_the_data(study):
    new = np.array([[0, 0], [9, 0], [0, 900], [np.nan, 0]])
    assert list(applicability(study, new).outside) == [False, True, True, False]
    assert list(applicability(study, new, {"a": 1, "b": -0.1}).outside) == [False, True, False, False]
