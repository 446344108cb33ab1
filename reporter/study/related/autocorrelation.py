"""Evidence that rows which are close in space or time, or in one group, have more alike responses than other rows."""

from dataclasses import dataclass

import numpy as np

from reporter.stats.descriptive import mid_ranks
from reporter.tables.table import Column

# A weaker correlation than this changes a held-out score by too little to matter, however significant it is.
NOTICEABLE = 0.1
STANDARD_ERRORS = 3
NEIGHBOURS = 4
MAX_CLASSES = 20


@dataclass(frozen=True)
class Autocorrelation:
    """A correlation between related rows, and its standard error if they were unrelated."""

    correlation: float
    error: float

    @property
    def evident(self) -> bool:
        return self.correlation > max(NOTICEABLE, STANDARD_ERRORS * self.error)


def rank_scores(column: Column) -> np.ndarray:
    """A column as a centred matrix: ranks, so that a few extreme values decide nothing, or indicators of its levels."""
    if column.kind in ("categorical", "text"):
        _, codes, counts = np.unique(column.numbers(), return_inverse=True, return_counts=True)
        matrix = (codes[:, None] == np.argsort(-counts, kind="stable")[:MAX_CLASSES]).astype(float)
    else:
        matrix = mid_ranks(column.numbers())[:, None] / len(column.values)
    return matrix - matrix.mean(axis=0)


def means_by(labels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The mean of each column for each label from 0 up; zero for a label that no row has."""
    sizes = np.maximum(np.bincount(labels), 1)
    return np.column_stack([np.bincount(labels, values) / sizes for values in matrix.T])


def intraclass_correlation(y: np.ndarray, labels: np.ndarray) -> Autocorrelation:
    """The intraclass correlation of a one-way analysis of variance, for labels numbered from 0."""
    sizes = np.bincount(labels)
    n, groups = len(labels), len(sizes)
    if not 1 < groups < n or not y.any():
        return Autocorrelation(0, 1)
    means = means_by(labels, y)
    between = float(sizes @ ((means - y.mean(axis=0)) ** 2).sum(axis=1)) / (groups - 1)
    within = float(((y - means[labels]) ** 2).sum()) / (n - groups)
    size = (n - sizes @ sizes / n) / (groups - 1)
    error = np.sqrt(2 / (groups - 1) + 2 / (n - groups)) / size
    return Autocorrelation(float((between - within) / (between + (size - 1) * within)), float(error))


def morans_i(y: np.ndarray, neighbours: np.ndarray) -> Autocorrelation:
    """Moran's I of centred values, where each row of `neighbours` lists the positions of that row's neighbours."""
    total = float((y**2).sum())
    if total < 1e-12:
        return Autocorrelation(0, 1)
    return Autocorrelation(float((y * y[neighbours].mean(axis=1)).sum()) / total, (2 / neighbours.size) ** 0.5)


def nearest_neighbours(points: np.ndarray) -> np.ndarray:
    """For each of some distinct points, the positions of its nearest few."""
    from scipy.spatial import KDTree

    return KDTree(points, balanced_tree=False).query(points, NEIGHBOURS + 1)[1][:, 1:]


def residuals(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """What a least-squares fit on the columns of `x` leaves of `y`."""
    design = np.column_stack([np.ones(len(x)), x])
    return y - design @ np.linalg.lstsq(design.T @ design, design.T @ y, rcond=1e-10)[0]


def detrend(y: np.ndarray, points: np.ndarray) -> np.ndarray:
    """What a quadratic in the coordinates leaves of `y`."""
    z = (points - points.mean(axis=0)) / points.std(axis=0).max()
    first, second = np.triu_indices(z.shape[1])
    return residuals(y, np.column_stack([z, z[:, first] * z[:, second]]))
