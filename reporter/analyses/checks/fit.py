"""Checks on the models and their scores."""

import numpy as np

from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.results.findings import Check

HANDFUL = 3
NEAR_PERFECT = 0.995


def no_signal(case: Case) -> Check:
    """No model beats the baseline. The summary leads with that, so it needs no caveat too."""
    if len(case.evaluated) == 1:
        return not_applicable("no_signal", "baseline_only")
    return judge("no_signal", not case.has_skill)


def overfit(case: Case) -> Check:
    """The best model overfits. `models` names all that do. Its scores are from held-out rows, so they stay honest."""
    result = case.result
    if not case.has_skill:
        return not_applicable("overfit", "no_skill")
    scores, metric = result.models[result.best_model].metrics, result.comparison.metric
    models = overfitting_models(case)
    train, held = ((part or {}).get(metric) for part in (scores.train, scores.cv))
    return judge("overfit", result.best_model in models, models=models, train=train, cv=held)


def overfitting_models(case: Case) -> list[str]:
    return [key for key, model in case.result.models.items() if model.fit == "overfitting"]


def non_linearity(case: Case) -> Check:
    """No linear model ties with the lowest error, and the best of them is 5% worse than the best flexible model."""
    ranking, models = case.result.comparison.ranking, case.result.models
    linear = next((s for s in ranking if models[s.model].traits.group == "linear"), None)
    flexible = next((s for s in ranking if models[s.model].traits.flexible), None)
    if not case.has_skill:
        return not_applicable("non_linearity", "no_skill")
    if linear is None or flexible is None or not linear.cv.estimate:
        return not_applicable("non_linearity", "one_kind")
    gain = 1 - (flexible.cv.estimate or 0) / linear.cv.estimate
    return judge(
        "non_linearity", gain >= 0.05 and not linear.ties, linear=linear.model, flexible=flexible.model, gain=gain
    )


def test_gap(case: Case) -> Check:
    """The 95% intervals of the test and cross-validated errors do not meet, and the errors differ by over 15%.

    Critical when they differ by 30% and the summary quotes the kinder one, or the test is the worse.
    """
    comparison = case.result.comparison
    standing = next(standing for standing in comparison.ranking if standing.model == case.result.best_model)
    cv, test = standing.cv, standing.test
    if not case.has_skill:
        return not_applicable("test_gap", "no_skill")
    if test is None:
        return not_applicable("test_gap", "no_test")
    if not (cv.estimate and cv.lower and cv.upper and test.estimate and test.lower and test.upper):
        return not_applicable("test_gap", "no_interval")
    if case.result.validation.test_rows < 30:
        return not_applicable("test_gap", "small_test")
    baseline = next(s.cv.estimate for s in comparison.ranking if s.model == "baseline") or 0
    ratio = test.estimate / cv.estimate
    size = max(ratio, 1 / ratio)
    # Beside a near-perfect score, a large ratio is still a small difference.
    difference = abs(test.estimate - cv.estimate)
    apart = (test.lower > cv.upper or test.upper < cv.lower) and difference > 0.05 * baseline
    # For a series page 1 quotes the latest periods, which are the ones that a forecast follows.
    grave = (
        not case.result.forecast
        and size >= 1.3
        and difference > 0.1 * baseline
        and (ratio > 1 or comparison.headline.source == "test")
    )
    return judge("test_gap", apart and size > 1.15, grave, cv=cv.estimate, test=test.estimate, ratio=ratio)


def outliers(case: Case) -> Check:
    """Three rows hold over half of the held-out loss. Critical if it is also a tenth of the loss of guessing."""
    sample, held = case.study.sample, case.best.cv
    by_row = np.bincount(held.rows, sample.losses(held.values, held.rows))
    if case.is_exact or not by_row.any():
        return not_applicable("outliers", "no_errors")
    if len(np.unique(held.rows)) < 60:
        return not_applicable("outliers", "small_table")
    worst = np.argsort(-by_row)[:HANDFUL]
    shares = np.cumsum(by_row[worst]) / by_row.sum()
    count = min(HANDFUL, 1 + int(np.sum(shares <= 0.5)))
    numbers = sorted(case.study.table.row_numbers[worst[:count]].tolist())
    prior = np.broadcast_to(sample.prior(), held.values.shape)
    grave = by_row[worst].sum() > 0.1 * sample.losses(prior, held.rows).sum()
    return judge("outliers", shares[-1] > 0.5, grave, rows=count, share=shares[count - 1], row_numbers=numbers)


def near_perfect(case: Case) -> Check:
    """Almost no error is left, and no leak or suspect accounts for it.

    That is 99.5% of the baseline's loss removed on 200 rows or more, or 99% of its error on 500 or more.
    """
    result, headline = case.result, case.result.comparison.headline
    if any(finding.values.get("matters") for finding in result.findings):
        return not_applicable("near_perfect", "explained")
    skill, rows = headline.skill.estimate or 0, result.data.rows_used
    flawless = case.has_skill and (headline.error.estimate or 0) <= 0.01 * headline.baseline_error
    leading = [driver.name for driver in result.drivers[:3]]
    failed = (skill >= NEAR_PERFECT and rows >= 200) or (flawless and rows >= 500)
    return judge("near_perfect", failed, True, leading, skill=skill, high=skill >= NEAR_PERFECT)
