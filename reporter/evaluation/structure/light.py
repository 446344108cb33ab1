"""Light, untuned models for searches that need hundreds of fits. Their scores rank choices and never reach page 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter import tasks
from reporter.evaluation.metrics import losses
from reporter.models.suite import refit
from reporter.settings import Modelling
from reporter.study.filling import Filling
from reporter.study.sample import Fold, Sample, Training

BOOSTING_ROUNDS = 100
BOOSTING = {"eta": 0.1, "max_depth": 3, "max_bin": 64, "nthread": 1, "verbosity": 0}
FOREST_TREES = 25


@dataclass(frozen=True, eq=False)
class _Prepared:
    """One fold's rows, filled from its training rows once for all the fits that follow."""

    x: np.ndarray
    y: np.ndarray
    held: np.ndarray


@dataclass(frozen=True, eq=False)
class Light:
    """A light "forest" or "boosting" model, ready to be cross-validated on any subset of the variables."""

    key: str
    training: Training
    seed: int
    prepared: tuple[_Prepared, ...]

    @classmethod
    def on(cls, key: str, training: Training, seed: int) -> "Light":
        prepared = [_prepare(training.sample, fold) for fold in training.folds] if key == "boosting" else []
        # Out-of-bag rows would stand in for random folds, and with so few trees they score far worse.
        return cls(key, replace(training, random=False), seed, tuple(prepared))

    def held_out(self, positions: Sequence[int]) -> Sequence[np.ndarray]:
        """The predictions for each fold's held-out rows."""
        if self.key == "forest":
            settings = Modelling(seed=self.seed, parameters={"forest.trees": FOREST_TREES})
            with tasks.local():
                return refit("forest", self.training.select(positions), settings).held_out
        return [_boost(fold, self.training.sample, list(positions)) for fold in self.prepared]

    def observed(self) -> list[np.ndarray]:
        return [self.training.sample.y[fold.held] for fold in self.training.folds]

    def error(self, positions: Sequence[int]) -> tuple[float, float]:
        """The cross-validated RMSE or log loss, and its standard error sd(fold scores) / √K."""
        by_fold = [losses(y, predicted) for y, predicted in zip(self.observed(), self.held_out(positions), strict=True)]
        power = 1 if self.training.sample.classes else 0.5
        scores = [loss.mean() ** power for loss in by_fold]
        spread = np.std(scores, ddof=1) / len(scores) ** 0.5 if len(scores) > 1 else np.nan
        return float(np.concatenate(by_fold).mean() ** power), float(spread)


def some_rows(count: int, most: int, seed: int) -> np.ndarray:
    """Up to `most` positions, in order."""
    return np.sort(np.random.default_rng(tasks.seed_for(seed, "light")).permutation(count)[:most])


def thinned(training: Training, most: int, seed: int) -> Training:
    """The first repeat's folds on up to `most` rows."""
    rows = some_rows(len(training.sample), most, seed)
    folds = [
        Fold(np.flatnonzero(np.isin(rows, fold.train)), np.flatnonzero(np.isin(rows, fold.held)))
        for fold in training.folds
        if fold.repeat == 0
    ]
    usable = tuple(fold for fold in folds if len(fold.train) and len(fold.held))
    return Training(training.sample.take(rows), usable, training.random)


def _prepare(sample: Sample, fold: Fold) -> _Prepared:
    trained = sample.take(fold.train)
    filling = Filling.learn(trained)
    x, held = (filling.apply(rows).astype(np.float32) for rows in (trained.x, sample.x[fold.held]))
    return _Prepared(x, trained.y, held)


def _boost(fold: _Prepared, sample: Sample, positions: list[int]) -> np.ndarray:
    import xgboost

    classes = len(sample.classes)
    centre, scale = (0.0, 1.0) if classes else (fold.y.mean(), fold.y.std() or 1.0)
    kinds = ["c" if sample.variables[j].kind == "categorical" else "q" for j in positions]
    matrix = xgboost.QuantileDMatrix(
        fold.x[:, positions],
        (fold.y - centre) / scale,
        feature_types=kinds,
        enable_categorical=True,
        max_bin=BOOSTING["max_bin"],
        nthread=1,
    )
    goal: dict[str, object] = {"objective": "reg:squarederror", "min_child_weight": 5}
    if classes == 2:
        goal = {"objective": "binary:logistic", "base_score": (fold.y.sum() + 0.5) / (len(fold.y) + 1)}
    elif classes:
        goal = {"objective": "multi:softprob", "num_class": classes}
    booster = xgboost.Booster(BOOSTING | goal, [matrix])
    for round_ in range(BOOSTING_ROUNDS):
        booster.update(matrix, round_)
    predicted = booster.inplace_predict(fold.held[:, positions]).astype(np.float64)
    return np.column_stack([1 - predicted, predicted]) if classes == 2 else predicted * scale + centre
