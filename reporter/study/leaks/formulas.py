"""A set of columns that reproduces the response: a weighted sum of them or their logarithms, or their extreme."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from reporter.study.leaks.evidence import LeakEvidence
from reporter.study.leaks.rounding import Line, fit_line, half_step, predictor_half_step, within_rounding
from reporter.study.leaks.single import FEWEST_FOR_THRESHOLD, number_for_classes

MOST_TERMS = 100
FEWEST_SPARE_ROWS = 10
_MOST_PAIRED = 5
_EXACT, _CLOSE = 0.9995, 0.99
_LEAST_PART, _NEARLY_ALL = 0.01, 0.9


def find_formula(x: np.ndarray, y: np.ndarray) -> tuple[list[int], LeakEvidence] | None:
    """The positions of columns of `x` (NaN for missing) that give `y` up to rounding, and the kind of formula."""
    if found := _search(x, y, x, y, logs=False) or _extreme(x, y, "maximum") or _extreme(-x, -y, "minimum"):
        return found
    rows = y != 0
    if len(np.unique(np.abs(y[rows]))) < FEWEST_SPARE_ROWS:
        return None
    logs = np.log(np.abs(np.where(x == 0, np.nan, x)))
    return _search(logs[rows], np.log(np.abs(y[rows])), x[rows], y[rows], logs=True) or _of_logs(logs, y)


def _of_logs(logs: np.ndarray, y: np.ndarray) -> tuple[list[int], LeakEvidence] | None:
    """The logarithm of a ratio or product of two columns, one's share of the two, or the growth between them."""
    whole = 1 if y.max() <= 1 else 100
    inside = (y > 0) & (y < whole)
    logits = np.log(np.where(inside, y, np.nan) / np.where(inside, whole - y, 1))
    targets = [(y, "formula"), *[(logits, "formula")] * bool(y.min() >= 0 and y.max() <= 100)]
    targets += [(np.log1p(y / scale), "ratio") for scale in (1, 100) if y.min() > -scale]
    for target, kind in targets:
        rows = np.flatnonzero(~np.isnan(target))
        if len(rows) < 2 * FEWEST_SPARE_ROWS or not np.ptp(target[rows]):
            continue
        present = ~np.isnan(logs[rows])
        z, centred = _standardise(logs[rows], present), target[rows] - target[rows].mean()
        for pair in (*combinations(_forward(z, centred)[:_MOST_PAIRED], 2), *_best_pair(z, centred)):
            own = rows[present[:, pair].all(axis=1)]
            if len(own) >= max(2 * FEWEST_SPARE_ROWS, len(rows) / 2):
                line = fit_line(logs[np.ix_(own, pair)], target[own])
                plain = np.allclose(np.abs(line.weights), 1, atol=0.01)
                if line.r2 > _EXACT and plain and (kind != "ratio" or line.weights.prod() < 0):
                    return sorted(pair), LeakEvidence(kind)
    return None


def find_parts(x: np.ndarray, y: np.ndarray) -> list[int]:
    """Columns that never exceed `y`, and together make up nearly all of it, as subgroups do with a remainder."""
    known = ~np.isnan(x).any(axis=0)
    parts = np.flatnonzero(known & (np.nan_to_num(x) >= 0).all(axis=0) & (np.nan_to_num(x) <= y[:, None]).all(axis=0))
    parts = parts[x[:, parts].sum(axis=0) > _LEAST_PART * y.sum()]
    total = x[:, parts].sum(axis=1)
    fills = len(parts) > 1 and (total <= y * (1 + 1e-6)).all() and total.sum() >= _NEARLY_ALL * y.sum()
    return parts.tolist() if fills and np.var(y - total) < (1 - _NEARLY_ALL) * y.var() else []


def find_cut_score(x: np.ndarray, y: np.ndarray, series: list[list[int]]) -> tuple[list[int], LeakEvidence] | None:
    """Columns whose plain sum was cut into the classes `y`, as a diagnosis is made from a questionnaire.

    Tries each numbered `series` of columns, and each head of the forward path to a class. A class at either end of the
    scale points to the columns; one in the middle does not. Up to three columns may also be subtracted, as in a > b.
    """
    z = _standardise(x, ~np.isnan(x))
    trials = [(columns, np.ones(len(columns))) for columns in series]
    for k in np.unique(y)[1:5]:
        target = (y == k) - np.mean(y == k)
        path = _forward(z, target)
        for head in (path[:size] for size in range(2, len(path) + 1)):
            signs = np.sign(np.linalg.lstsq(z[:, head], target)[0]) if len(head) <= 3 else np.ones(1)
            trials += [(head, np.ones(len(head)))] + [(head, signs)] * bool(np.ptp(signs))
    for columns, signs in trials:
        scores = x[:, columns] @ signs
        rows = ~np.isnan(scores)
        if rows.sum() >= max(FEWEST_FOR_THRESHOLD, 4 * len(columns)) and np.ptp(y[rows]) > 0:
            verdict = number_for_classes(scores[rows].round(9), y[rows], named=False)
            if verdict and verdict.certain:
                return sorted(columns), LeakEvidence("cut_sum")
    return None


