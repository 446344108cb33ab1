"""The statistics of a confusion matrix, as caret's confusionMatrix defines them."""

from collections.abc import Sequence

import numpy as np
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from reporter.results.base import Interval
from reporter.results.classification import ClassStatistics, Confusion, Mistake, Rows
from reporter.stats.metrics import kappa

MOST_MISTAKES = 5


def summarise(counts: np.ndarray, classes: Sequence[str], source: Rows) -> Confusion:
    """Rows of `counts` are predicted and columns observed.

    Of two classes the positive one is the second, the event; caret takes the first. The no-information rate is the
    largest observed class share, and its p-value is the one-sided exact binomial test that accuracy exceeds it.
    """
    rows, right, observed = int(counts.sum()), int(np.trace(counts)), counts.sum(axis=0)
    commonest = float(observed.max() / rows)
    return Confusion(
        source=source,
        rows=rows,
        counts=counts.tolist(),
        accuracy=clopper_pearson(right, rows),
        no_information_rate=commonest,
        accuracy_p_value=float(special.bdtrc(right - 1, rows, commonest)) if right else 1.0,
        kappa=kappa(counts),
        mcnemar_p_value=mcnemar(counts),
        balanced_accuracy=float(np.mean(np.diag(counts)[observed > 0] / observed[observed > 0])),
        classes=tuple(against_rest(counts, k, classes[k]) for k in ([1] if len(classes) == 2 else range(len(classes)))),
        mistakes=_mistakes(counts, classes),
    )


def clopper_pearson(hits: int, trials: int) -> Interval:
    """A share with the exact 95% interval of R's binom.test."""
    lower, upper = proportion_confint(hits, trials, method="beta")
    return Interval(estimate=hits / trials, lower=float(lower), upper=float(upper))


def mcnemar(counts: np.ndarray) -> float:
    """The p-value of R's mcnemar.test: Σ (b − c)² / (b + c) over pairs of classes, which is Bowker's test.

    With two classes and b ≠ c the numerator is (|b − c| − 1)². NaN when some pair is never confused, as in R.
    """
    above = np.triu_indices(len(counts), 1)
    gaps, totals = np.abs(counts - counts.T)[above].astype(float), (counts + counts.T)[above]
    if not totals.all():
        return np.nan
    if len(counts) == 2:
        gaps = np.maximum(gaps - 1, 0)
    return float(special.chdtrc(len(totals), np.sum(gaps**2 / totals)))


def against_rest(counts: np.ndarray, k: int, name: str) -> ClassStatistics:
    """Class `k` against all others. F1 is 2·TP / (flagged + observed), so it is 0 where caret's is undefined."""
    rows, caught = int(counts.sum()), int(counts[k, k])
    observed, flagged = int(counts[:, k].sum()), int(counts[k].sum())
    cleared = rows - observed - flagged + caught
    sensitivity, specificity = share(caught, observed), share(cleared, rows - observed)
    return ClassStatistics(
        name=name,
        observed=observed,
        flagged=flagged,
        caught=caught,
        sensitivity=sensitivity,
        specificity=specificity,
        positive_predictive_value=share(caught, flagged),
        negative_predictive_value=share(cleared, rows - flagged),
        prevalence=observed / rows,
        detection_rate=caught / rows,
        detection_prevalence=flagged / rows,
        balanced_accuracy=(sensitivity + specificity) / 2,
        f1=share(2 * caught, flagged + observed),
        youden=sensitivity + specificity - 1,
    )


def share(part: int, whole: int) -> float:
    """NaN where there is no whole."""
    return part / whole if whole else np.nan


def _mistakes(counts: np.ndarray, classes: Sequence[str]) -> tuple[Mistake, ...]:
    wrong = counts - np.diag(np.diag(counts))
    cells = (divmod(int(cell), len(counts)) for cell in np.argsort(-wrong, axis=None, kind="stable")[:MOST_MISTAKES])
    return tuple(
        Mistake(observed=classes[j], predicted=classes[i], rows=wrong[i, j], share=wrong[i, j] / counts[:, j].sum())
        for i, j in cells
        if wrong[i, j]
    )
