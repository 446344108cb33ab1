"""The area of applicability: whether new rows are as near to the training rows as held-out rows were."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reporter.models.estimator import dummy_coded
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample
from reporter.study.study import Study

MAX_REFERENCE_ROWS = 5_000
MAX_VARIABLES = 50
CHUNK_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Applicability:
    """Each new row's dissimilarity index, and the largest index for which cross-validation speaks."""

    index: np.ndarray
    threshold: float

    @property
    def outside(self) -> np.ndarray:
        return self.index > self.threshold


def applicability(study: Study, x: np.ndarray, importance: Mapping[str, float] | None = None) -> Applicability:
    """The dissimilarity index of Meyer and Pebesma, as in CAST's `aoa`, for rows laid out like the study's sample.

    Predictors are dummy-coded, standardised and weighted by their column's importance. The index is the distance to the
    nearest training row over the mean distance between training rows. The threshold is Q3 + 1.5 IQR of the index of
    held-out rows to their own fold's training rows, or its maximum if that is less. Unlike CAST, missing values are
    filled, and large tables use MAX_REFERENCE_ROWS training rows and the MAX_VARIABLES most important variables.
    """
    training = study.training
    weights = np.array([max((importance or {}).get(v.column, 0), 0) for v in training.sample.variables])
    weights = weights if weights.any() else np.ones(len(weights))
    used = np.argsort(-weights, kind="stable")[: min(MAX_VARIABLES, np.count_nonzero(weights))]
    rows = np.sort(np.random.default_rng(0).permutation(len(training.sample))[:MAX_REFERENCE_ROWS])
    space = _Space.learn(training.sample.take(rows).select(list(used)), weights[used])

    reference = space.place(training.sample.x[np.ix_(rows, used)])
    chunks = [reference[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS)]
    typical = sum(np.sqrt(_squared(chunk, reference)).sum() for chunk in chunks) / (len(rows) * (len(rows) - 1)) or 1
    sides = [(np.isin(rows, f.held), np.isin(rows, f.train)) for f in training.folds if f.repeat == 0]
    held = np.concatenate([_nearest(reference[held], reference[train]) for held, train in sides if train.any()])
    lower, upper = np.quantile(held, [0.25, 0.75])
    threshold = min(upper + 1.5 * (upper - lower), held.max())
    return Applicability(_nearest(space.place(x[:, used]), reference) / typical, float(threshold / typical))


@dataclass(frozen=True, eq=False)
class _Space:
    filling: Filling
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(cls, sample: Sample, weights: np.ndarray) -> "_Space":
        filling = Filling.learn(sample)
        coded = dummy_coded(filling, sample.x)
        widths = [len(v.levels) if v.kind == "categorical" else 1 for v in filling.variables]
        spread = coded.std(axis=0, ddof=1)
        return cls(filling, coded.mean(axis=0), np.repeat(weights, widths) / np.where(spread > 0, spread, np.inf))

    def place(self, x: np.ndarray) -> np.ndarray:
        return (dummy_coded(self.filling, x) - self.centre) * self.scale


def _squared(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Squared distances, with what is only rounding error set to zero."""
    lengths = (points**2).sum(axis=1)[:, None] + (reference**2).sum(axis=1)
    squared = lengths - 2 * points @ reference.T
    return np.where(squared > 1e-12 * lengths, squared, 0)


def _nearest(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    chunks = np.array_split(points, len(points) // CHUNK_ROWS + 1)
    return np.sqrt(np.concatenate([_squared(chunk, reference).min(axis=1) for chunk in chunks]))