def _extreme(x: np.ndarray, y: np.ndarray, kind: str) -> tuple[list[int], LeakEvidence] | None:
    """Columns that never exceed `y`, one of which equals it in every row. Each must be the only one in some rows.

    Among many ratings on one scale, some equal the response in any row by chance, but they also exceed it.
    """
    equal = (x == y[:, None]) & ~(x > y[:, None]).any(axis=0)
    columns = np.flatnonzero(equal[equal.sum(axis=1) == 1].any(axis=0))
    above_least = y > y.min()
    if len(columns) < 2 or above_least.sum() < 2 * FEWEST_SPARE_ROWS:
        return None
    return (columns.tolist(), LeakEvidence(kind)) if equal[above_least][:, columns].any(axis=1).mean() >= 0.99 else None


def _search(
    x: np.ndarray, y: np.ndarray, raw_x: np.ndarray, raw_y: np.ndarray, logs: bool
) -> tuple[list[int], LeakEvidence] | None:
    present = ~np.isnan(x)
    z = _standardise(x, present)
    path = _forward(z, y - y.mean())
    for columns in (*_best_pair(z, y - y.mean()), *_proposals(path, present, np.ptp(z, axis=0) > 0)):
        pruned = _prune(x, y, present, columns)
        if pruned is None:
            continue
        columns, rows, line = pruned
        x_steps = np.column_stack([predictor_half_step(raw_x[rows, j]) for j in columns])
        y_steps = half_step(raw_y[rows])
        if logs:
            x_steps, y_steps = x_steps / np.abs(raw_x[:, columns][rows]), y_steps / np.abs(raw_y[rows])
            line = _with_plain_powers(line, x[:, columns][rows], y[rows], y_steps)
        kind = _kind(line, logs)
        # A mean of a few ratings, rounded to a whole number, is exact and yet explains only about nine tenths.
        close = line.r2 >= 0.8 if kind == "mean" else line.r2 >= _CLOSE and len(np.unique(y[rows])) >= 4
        if close and within_rounding(line, x_steps, y_steps):
            if kind == "formula":
                columns = _without_bystanders(x[rows], y[rows], columns, line)
            return sorted(columns), LeakEvidence(kind if len(columns) > 1 else "recoded")
    return None if logs else _over_available(x, y, path)


def _without_bystanders(x: np.ndarray, y: np.ndarray, columns: list[int], line: Line) -> list[int]:
    """A column that removes less than the rounding leaves (t² < n) only picks up a bend, if the rest do without it."""
    needed = [column for column, t in zip(columns, line.t, strict=True) if t**2 >= len(y)]
    return needed if len(needed) > 1 and fit_line(x[:, needed], y).r2 >= _CLOSE else columns


