"""What predicted chances are worth at every threshold, and whether they come true as often as they say."""

import numpy as np
from scipy import special

from reporter.analyses.performance.confusion import clopper_pearson, share
from reporter.results.classification import Calibration, CalibrationBin, CalibrationVerdict, RocCurve, Threshold
from reporter.study.disclosure.cells import joined

CURVE_POINTS = 120
USUAL_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# Gaps between predicted and observed shares that are smaller than this change no decision, however many rows show them.
NEGLIGIBLE_GAP = 0.02


def curve(name: str, event: np.ndarray, chances: np.ndarray) -> RocCurve:
    """Needs both events and others."""
    from sklearn import metrics

    false_rate, sensitivity = (rate[1:] for rate in metrics.roc_curve(event, chances, drop_intermediate=False)[:2])
    precision = metrics.precision_recall_curve(event, chances)[0][-2::-1]
    # Points evenly spaced along the ROC curve keep its shape at any number of rows.
    along = sensitivity + false_rate
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], CURVE_POINTS)))
    return RocCurve(
        name=name,
        false_positive_rate=false_rate[kept].tolist(),
        sensitivity=sensitivity[kept].tolist(),
        precision=precision[kept].tolist(),
        auc=metrics.auc(np.append(0, false_rate), np.append(0, sensitivity)),
        average_precision=metrics.average_precision_score(event, chances),
        prevalence=float(event.mean()),
    )


def candidate_thresholds(prevalence: float) -> list[float]:
    """Round thresholds, with lower ones for a rare event and higher ones for a common one."""
    fine = [step * 10.0**power for power in range(-4, -1) for step in (1, 2, 5)]
    low = [chance for chance in fine if chance >= prevalence / 4][:6]
    high = [1 - chance for chance in fine if chance >= (1 - prevalence) / 4][:6]
    usual = USUAL_THRESHOLDS[::2] if len(low + high) > 3 else USUAL_THRESHOLDS
    return sorted([*low, *usual, *high])


def thresholds(event: np.ndarray, chances: np.ndarray, cuts: list[float], suggested: float | None) -> list[Threshold]:
    """A row is flagged when its chance is above the cut."""
    events, others = int(event.sum()), int((~event).sum())
    table = []
    for cut in cuts:
        above = chances > cut
        flagged, caught = int(above.sum()), int(event[above].sum())
        table.append(
            Threshold(
                chance=cut,
                flagged=flagged,
                caught=caught,
                missed=events - caught,
                false_alarms=flagged - caught,
                sensitivity=share(caught, events),
                specificity=share(others - flagged + caught, others),
                precision=share(caught, flagged),
                suggested=cut == suggested,
            )
        )
    return table


def best_threshold(event: np.ndarray, chances: np.ndarray, cuts: list[float]) -> float | None:
    """The cut with the largest Youden's J, the nearest to one half among equals; None if none is better than chance."""
    if event.all() or not event.any():
        return None
    youden = {cut: np.mean(chances[event] > cut) - np.mean(chances[~event] > cut) for cut in cuts}
    best = max(cuts, key=lambda cut: (youden[cut], -abs(cut - 0.5)))
    return best if youden[best] > 0 else None


def calibration(true: np.ndarray, chances: np.ndarray, min_count: int = 1) -> Calibration:
    """Up to ten bins of about equal size. A verdict other than consistent needs one of two tests to give p < 0.005.

    Hosmer and Lemeshow's has a degree of freedom for each bin, since these rows played no part in the fit. The test of
    the mean gap is the more powerful when the chances err one way. scikit-learn's calibration_curve does not give the
    sizes of its bins, which both tests and the intervals need.
    """
    edges = np.unique(np.quantile(chances, np.linspace(0, 1, min(10, max(2, len(true) // 20)) + 1)[1:-1]))
    _, bins, rows = np.unique(np.searchsorted(edges, chances), return_inverse=True, return_counts=True)
    bins = joined(rows, min_count)[bins]
    rows = np.bincount(bins)
    predicted, hits = np.bincount(bins, chances) / rows, np.bincount(bins, true)
    gaps = hits / rows - predicted
    error = float(np.average(np.abs(gaps), weights=rows))
    # One extra row's worth of variance keeps a single surprise in a near-certain bin from deciding the test.
    variances = rows * predicted * (1 - predicted)
    by_bin = special.chdtrc(len(rows), np.sum((rows * gaps) ** 2 / (variances + 1)))
    overall = special.chdtrc(1, (rows @ gaps) ** 2 / (variances.sum() + 1))
    doubted = min(by_bin, overall) < 0.005 and error > NEGLIGIBLE_GAP
    bias = float(np.average(gaps, weights=rows))
    tilt = float(np.average(gaps * np.sign(predicted - chances.mean()), weights=rows))
    return Calibration(
        bins=tuple(
            CalibrationBin(rows=n, predicted=p, observed=clopper_pearson(int(k), int(n)))
            for n, p, k in zip(rows, predicted, hits, strict=True)
        ),
        error=error,
        verdict=_fault(bias / error, tilt / error) if doubted else "consistent",
    )


def _fault(bias: float, tilt: float) -> CalibrationVerdict:
    """`bias` and `tilt` are the parts of the gap that run one way throughout, and opposite ways at the two ends."""
    if max(abs(bias), abs(tilt)) < 0.6:
        return "uneven"
    if abs(bias) >= abs(tilt):
        return "too_low" if bias > 0 else "too_high"
    return "too_cautious" if tilt > 0 else "too_extreme"
