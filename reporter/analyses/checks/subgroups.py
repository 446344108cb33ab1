"""A subgroup of rows that the best model predicts much worse than the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.results.findings import Check
from reporter.stats import clustered
from reporter.stats.bands import by_band
from reporter.study.sample import Variable

FEWEST_ROWS = 20
MOST_ROWS = 30_000
MOST_VARIABLES = 100
MUCH_WORSE = 1.75
# For all subgroups together: Bonferroni's correction divides it by the number tried.
LEVEL = 0.01


@dataclass(frozen=True, eq=False)
class _Errors:
    """Each held-out row's absolute error, or whether it was misclassified, averaged over the repeats."""

    rows: np.ndarray
    errors: np.ndarray
    y: np.ndarray
    units: np.ndarray
    classes: int


def subgroup(case: Case) -> Check:
    """Tries each level, each quarter of a measurement, and the rows where a predictor is missing.

    The subgroup's error must be 1.75 times the others' even after allowing for what is to be expected there: errors
    that grow in step with a positive response, or classes that are more mixed.
    """
    if not case.has_skill:
        return not_applicable("subgroup", "no_skill")
    if case.is_exact:
        return not_applicable("subgroup", "no_errors")
    held, sample = _held_out_errors(case), case.study.sample
    leading = {driver.name for driver in case.result.drivers}
    ranked = sorted(enumerate(sample.variables), key=lambda v: (v[1].column not in leading, v[1].kind == "numeric"))
    tried, found = 0, []
    for j, variable in ranked[:MOST_VARIABLES]:
        codes, labels = _groups(sample.x[held.rows, j], variable, bool(held.classes), sample.min_count)
        sizes = np.bincount(codes, minlength=len(labels))
        eligible = np.flatnonzero(
            (sizes >= max(FEWEST_ROWS, sample.min_count, 0.02 * len(codes))) & (sizes <= 0.6 * len(codes))
        )
        tried += len(eligible)
        found += [(variable, labels[k], evidence) for k, evidence in _much_worse(held, codes, sizes, eligible)]
    if not tried:
        return not_applicable("subgroup", "no_subgroups")
    sure = [entry for entry in found if entry[2]["p_value"] < LEVEL / tried]
    if not sure:
        return judge("subgroup", False, tried=tried)
    variable, label, worst = max(sure, key=lambda entry: entry[2]["share"] * (entry[2]["error"] - entry[2]["others"]))
    grave = worst["share"] >= 0.05 and worst["error"] >= 2 * worst["others"]
    values = {"variable": variable.name, "tried": tried, "ratio": error_ratio(worst["error"], worst["others"])}
    return judge("subgroup", True, grave, [variable.column], **values, **label, **worst)


def error_ratio(error: float, others: float) -> float | None:
    """None beyond a hundredfold, where the other rows' error is too near zero for the ratio to mean anything."""
    return error / others if others > error / 100 else None


def _held_out_errors(case: Case) -> _Errors:
    sample, predicted = case.study.sample, case.best.cv
    errors = sample.kind.mistakes(sample.y[predicted.rows], predicted.values)
    rows, positions, repeats = np.unique(predicted.rows, return_inverse=True, return_counts=True)
    kept = slice(None, None, -(-len(rows) // MOST_ROWS))
    errors = np.bincount(positions, errors) / repeats
    # A transform has already evened out errors that grow with the response.
    y = np.ones(len(rows[kept])) if case.result.response.transform else sample.y[rows[kept]]
    return _Errors(rows[kept], errors[kept], y, sample.units, len(sample.classes))


def _groups(
    values: np.ndarray, variable: Variable, classes: bool, fewest: int
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """Each row's group, with the missing last, and what describes each group."""
    missing = np.isnan(values)
    distinct = np.unique(values[~missing])
    labels: list[dict[str, Any]]
    if variable.kind != "numeric":
        codes, labels = np.nan_to_num(values).astype(np.intp), [{"level": level} for level in variable.levels]
    elif len(distinct) <= 8:
        codes, labels = np.searchsorted(distinct, values), [{"low": value, "high": value} for value in distinct]
    elif classes:
        # Between two classes there always lies a stretch of close calls, which is no news.
        codes, labels = np.zeros(len(values), np.intp), [{"present": True}]
    else:
        bands = by_band(values, fewest, variable.is_date, parts=4)
        codes, labels = bands.codes, [{"start": band["start"], "stop": band["stop"]} for band in bands.bounds]
    return np.where(missing, len(labels), codes), [*labels, {"present": False}]


def _much_worse(
    held: _Errors, codes: np.ndarray, sizes: np.ndarray, eligible: np.ndarray
) -> Iterator[tuple[int, dict[str, float]]]:
    count = len(codes)
    totals = np.bincount(codes, held.errors, len(sizes))
    expected = _expected_totals(held, codes, sizes)
    for k in eligible:
        size = sizes[k]
        error, others = totals[k] / size, (totals.sum() - totals[k]) / (count - size)
        allowed = max(1, expected[k] / size / max((expected.sum() - expected[k]) / (count - size), 1e-300))
        if error <= MUCH_WORSE * allowed * others or (held.classes and error - others < 0.1):
            continue
        inside = codes == k
        influence = np.where(inside, (held.errors - error) / size, (others - held.errors) / (count - size)) * count
        spread = clustered.mean(influence, held.rows, held.units).error
        freedom = max(1, len(np.unique(held.units[held.rows[inside]])) - 1)
        p_value = clustered.Estimate(error - others, spread, freedom).p_positive
        yield k, {"share": size / count, "error": error, "others": others, "p_value": p_value}


def _expected_totals(held: _Errors, codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """By group, a total to which errors are in proportion when no group is special."""
    if held.classes:
        cells = np.bincount(codes * held.classes + held.y.astype(np.intp), minlength=len(sizes) * held.classes)
        return sizes - cells.reshape(-1, held.classes).max(axis=1)
    return np.bincount(codes, held.y, len(sizes)) if held.y.min() >= 0 else sizes