def _standardise(x: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Centred columns of unit length, with the mean for a missing value. A constant column is all zeros."""
    filled = np.where(present, x, 0)
    z = np.where(present, filled - filled.sum(axis=0) / np.maximum(present.sum(axis=0), 1), 0)
    lengths = np.sqrt(np.einsum("ij,ij->j", z, z))
    return z / np.where(lengths > 1e-12 * np.abs(filled).max(axis=0), lengths, np.inf)


def _forward(z: np.ndarray, y: np.ndarray) -> list[int]:
    """Forward selection by Gram–Schmidt, for as long as the next column helps more than the best of noise would."""
    rows, columns = z.shape
    needed = 2 * np.log(columns) if columns > rows / 2 else 4.0
    path: list[int] = []
    basis = np.empty((rows, 0))
    free, residual = np.einsum("ij,ij->j", z, z), y
    while len(path) < min(MOST_TERMS, rows // 3, columns) and residual @ residual > 1e-18 * (y @ y):
        gains = np.where(free > 1e-10, (residual @ z) ** 2 / np.maximum(free, 1e-10), 0)
        best = int(gains.argmax())
        if gains[best] * (rows - len(path)) <= needed * (residual @ residual):
            break
        direction = z[:, best] - basis @ (basis.T @ z[:, best])
        direction /= np.linalg.norm(direction)
        basis = np.column_stack([basis, direction])
        free = free - (direction @ z) ** 2
        residual = residual - direction * (direction @ residual)
        path.append(best)
    return path


def _best_pair(z: np.ndarray, y: np.ndarray) -> list[list[int]]:
    """Two columns that all but give `y`. Among columns made from each other, the path can go a long way round."""
    if not 2 < z.shape[1] <= 2 * MOST_TERMS:
        return []
    between, own = z.T @ z, z.T @ y
    free = np.where(between**2 < 1 - 1e-10, 1 - between**2, np.inf)
    gains = (own[:, None] ** 2 + own**2 - 2 * between * np.outer(own, own)) / free
    return [[int(j) for j in np.unravel_index(gains.argmax(), gains.shape)]] * bool(gains.max() > _EXACT * (y @ y))


def _proposals(path: list[int], present: np.ndarray, varies: np.ndarray) -> Iterator[list[int]]:
    """Sets to try on their complete rows: the path, the path up to each costly column, and every well-filled column.

    The last finds a difference of two close columns, such as end − start, of which neither helps alone.
    """
    complete = np.logical_and.accumulate(present[:, path], axis=1).sum(axis=0)
    tried = len(present) * 2
    for size in range(len(path), 0, -1):
        if size == len(path) or (size > 1 and complete[size - 1] > 1.5 * tried):
            tried = complete[size - 1]
            yield path[:size]
    by_gaps = [int(j) for j in np.argsort(-present.sum(axis=0), kind="stable") if varies[j]]
    if len(by_gaps) <= 2 * MOST_TERMS:
        complete = np.logical_and.accumulate(present[:, by_gaps], axis=1).sum(axis=0)
        size = int(np.sum(complete >= 3 * np.arange(1, len(by_gaps) + 1) + FEWEST_SPARE_ROWS))
        if size > 1:
            yield by_gaps[:size]


def _prune(
    x: np.ndarray, y: np.ndarray, present: np.ndarray, columns: list[int]
) -> tuple[list[int], np.ndarray, Line] | None:
    """The columns that the fit needs, with their complete rows and that fit; None as soon as it is not close."""
    while columns:
        rows = np.flatnonzero(present[:, columns].all(axis=1))
        if len(rows) < 2 * len(columns) + FEWEST_SPARE_ROWS or np.ptp(y[rows]) == 0:
            return None
        line = fit_line(x[:, columns][rows], y[rows])
        if line.r2 < 0.8:
            return None
        strength = np.abs(line.t)
        # Beside the true terms of a formula that is not quite straight, a bystander picks up the bend.
        needed = max(4.5, min(strength.max() / 20, 15))
        if strength.min() >= needed:
            return columns, rows, line
        # Of two near-copies each looks needless beside the other, so only the weaker half of the doubtful go at once.
        doubtful = np.argsort(strength)[: max(1, np.count_nonzero(strength < needed) // 2)]
        columns = [column for position, column in enumerate(columns) if position not in doubtful]
    return None


def _with_plain_powers(line: Line, x: np.ndarray, y: np.ndarray, y_steps: np.ndarray) -> Line:
    """The fit with powers rounded to halves, if they nearly are: coarsely rounded small values pull a fit of logs."""
    powers = np.round(2 * line.weights) / 2
    if np.abs(powers - line.weights).max() > 0.03:
        return line
    residuals = y - x @ powers
    constant = np.quantile(residuals, 0.5, weights=y_steps**-2, method="inverted_cdf")
    return replace(line, weights=powers, residuals=residuals - constant)


def _kind(line: Line, logs: bool) -> str:
    weights = line.weights
    if logs:
        return "product" if np.all(weights > 0) else "ratio"
    doubt = 4 * np.abs(weights / line.t) + 1e-6
    for kind, expected in (("sum", 1), ("mean", 1 / len(weights)), ("difference", np.sign(weights))):
        if np.all(np.abs(weights - expected) <= doubt):
            return kind
    return "formula"


def _over_available(x: np.ndarray, y: np.ndarray, path: list[int]) -> tuple[list[int], LeakEvidence] | None:
    """The sum or mean of whichever columns a row has, as questionnaires are scored. It needs no complete row."""
    present = ~np.isnan(x)
    if len(path) < 2 or present[:, path].all():
        return None
    values, bound = np.where(present, x, 0), 1.001 * half_step(y)
    # Other columns creep onto the path, so start from its head, and add or remove one column while that helps.
    for kind in ("sum", "mean"):
        chosen, lowest = np.isin(np.arange(x.shape[1]), path[:2]), np.inf
        for _ in range(2 * MOST_TERMS):
            signs = np.where(chosen, -1, 1)
            scores = values[:, chosen].sum(axis=1, keepdims=True) + signs * values
            if kind == "mean":
                scores /= np.maximum(present[:, chosen].sum(axis=1, keepdims=True) + signs * present, 1)
            misses = scores - y[:, None]
            errors = misses.var(axis=0)
            best = int(errors.argmin())
            if errors[best] >= lowest:
                break
            chosen[best], lowest = ~chosen[best], errors[best]
            if lowest <= 0.2 * y.var() and np.mean(np.abs(misses[:, best]) <= bound) >= 0.97:
                return np.flatnonzero(chosen).tolist(), LeakEvidence(kind)
    return None
