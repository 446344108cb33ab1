"""Whether a model predicts held-out rows better than guessing, by more than chance."""

import numpy as np

from reporter.analyses.performance.predictions import Predicted
from reporter.stats.clustered import Estimate, log_ratio, mean
from reporter.study.sample import Sample

# On a large table every difference is significant. One under half a percent still changes no decision.
NEGLIGIBLE_GAP = 0.005

# One-sided, and strict because the best of a dozen tuned models is tested. benchmarks/claims.py measures the result.
_LOSS_LEVEL = 0.01
_SLOPE_LEVEL = 0.005


def beats_baseline(sample: Sample, model: Predicted, baseline: Predicted) -> bool:
    """Its loss must be lower, and either that gain or the slope of the responses on its predictions must be clear."""
    guessed, own = (sample.losses(part.values, part.rows) for part in (baseline, model))
    gain = log_ratio(guessed, own, model.rows, sample.units)
    if gain.value <= NEGLIGIBLE_GAP:
        return False
    return gain.p_positive < _LOSS_LEVEL or _slope(sample, model, baseline).p_positive < _SLOPE_LEVEL


def _slope(sample: Sample, model: Predicted, baseline: Predicted) -> Estimate:
    """How far responses follow the model where it departs from the baseline, after Clark and West (2007).

    The standard error is the larger of the classical and the cluster-robust one. Its variance is doubled, because in
    cross-validation each pair of rows meets twice, once on either side.
    """
    y = sample.y[model.rows]
    observed = sample.kind.target(y)
    departure, surprise = ((values - baseline.values).reshape(len(y), -1) for values in (model.values, observed))
    if (weights := sample.observations(model.rows).row_weights) is not None:
        departure, surprise = (values * np.sqrt(weights / weights.mean())[:, None] for values in (departure, surprise))
    spread = np.mean(np.sum(departure**2, axis=1))
    slope = np.mean(np.sum(departure * surprise, axis=1)) / spread
    residual = surprise - slope * departure
    robust = mean(np.sum(departure * residual, axis=1), model.rows, sample.units)
    classical = np.sum((departure.T @ departure) * (residual.T @ residual)) / len(y) ** 2 / len(np.unique(model.rows))
    return Estimate(float(slope), float(np.sqrt(2 * np.maximum(robust.error**2, classical)) / spread), robust.freedom)
