"""The area of applicability: whether new rows are as near to the training rows as held-out rows were."""

import numpy as np

from reporter.models.estimator import dummy_coded
from reporter.models.saved.arrays import Array
from reporter.models.saved.convert import restore_filling, store_filling
from reporter.models.saved.schema import StoredFilling
from reporter.results.base import Part
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Training

MAX_REFERENCE_ROWS = 5_000
MAX_VARIABLES = 50
CHUNK_ROWS = 1_000
FIRST_BLOCK = 64


class Applicability(Part):
    """Meyer and Pebesma's area of applicability, as in CAST's `aoa`.

    The `variables` are dummy-coded, standardised and weighted by their importance. A row is outside if every one of
    the `reference` rows is further away than `threshold`: Q3 + 1.5 IQR of the distance from held-out rows to their own
    fold's training rows, or its maximum if that is less. Unlike CAST, missing values are filled, and large tables use
    MAX_REFERENCE_ROWS rows and the MAX_VARIABLES most important variables.
    """

    variables: tuple[int, ...]
    filling: StoredFilling
    centre: Array
    scale: Array
    reference: Array
    threshold: float

    @classmethod
    def learn(cls, training: Training, weights: np.ndarray) -> "Applicability":
        used = np.argsort(-weights, kind="stable")[: np.clip(np.count_nonzero(weights), 1, MAX_VARIABLES)].tolist()
        rows = np.random.default_rng(0).permutation(len(training.sample))[:MAX_REFERENCE_ROWS]
        sample = training.sample.take(rows).select(used)
        filling = Filling.learn(sample)
        coded = dummy_coded(filling, sample.x)
        widths = [len(v.levels) if v.kind == "categorical" else 1 for v in filling.variables]
        centre, spread = coded.mean(axis=0), coded.std(axis=0, ddof=1)
        scale = np.repeat(weights[used], widths) / np.where(spread > 0, spread, np.inf)
        reference = (coded - centre) * scale

        sides = [(np.isin(rows, f.held), np.isin(rows, f.train)) for f in training.folds if f.repeat == 0]
        held = np.concatenate([_nearest(reference[held], reference[train]) for held, train in sides if train.any()])
        lower, upper = np.quantile(held, [0.25, 0.75])
        return cls(
            variables=used,
            filling=store_filling(filling),
            centre=centre,
            scale=scale,
            reference=reference,
            threshold=min(upper + 1.5 * (upper - lower), held.max()),
        )

    def outside(self, x: np.ndarray) -> np.ndarray:
        """Most rows have a neighbour among the first few reference rows, and are compared with no more."""
        points = (dummy_coded(restore_filling(self.filling), x[:, self.variables]) - self.centre) * self.scale
        far, start = np.ones(len(x), bool), 0
        while start < len(self.reference) and far.any():
            block = self.reference[start : 2 * start + FIRST_BLOCK]
            far[far] = _nearest(points[far], block) > self.threshold * (1 + 1e-9)
            start += len(block)
        return far


def _nearest(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each point's distance to the nearest reference row, with what is only rounding error set to zero."""
    own, theirs = (points**2).sum(axis=1), (reference**2).sum(axis=1)
    chunks = np.array_split(points, len(points) // CHUNK_ROWS + 1)
    squared = own + np.concatenate([(theirs - 2 * chunk @ reference.T).min(axis=1) for chunk in chunks])
    return np.sqrt(np.where(squared > 1e-12 * own, squared, 0))
