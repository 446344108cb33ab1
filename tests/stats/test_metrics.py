import numpy as np
import pytest
from sklearn import metrics as reference

from reporter.stats.metrics import classification_scores, regression_scores


def test_regression_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    y = random.uniform(1, 9, 200)
    predicted = y + 1 + random.normal(size=200)
    assert regression_scores(y, predicted) == pytest.approx(
        {
            "rmse": reference.root_mean_squared_error(y, predicted),
            "mse": reference.mean_squared_error(y, predicted),
            "mae": reference.mean_absolute_error(y, predicted),
            "mape": 100 * reference.mean_absolute_percentage_error(y, predicted),
            "r2": reference.r2_score(y, predicted),
            "r2_corr": reference.r2_score(y, np.polyval(np.polyfit(predicted, y, 1), predicted)),
        }
    )


def test_undefined_metrics_are_not_numbers():
    found = regression_scores(np.array([0.0, 1, 2]), np.ones(3))
    assert np.isnan([found["mape"], found["r2_corr"]]).all()


@pytest.mark.parametrize("classes", [2, 4])
def test_class_metrics_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    y = random.integers(0, classes, 300)
    weights = random.integers(1, 4, (300, classes)) + np.eye(classes)[y]
    chances = weights / weights.sum(axis=1, keepdims=True)
    called, scores = chances.argmax(axis=1), chances[:, 1] if classes == 2 else chances
    assert classification_scores(y.astype(float), chances) == pytest.approx(
        {
            "log_loss": reference.log_loss(y, chances),
            "accuracy": reference.accuracy_score(y, called),
            "balanced_accuracy": reference.balanced_accuracy_score(y, called),
            "kappa": reference.cohen_kappa_score(y, called),
            "auc": reference.roc_auc_score(y, scores, multi_class="ovr"),
            "brier": reference.brier_score_loss(y, scores),
        }
    )
