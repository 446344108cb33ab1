"""Held-out rows whose values can be changed, to see how a model that never saw them responds."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.models.protocol import Fit
from reporter.parallel import tasks
from reporter.study.sample import Sample
from reporter.study.study import Study

_TEST = -1

# Some variables' positions, and new values of them for every entry.
Change = tuple[list[int], np.ndarray]


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """`rows` are positions in the study's sample. Row i is predicted by the model of fold `folds[i]`, or the final one.

    `positions` are the same rows within the training sample, and `predicted` their unchanged predictions.
    """

    fit: Fit
    sample: Sample
    rows: np.ndarray
    positions: np.ndarray
    folds: np.ndarray
    x: np.ndarray
    predicted: np.ndarray

    @classmethod
    def draw(cls, study: Study, evaluated: Evaluated, size: int, seed: int) -> "HeldOutRows":
        """`size` of the cross-validated and test rows in random order, going round again if they are fewer."""
        parts = [evaluated.cv, *filter(None, [evaluated.test])]
        rows = np.concatenate([part.rows for part in parts])
        held = [fold.held for fold in study.plan.folds]
        tested = np.full(len(study.plan.test), _TEST)
        positions = np.concatenate([*held, tested])
        folds = np.concatenate([*(np.full(len(part), k) for k, part in enumerate(held)), tested])
        drawn = np.resize(np.random.default_rng(seed).permutation(len(rows)), size)
        predicted = np.concatenate([part.values for part in parts])[drawn]
        rows = rows[drawn]
        return cls(evaluated.fit, study.sample, rows, positions[drawn], folds[drawn], study.sample.x[rows], predicted)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def loss(self) -> np.ndarray:
        return self.losses(self.predicted)

    def losses(self, predicted: np.ndarray) -> np.ndarray:
        return self.sample.losses(predicted, self.rows)

    def take(self, entries: np.ndarray | slice) -> "HeldOutRows":
        arrays = ("rows", "positions", "folds", "x", "predicted")
        return replace(self, **{name: getattr(self, name)[entries] for name in arrays})

    def predict(self, changes: list[Change]) -> np.ndarray:
        """Predictions after each change, in one call for each fold.

        A row that is as it was keeps its prediction. Most are, when a column with a common value is shuffled.
        """
        changed = ~np.array([np.isclose(self.x[:, at], new, 0, 0, equal_nan=True).all(axis=1) for at, new in changes])
        by_fold = {
            fold: own for fold in np.unique(self.folds).tolist() if (own := changed & (self.folds == fold)).any()
        }
        calls = [partial(self._predict_fold, fold, changes, own) for fold, own in by_fold.items()]
        predicted = np.repeat(self.predicted[None], len(changes), axis=0).astype(float)
        for own, found in zip(by_fold.values(), tasks.run(calls, here=True), strict=True):
            predicted[own] = found
        return predicted

    def _predict_fold(self, fold: int, changes: list[Change], own: np.ndarray) -> np.ndarray:
        """`own` marks the entries to predict under each change."""
        entries = np.nonzero(own)[1]
        x = self.x[entries]
        for copy, marked, (variables, new) in zip(np.split(x, own.sum(axis=1).cumsum()), own, changes, strict=False):
            copy[:, variables] = new[marked]
        return self.fit.predict(x) if fold == _TEST else self.fit.predict_held_out(fold, self.positions[entries], x)
