import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from reporter.analyses.performance import roc


def simulate(rows, seed=0, offset=0.0):
    rng = np.random.default_rng(seed)
    logits = rng.normal(offset, 1.5, rows)
    return rng.random(rows) < expit(logits), logits


@pytest.mark.parametrize("decimals", [1, 6])
def test_curves_agree_with_scikit_learn(decimals):
    event, logits = simulate(5000)
    chance = expit(logits).round(decimals)
    curve = roc.curve("yes", event, chance)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(event, chance))
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(event, chance))
    false_rate, sensitivity, _ = metrics.roc_curve(event, chance, drop_intermediate=False)
    points = set(zip(curve.false_positive_rate, curve.sensitivity, strict=True))
    assert (1, 1) in points
    assert points <= set(zip(false_rate, sensitivity, strict=True))
    assert len(points) <= roc.CURVE_POINTS


def test_a_threshold_counts_what_it_catches_and_misses():
    event, chance = np.array([1, 1, 1, 0, 0], bool), np.array([0.9, 0.5, 0.3, 0.6, 0.1])
    low, half, high = roc.thresholds(event, chance, [0.2, 0.5, 0.95], suggested=0.2)
    assert (low.caught, low.missed, low.false_alarms, low.suggested) == (3, 0, 1, True)
    assert (half.caught, half.missed, half.false_alarms, half.precision) == (1, 2, 1, 0.5)
    assert high.precision is None


def test_a_rare_event_is_offered_a_threshold_near_its_prevalence():
    event, logits = simulate(50_000, offset=-5)
    cuts = roc.candidate_thresholds(event.mean())
    assert 0.5 in cuts
    assert event.mean() / 3 < roc.best_threshold(event, expit(logits), cuts) < 3 * event.mean()


@pytest.mark.parametrize(
    ("slope", "shift", "verdict"),
    [(1, 0, "consistent"), (1, 1, "too_high"), (1, -1, "too_low"), (3, 0, "too_extreme"), (0.3, 0, "too_cautious")],
)
def test_calibration_names_the_fault(slope, shift, verdict):
    event, logits = simulate(2000)
    assert roc.calibration(event, expit(slope * logits + shift)).verdict == verdict


def test_true_chances_are_seldom_doubted():
    samples = (simulate(150, seed) for seed in range(100))
    assert sum(roc.calibration(event, expit(logits)).verdict != "consistent" for event, logits in samples) <= 3
