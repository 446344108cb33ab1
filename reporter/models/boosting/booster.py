"""One XGBoost model, on one thread."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost

from reporter.models.boosting.inputs import Inputs
from reporter.models.trees.cart.growth import usual_value
from reporter.study.kinds import Classes, Kind
from reporter.study.sample import Sample

# Between a Poisson count (1) and a gamma amount (2): the spread grows with the mean, and zeros are allowed.
TWEEDIE_POWER = 1.4
# Single precision rounds a very sure probability to 1, and so its complement to 0.
SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Setup:
    """The workshop's settings, by default.

    `colsample` is the share of columns for each tree or, with `by_split`, for each split. With `log_scale` the trees
    multiply rather than add. With `subsets` a split can part a factor's levels in any way, not only one from the rest.
    """

    rounds: int = 300
    eta: float = 0.05
    depth: int = 5
    subsample: float = 0.8
    colsample: float = 0.8
    penalty: float = 1.0
    bins: int = 128
    by_split: bool = False
    log_scale: bool = False
    subsets: bool = False


class Booster:
    """Starts from the mean or the class shares; `advance` adds trees. A quantity is scaled for single precision."""

    def __init__(self, sample: Sample, setup: Setup, seed: int) -> None:
        self.inputs, matrix = Inputs.learn(sample)
        self.kind = sample.kind
        self.centre, self.scale, self.start = 0.0, 1.0, np.zeros(1)
        if isinstance(self.kind, Classes):
            logs = np.log(usual_value(sample))
            self.start = np.diff(logs) if self.kind.task == "binary" else logs
        elif setup.log_scale:
            self.scale = float(sample.y.mean()) or 1.0
        else:
            self.centre, self.scale = float(sample.y.mean()), float(sample.y.std()) or 1.0
        label = (sample.y - self.centre) / self.scale
        self.rows = xgboost.QuantileDMatrix(matrix, label, max_bin=setup.bins, **self._about(matrix))
        self.model = xgboost.Booster(_parameters(setup, self.kind, seed), [self.rows])
        self.rounds = 0

    def advance(self, rounds: int) -> None:
        for _ in range(rounds):
            self.model.update(self.rows, self.rounds)
            self.rounds += 1

    def finish(self) -> "Booster":
        """Let go of the training rows."""
        del self.rows
        self.model.reset()
        return self

    def watch(self, x: np.ndarray) -> xgboost.DMatrix:
        """Rows for `predict_watched`, which then needs only the trees added since its last call."""
        matrix = self.inputs.apply(x)
        return xgboost.DMatrix(matrix, **self._about(matrix))

    def predict_watched(self, rows: xgboost.DMatrix) -> np.ndarray:
        return self._in_units(self.model.predict(rows, validate_features=False))

    def predict(self, x: np.ndarray) -> np.ndarray:
        matrix = self.inputs.apply(x)
        return self._in_units(self.model.inplace_predict(matrix, base_margin=self._margin(x), validate_features=False))

    def gains(self) -> np.ndarray:
        """The loss that each variable's splits remove: XGBoost's total gain, which R calls Gain."""
        scores = self.model.get_score(importance_type="total_gain")
        return np.bincount(self.inputs.owners, [scores.get(f"f{k}", 0.0) for k in range(len(self.inputs.owners))])

    def _margin(self, x: np.ndarray) -> np.ndarray:
        return np.tile(self.start.astype(np.float32), (len(x), 1))

    def _about(self, matrix: np.ndarray) -> dict[str, Any]:
        types = self.inputs.types
        return {"base_margin": self._margin(matrix), "feature_types": types, "enable_categorical": True, "nthread": 1}

    def _in_units(self, predicted: np.ndarray) -> np.ndarray:
        predicted = predicted.astype(np.float64)
        if not isinstance(self.kind, Classes):
            return self.centre + self.scale * predicted.reshape(-1)
        shares = np.column_stack([1 - predicted, predicted]) if self.kind.task == "binary" else predicted
        shares = np.maximum(shares.reshape(-1, len(self.kind.classes)), SMALLEST_PROBABILITY)
        return shares / shares.sum(axis=1, keepdims=True)


def _parameters(setup: Setup, kind: Kind, seed: int) -> dict[str, Any]:
    tweedie = {"objective": "reg:tweedie", "tweedie_variance_power": TWEEDIE_POWER}
    objectives: dict[str, dict[str, Any]] = {
        "regression": tweedie if setup.log_scale else {"objective": "reg:squarederror"},
        "binary": {"objective": "binary:logistic"},
        "multiclass": {"objective": "multi:softprob", "num_class": len(kind.classes)},
    }
    return kind.pick(objectives) | {
        "eta": setup.eta,
        "max_depth": setup.depth,
        "subsample": setup.subsample,
        "colsample_bynode" if setup.by_split else "colsample_bytree": setup.colsample,
        "lambda": setup.penalty,
        "max_bin": setup.bins,
        "max_cat_to_onehot": 4 if setup.subsets else 64,
        "base_score": 0.5,  # Every row has a margin of its own, so this only stops XGBoost from estimating one.
        "seed": seed,
        # XGBoost's generator belongs to the thread, which may have served another model in between.
        "seed_per_iteration": True,
        "nthread": 1,
        "verbosity": 0,
    }
