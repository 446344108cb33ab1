"""Every check, and the findings that follow from them."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import get_args

from reporter.analyses.checks import data, fit, regression, reliance
from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.analyses.checks.subgroups import subgroup
from reporter.analyses.performance.predictions import Evaluated
from reporter.results.base import Task
from reporter.results.findings import Check, Finding
from reporter.results.result import Result
from reporter.study.study import Study

_SEVERITIES = ("critical", "warning", "info")
_IGNORED_STRUCTURE = ("given_split_shares_units", "structure_ignored")


def _found_before_fitting(code: str, case: Case) -> Check:
    """Leaks, suspects and wild values are findings already; their check gathers the columns."""
    found = [finding for finding in case.result.findings if finding.code == code]
    critical = any(finding.severity == "critical" for finding in found)
    return judge(code, found, critical, [name for finding in found for name in finding.columns])


def _only(check: Callable[[Case], Check], **otherwise: str) -> Callable[[Case], Check]:
    """`otherwise` gives, by kind or task of response, why the check does not apply; nothing if it does."""

    def run(case: Case) -> Check:
        why = case.study.sample.kind.pick(dict.fromkeys(get_args(Task), "") | otherwise)
        return not_applicable(check.__name__, why) if why else check(case)

    return run


# From the one that most undermines a result to the one that does so least. Findings of one severity keep this order.
CHECKS: tuple[Callable[[Case], Check], ...] = (
    partial(_found_before_fitting, "leak"),
    partial(_found_before_fitting, "extreme_value"),
    partial(_found_before_fitting, "suspect"),
    fit.near_perfect,
    fit.no_signal,
    fit.test_gap,
    data.rows_lost,
    data.few_rows,
    _only(fit.outliers, binary="classes", multiclass="classes", duration="duration"),
    _only(regression.influence, multiclass="multiclass"),
    _only(data.capped, binary="classes", multiclass="classes", duration="duration", proportion="bounded"),
    _only(data.imbalance, regression="numeric"),
    _only(subgroup, duration="duration"),
    data.missingness,
    _only(regression.separation, regression="numeric", count="", duration=""),
    fit.overfit,
    fit.non_linearity,
    regression.collinearity,
)


def run_checks(
    study: Study, evaluated: Mapping[str, Evaluated], result: Result
) -> tuple[tuple[Check, ...], tuple[Finding, ...]]:
    """All checks, and all findings with the gravest first, including those that `result` already has."""
    case = Case(study, evaluated, result)
    checks = tuple(check(case) for check in CHECKS)
    known = {finding.code for finding in result.findings}
    failed = (
        Finding(code=check.code, severity=check.severity, columns=check.columns, values=check.values)
        for check in checks
        if check.outcome == "failed" and check.code not in known
    )
    order = {check.code: position for position, check in enumerate(checks)}

    def gravity(finding: Finding) -> tuple[int, int, bool]:
        # An identifier would have been left out anyway, so its order changes least.
        position = len(order) if finding.values.get("kind") == "order" else order.get(finding.code, len(order))
        return _SEVERITIES.index(finding.severity), position, not finding.values.get("kept")

    return checks, tuple(sorted([*result.findings, *failed, *_remarks(case)], key=gravity))


def _remarks(case: Case) -> Iterator[Finding]:
    """Findings that are no failed check. The summary words them itself, so none is critical."""
    result, validation = case.result, case.result.validation
    contrast = result.structure.contrast if result.structure else None
    if validation.folds_by in ("group", "time", "spatial"):
        flattered = bool(contrast and contrast.flattered)
        values = {"scheme": validation.folds_by, "flattered": flattered}
        yield Finding(
            code="structure", severity="warning" if flattered else "info", columns=validation.columns, values=values
        )
    for note in validation.notes:
        if note.code in _IGNORED_STRUCTURE:
            yield Finding(code="structure", severity="warning", columns=note.columns, values={"note": note.code})
    yield from reliance.rests_on_one(case)
    tied = [standing.model for standing in result.comparison.ranking if standing.ties]
    if case.has_skill and len(tied) > 1:
        yield Finding(code="tie", severity="info", values={"models": tied, "simplest": result.comparison.simplest})
    overfitting = fit.overfitting_models(case)
    if overfitting and result.best_model not in overfitting:
        yield Finding(code="overfit", severity="info", values={"models": overfitting})
