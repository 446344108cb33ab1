"""Scores for predictions. Each is NaN where it is undefined."""

import numpy as np

from reporter.stats.descriptive import one_hot
from reporter.stats.losses import log_loss


def regression_scores(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """`r2` is 1 − SSE/SST. `r2_corr` is caret's squared correlation, which ignores bias."""
    errors = np.abs(y - predicted)
    mse = float(np.mean(errors**2))
    varies = np.ptp(y) > 0
    return {
        "rmse": mse**0.5,
        "mse": mse,
        "mae": float(errors.mean()),
        "mape": float(100 * np.mean(errors / np.abs(y))) if np.all(y != 0) else np.nan,
        "r2": 1 - mse / float(y.var()) if varies else np.nan,
        "r2_corr": float(np.corrcoef(y, predicted)[0, 1] ** 2) if varies and np.ptp(predicted) > 0 else np.nan,
    }


def classification_scores(y: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """With more than two classes, AUC is the mean over classes against the rest and Brier the sum over classes."""
    classes = probabilities.shape[1]
    counts = confusion_counts(y, probabilities.argmax(axis=1), classes)
    observed = counts.sum(axis=0)
    present = np.flatnonzero(observed)
    squared = (probabilities - one_hot(y, classes)) ** 2
    areas = [auc(y == k, probabilities[:, k]) for k in ([1] if classes == 2 else present)]
    return {
        "log_loss": float(log_loss(y, probabilities).mean()),
        "accuracy": float(np.trace(counts) / len(y)),
        "balanced_accuracy": float(np.mean(np.diag(counts)[present] / observed[present])),
        "kappa": kappa(counts),
        "auc": float(np.mean(areas)),
        "brier": float(squared[:, 1].mean() if classes == 2 else squared.sum(axis=1).mean()),
    }


def confusion_counts(observed: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Rows are predicted and columns observed, as in caret."""
    return np.bincount(predicted * classes + observed.astype(np.intp), minlength=classes**2).reshape(classes, classes)


def kappa(counts: np.ndarray) -> float:
    """Cohen's kappa, (p₀ − pₑ) / (1 − pₑ)."""
    shares = counts / counts.sum()
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    return (float(np.trace(shares)) - chance) / (1 - chance) if chance < 1 else np.nan


def auc(event: np.ndarray, scores: np.ndarray) -> float:
    """The chance that an event outscores a non-event, ties counting half."""
    events, others = np.sort(scores[event]), np.sort(scores[~event])
    if not len(events) or not len(others):
        return np.nan
    below = np.searchsorted(others, events, "left") + np.searchsorted(others, events, "right")
    return float(below.mean() / 2 / len(others))
