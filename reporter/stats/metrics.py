"""Scores for predictions, with rows weighted if weights are given. Each is NaN where it is undefined."""

import numpy as np

from reporter.stats.descriptive import one_hot
from reporter.stats.losses import log_loss

Weights = np.ndarray | None


def regression_scores(y: np.ndarray, predicted: np.ndarray, weights: Weights = None) -> dict[str, float]:
    """`r2` is 1 − SSE/SST. `r2_corr` is caret's squared correlation, which ignores bias."""
    errors = np.abs(y - predicted)
    mse = float(np.average(errors**2, weights=weights))
    varies = np.ptp(y) > 0
    (total, shared), (_, own) = np.cov(y, predicted, aweights=weights, ddof=0) if varies else np.zeros((2, 2))
    return {
        "rmse": mse**0.5,
        "mse": mse,
        "mae": float(np.average(errors, weights=weights)),
        "mape": float(100 * np.average(errors / np.abs(y), weights=weights)) if np.all(y != 0) else np.nan,
        "r2": float(1 - mse / total) if varies else np.nan,
        "r2_corr": float(min(shared / total * shared / own, 1)) if varies and np.ptp(predicted) > 0 else np.nan,
    }


def classification_scores(y: np.ndarray, probabilities: np.ndarray, weights: Weights = None) -> dict[str, float]:
    """With more than two classes, AUC is the mean over classes against the rest and Brier the sum over classes."""
    classes = probabilities.shape[1]
    counts = confusion_counts(y, probabilities.argmax(axis=1), classes, weights)
    observed = counts.sum(axis=0)
    present = np.flatnonzero(observed)
    squared = (probabilities - one_hot(y, classes)) ** 2
    areas = [auc(y == k, probabilities[:, k], weights) for k in ([1] if classes == 2 else present)]
    return {
        "log_loss": float(np.average(log_loss(y, probabilities), weights=weights)),
        "accuracy": float(np.trace(counts) / counts.sum()),
        "balanced_accuracy": float(np.mean(np.diag(counts)[present] / observed[present])),
        "kappa": kappa(counts),
        "auc": float(np.mean(areas)),
        "brier": float(np.average(squared[:, 1] if classes == 2 else squared.sum(axis=1), weights=weights)),
    }


def confusion_counts(observed: np.ndarray, predicted: np.ndarray, classes: int, weights: Weights = None) -> np.ndarray:
    """Rows are predicted and columns observed, as in caret."""
    return np.bincount(predicted * classes + observed.astype(np.intp), weights, classes**2).reshape(classes, classes)


def kappa(counts: np.ndarray) -> float:
    """Cohen's kappa, (p₀ − pₑ) / (1 − pₑ)."""
    shares = counts / counts.sum()
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    return (float(np.trace(shares)) - chance) / (1 - chance) if chance < 1 else np.nan


def auc(event: np.ndarray, scores: np.ndarray, weights: Weights = None) -> float:
    """The chance that an event outscores a non-event, ties counting half."""
    if event.all() or not event.any():
        return np.nan
    weights, codes = np.ones(len(event)) if weights is None else weights, np.unique(scores, return_inverse=True)[1]
    events, others = np.bincount(codes, weights * event), np.bincount(codes, weights * ~event)
    return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))
