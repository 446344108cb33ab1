"""Checks on the data: how much of it there is, and what the response looks like."""

from typing import Any

import numpy as np

from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.results.findings import Check

HEAVY_MISSING = 0.3
RARE_CLASS_ROWS = 20
MOST_NAMED = 20
# These rows were never observations of the response.
_NO_LOSS = ("later_event", "total_row", "other_measure")


def few_rows(case: Case) -> Check:
    """Under 100 rows, 20 independent groups, 20 rows of some class, or 5 rows a predictor; the gravest is named."""
    result = case.result
    rows, validation, counts = result.data.rows_used, result.validation, result.response.counts
    predictors = sum(column.role == "predictor" for column in result.data.columns)
    sizes: dict[str, Any] = {"rows": rows, "predictors": predictors}
    if rows < 50:
        return judge("few_rows", True, True, kind="rows", **sizes)
    if validation.folds_by == "group" and 0 < validation.units < 20:
        # Page 1 need not count the units twice.
        said = any(finding.code == "few_units" and finding.severity == "critical" for finding in result.findings)
        return judge("few_rows", True, not said, validation.columns, kind="groups", groups=validation.units, **sizes)
    if counts and min(counts) < RARE_CLASS_ROWS:
        rare = [
            name for count, name in sorted(zip(counts, result.response.classes, strict=True)) if count < RARE_CLASS_ROWS
        ]
        return judge("few_rows", True, True, kind="class", classes=rare, smallest=min(counts), **sizes)
    if rows < 5 * predictors:
        return judge("few_rows", True, rows < predictors and case.has_skill, kind="wide", **sizes)
    return judge("few_rows", rows < 100, not case.has_skill, kind="rows", **sizes)


def missingness(case: Case) -> Check:
    """A predictor that lacks over 30% of its values, or a tenth of all cells empty. Critical for a leading driver."""
    sample = case.study.sample
    shares = {v.column: float(np.isnan(sample.x[:, j]).mean()) for j, v in enumerate(sample.variables)}
    overall = float(np.mean(list(shares.values()) or 0))
    heavy = sorted((name for name in shares if shares[name] > HEAVY_MISSING), key=lambda name: -shares[name])
    leading = [driver.name for driver in case.result.drivers[:3] if driver.name in heavy]
    return judge(
        "missingness",
        heavy or overall > 0.1,
        leading,
        heavy[:MOST_NAMED],
        overall=overall,
        heavy=len(heavy),
        driver=leading[0] if leading else None,
        driver_share=shares[leading[0]] if leading else None,
    )


def rows_lost(case: Case) -> Check:
    """Over a tenth of the rows were left out; critical from a quarter. `reason` is the one that removed most."""
    data = case.result.data
    lost = {code: count for code, count in data.rows_left_out.items() if code not in _NO_LOSS}
    share = 1 - data.rows_used / (data.rows_read - sum(data.rows_left_out.values()) + sum(lost.values()))
    reason = max(lost, key=lost.__getitem__, default=None)
    return judge("rows_lost", share > 0.1, share >= 0.25, share=share, reason=reason)


def imbalance(case: Case) -> Check:
    """The commonest class is over four times the rarest. Critical when most of the rarer of two is missed."""
    result = case.result
    counts, classes = np.array(result.response.counts), result.response.classes
    classification = result.models[result.best_model].classification
    if classification is None:
        return not_applicable("imbalance", "numeric")
    rarest, commonest = int(counts.argmin()), int(counts.argmax())
    called = np.array(classification.on(result.comparison.headline.source).counts)[:, rarest]
    hides = (
        case.has_skill and len(classes) == 2 and counts[rarest] >= RARE_CLASS_ROWS and called[rarest] < called.sum() / 2
    )
    return judge(
        "imbalance",
        counts[commonest] > 4 * counts[rarest],
        hides,
        rarest=classes[rarest],
        rarest_share=counts[rarest] / counts.sum(),
        commonest=classes[commonest],
        commonest_share=counts[commonest] / counts.sum(),
    )


def capped(case: Case) -> Check:
    """At least 1% of rows (and 5) sit on the highest or lowest value, three times as many as on any of the next five.

    A pile at the top is critical from 2%. One at the bottom is usually a true zero, and is critical only from 30%.
    """
    values, counts = np.unique(case.study.observed, return_counts=True)
    if len(values) < 15:
        return not_applicable("capped", "few_values")
    sample = case.study.sample
    # The models of counts and amounts expect zeros, and values at a detection limit.
    allowed = sample.censored is not None or (sample.kind.range[0] == values[0] == 0)
    ends = (("top", -1, counts[-6:-1], 0.02), ("bottom", 0, counts[1:6], 0.3))
    for end, at, nearby, grave in ends[: 1 if allowed else 2]:
        share = counts[at] / counts.sum()
        if counts[at] >= max(5, sample.min_count) and share >= 0.01 and counts[at] >= 3 * nearby.max() + 2:
            return judge("capped", True, share >= grave, end=end, value=values[at], share=share)
    return judge("capped", False)
