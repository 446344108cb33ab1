"""The problems that cross-validation needs, built once for a set of folds and shared by all linear models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from reporter.models.linear.predictor import probabilities
from reporter.models.linear.shrinkage.problem import Problem, is_logistic
from reporter.parallel import tasks
from reporter.stats.losses import SMALLEST_PROBABILITY, squared_error, surprisal
from reporter.study.encodings.design import most_terms
from reporter.study.sample import Fold, Sample, Training

MOST_SCORED_ROWS = 30_000
MOST_INNER_ROWS = 10_000

# Entries go when their Training does.
_shared: "WeakKeyDictionary[Training, dict[Callable, tuple[Lock, list[Split]]]]" = WeakKeyDictionary()
_lock = Lock()


@dataclass(frozen=True, eq=False)
class Held:
    """Held-out rows in a problem's design, as terms × rows. They stand for `rows` rows of the fold at `fold`."""

    fold: int
    rows: int
    matrix: np.ndarray
    y: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Split:
    """A problem and the rows that score it."""

    problem: Problem
    held: tuple[Held, ...] = ()

    def losses(self, standardised: np.ndarray, held: Held) -> np.ndarray:
        """cv.glmnet's measure, the mean squared error or deviance, for coefficients with any leading axes."""
        coefficients = self.problem.in_units(standardised).reshape(-1, *standardised.shape[-2:])
        batch = max(1, 100_000 // (len(held.y) * coefficients.shape[1]))
        parts = [self._losses(coefficients[i : i + batch], held) for i in range(0, len(coefficients), batch)]
        return np.concatenate(parts).reshape(standardised.shape[:-2])

    def _losses(self, coefficients: np.ndarray, held: Held) -> np.ndarray:
        scores = (coefficients.reshape(-1, len(held.matrix)) @ held.matrix).reshape(len(coefficients), -1, len(held.y))
        if not self.problem.logistic:
            return squared_error(held.y, scores[:, 0]) @ held.weights
        if scores.shape[1] == 1:
            observed = expit(scores[:, 0] * (2 * held.y - 1))
        else:
            observed = probabilities(scores)[:, held.y.astype(np.intp), np.arange(len(held.y))]
        # glmnet clips at both ends.
        return 2 * surprisal(np.minimum(observed, 1 - SMALLEST_PROBABILITY)) @ held.weights


def outer_splits(training: Training) -> list[Split]:
    """All the training rows, then each fold."""
    return _once(training, _outer_splits)


def inner_splits(training: Training) -> list[Split]:
    """Splits of the folds' own training rows. Each `Held` tunes the fold that it names, and never holds its rows."""
    return _once(training, _inner_splits)


def most_rows(sample: Sample) -> int:
    """The rows that one fit takes. Least squares passes over them once, and logistic regression thousands of times."""
    terms = most_terms(sample.variables)
    if not is_logistic(sample.kind):
        return max(10_000, 60_000_000 // terms)
    return int(np.clip(12_000_000 // terms, 5_000, 30_000))


def thin(sample: Sample, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """At most about `most` of `rows`, and weights that add up to 1. Rare classes are kept whole and weigh less."""
    if len(rows) <= most:
        return rows, np.full(len(rows), 1 / len(rows))
    strata = sample.y[rows].astype(np.intp) if is_logistic(sample.kind) else np.zeros(len(rows), np.intp)
    counts = np.bincount(strata)
    quotas = np.minimum(counts, np.maximum(counts * (most / len(rows)), most / 4 / len(counts))).astype(np.intp)
    # The draw needs no seed of its own: it only has to ignore the order of the rows.
    generator = np.random.default_rng(len(rows))
    drawn = [generator.choice(np.flatnonzero(strata == k), quota, replace=False) for k, quota in enumerate(quotas)]
    kept = np.sort(np.concatenate(drawn))
    return rows[kept], (counts / np.maximum(quotas, 1))[strata[kept]] / len(rows)


def build_split(sample: Sample, train: np.ndarray, held: dict[int, np.ndarray], most: int) -> Split:
    rows, weights = thin(sample, train, most)
    problem = Problem.build(sample.view(rows), weights)
    scored = []
    for fold, all_rows in held.items():
        rows, weights = thin(sample, all_rows, min(most, MOST_SCORED_ROWS))
        scored.append(Held(fold, len(all_rows), problem.design.matrix(sample.x[rows]), sample.y[rows], weights))
    return Split(problem, tuple(scored))


def _once(training: Training, build: Callable[[Training], list[Split]]) -> list[Split]:
    """Models are fitted side by side: the first to ask builds the splits, and the others wait for it."""
    with _lock:
        building, splits = _shared.setdefault(training, {}).setdefault(build, (Lock(), []))
    with building:
        if not splits:
            splits.extend(build(training))
    return splits


def _outer_splits(training: Training) -> list[Split]:
    sample = training.sample
    plans = [(np.arange(len(sample)), {}), *((fold.train, {k: fold.held}) for k, fold in enumerate(training.folds))]
    return tasks.run([partial(build_split, sample, *plan, most_rows(sample)) for plan in plans], here=True)


def _inner_splits(training: Training) -> list[Split]:
    """Two folds share one fit, on the rows that both train on, and each is tuned on the other's held-out rows.

    So inner splits respect groups, place and time wherever the folds do.
    """
    sample, folds = training.sample, training.folds
    reach = 2 if len(folds) <= 10 and sample.x.size <= 100_000 // max(1, len(sample.classes)) else 1
    plans = []
    for a, b in _neighbours(folds, reach):
        train = folds[a].train[np.isin(folds[a].train, folds[b].train)]
        held = {k: folds[k].train[np.isin(folds[k].train, folds[other].held)] for k, other in ((a, b), (b, a))}
        held = {k: rows for k, rows in held.items() if len(rows)}
        if len(train) > 2 and held:
            plans.append((train, held))
    tuned = {k for _, held in plans for k in held}
    plans += [_last_third(sample, fold, k) for k, fold in enumerate(folds) if k not in tuned]
    most = min(most_rows(sample), max(MOST_INNER_ROWS, 50 * most_terms(sample.variables)))
    return tasks.run([partial(build_split, sample, *plan, most) for plan in plans], here=True)


def _neighbours(folds: tuple[Fold, ...], reach: int) -> list[tuple[int, int]]:
    """Pairs of folds in the same repeat that are at most `reach` apart, counting round a circle."""
    pairs = set()
    for repeat in {fold.repeat for fold in folds}:
        ring = [k for k, fold in enumerate(folds) if fold.repeat == repeat]
        pairs |= {(k, ring[(i + gap) % len(ring)]) for i, k in enumerate(ring) for gap in range(1, reach + 1)}
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def _last_third(sample: Sample, fold: Fold, position: int) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """For a fold that no other can tune, such as the earliest period: hold out the last third of its units."""
    units = sample.units[fold.train]
    keys = units if np.ptp(units) else np.arange(len(units))
    distinct = np.unique(keys)
    late = keys >= distinct[len(distinct) * 2 // 3]
    return (fold.train if late.all() else fold.train[~late]), {position: fold.train[late]}
