"""Light, untuned models for searches that need hundreds of fits. Their scores rank choices and never reach page 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter.models.nesting import some_rows
from reporter.models.registry import having
from reporter.models.suite import refit
from reporter.parallel import tasks
from reporter.settings import Modelling
from reporter.study.sample import Fold, Training

BOOSTING_ROUNDS = 100
BOOSTING_DEPTH = 3
BOOSTING_ETA = 0.1
FOREST_TREES = 25


@dataclass(frozen=True, eq=False)
class ProxyModel:
    """A light version of a model that is a stand-in, to be cross-validated on any subset of the variables."""

    key: str
    training: Training
    seed: int

    def held_out(self, positions: Sequence[int]) -> Sequence[np.ndarray]:
        """The predictions for each fold's held-out rows."""
        # Out-of-bag rows would stand in for random folds, and with so few trees they score far worse.
        training = replace(self.training.select(positions), random=False)
        if self.key not in having("bagged"):
            return [_boost(training, fold, self.seed) for fold in training.folds]
        settings = Modelling(seed=self.seed, parameters={f"{self.key}.trees": FOREST_TREES})
        with tasks.local():
            return refit(self.key, training, settings).held_out

    def error(self, positions: Sequence[int]) -> tuple[float, float]:
        """The cross-validated RMSE or log loss, and its standard error sd(fold scores) / √K."""
        sample, power = self.training.sample, self.training.sample.kind.power
        predicted = self.held_out(positions)
        by_fold = [sample.losses(each, fold.held) for each, fold in zip(predicted, self.training.folds, strict=True)]
        scores = [loss.mean() ** power for loss in by_fold]
        spread = np.std(scores, ddof=1) / len(scores) ** 0.5 if len(scores) > 1 else np.nan
        return float(np.concatenate(by_fold).mean() ** power), float(spread)


def thinned(training: Training, most: int, seed: int) -> Training:
    """The first repeat's folds on up to `most` rows."""
    rows = some_rows(len(training.sample), most, tasks.seed_for(seed, "search"))
    first = tuple(fold for fold in training.folds if fold.repeat == 0)
    return Training(training.sample, first, training.random).take(rows)


def _boost(training: Training, fold: Fold, seed: int) -> np.ndarray:
    from reporter.models.boosting.booster import Booster, Setup

    setup = Setup(eta=BOOSTING_ETA, depth=BOOSTING_DEPTH, subsample=1, colsample=1, bins=64, subsets=True)
    booster = Booster(training.sample.take(fold.train), setup, seed)
    booster.advance(BOOSTING_ROUNDS)
    return booster.predict(training.sample.x[fold.held])
