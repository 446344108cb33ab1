"""The protocol that every model family follows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict

from reporter.parallel import tasks
from reporter.results.base import Transform
from reporter.results.model import ModelResult, PlainResult, Traits
from reporter.study.sample import Sample, Training

# From rows laid out like `Sample.x`, with missing values and unseen levels, to one value a row for regression, or else
# one probability a row for each of `Sample.classes`.
Predict = Callable[[np.ndarray], np.ndarray]

# From a fold's position, some of its held-out rows (which may repeat) and values to use for them, to predictions by a
# model that never saw those rows.
PredictHeldOut = Callable[[int, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Constant:
    """The same prediction for every row."""

    value: np.ndarray
    saved_as: ClassVar = "constant"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.full((len(x), *np.shape(self.value)), self.value)


@dataclass(frozen=True, eq=False)
class WeightedAverage:
    members: tuple[Predict, ...]
    weights: tuple[float, ...]
    sharpness: float = 1
    saved_as: ClassVar = "blend"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.combine(lambda predict: predict(x))

    def combine(self, predicted: Callable[[Predict], np.ndarray]) -> np.ndarray:
        """From a way to each member's predictions."""
        weighted = [w * predicted(member) for w, member in zip(self.weights, self.members, strict=True) if w]
        return sharpened(np.sum(weighted, axis=0), self.sharpness)


def sharpened(probabilities: np.ndarray, sharpness: float) -> np.ndarray:
    """Temperature scaling: each row's probabilities to a power, adding up to 1 again. 1 leaves any prediction alone."""
    if sharpness == 1:
        return probabilities
    raised = probabilities**sharpness
    return raised / raised.sum(axis=1, keepdims=True)


class Parameters(BaseModel):
    """What `--set MODEL.PARAM=VALUE` can change. Each family subclasses this."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Skipped(Exception):
    """The model does not apply to this study. The argument is the code for why."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A model fitted to all training rows and to each fold. `held_out` has the predictions for each fold's `held`."""

    predict: Predict
    predict_held_out: PredictHeldOut
    held_out: tuple[np.ndarray, ...]
    result: ModelResult = field(default_factory=PlainResult)

    @property
    def traits(self) -> Traits:
        return self.result.traits


@dataclass(frozen=True, eq=False)
class Request:
    """What a family is asked to fit. Nothing that predicts may use `all_rows`, the only part with test rows.

    `workshop` asks for the workshop's fixed settings and none of the further studies. Without `explain`, only
    predictions are wanted. `earlier` has the other models' fits, and is filled only for a model that combines them.
    `all_rows` is for coefficient tables, and is None where they are to be R's, of the training rows.
    With `final_only`, nothing but `Fit.predict` will be used, and a family may leave out the folds' models. With
    `folds_only`, `Fit.predict` will not be used, and a family may leave out the model of all rows.
    """

    training: Training
    parameters: Any
    seed: int
    workshop: bool = False
    explain: bool = True
    transform: Transform | None = None
    earlier: Mapping[str, Fit] = field(default_factory=dict)
    all_rows: Sample | None = None
    final_only: bool = False
    folds_only: bool = False


class Family(Protocol):
    """A module in this package, or any object, with these two members."""

    @property
    def Parameters(self) -> type[Parameters]: ...

    def fit(self, request: Request) -> Fit:
        """Raises Skipped where the model does not apply."""


def from_folds(training: Training, final: Predict, by_fold: Sequence[Predict], result: ModelResult) -> Fit:
    """A Fit from the model of all training rows and the model of each fold."""
    x = training.sample.x
    calls = [partial(_predict_rows, predict, x, training.folds[k].held) for k, predict in enumerate(by_fold)]
    return Fit(final, partial(_predict_in_fold, tuple(by_fold)), tuple(tasks.run(calls, here=True)), result)


def cross_fit(request: Request, learn: Callable[[Sample, int], Any]) -> tuple[Any, list[Any]]:
    """What `learn(sample, seed)` returns for all training rows, and for a `Sample.view` of each fold's."""
    sample = request.training.sample
    row_sets = [None, *(fold.train for fold in request.training.folds)]
    calls = [
        partial(_learn_on, learn, sample, rows, tasks.seed_for(request.seed, k)) for k, rows in enumerate(row_sets)
    ]
    final, *by_fold = tasks.run(calls)
    return final, by_fold


def _learn_on(learn: Callable[[Sample, int], Any], sample: Sample, rows: np.ndarray | None, seed: int) -> Any:
    return learn(sample if rows is None else sample.view(rows), seed)


def _predict_rows(predict: Predict, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return predict(x[rows])


def _predict_in_fold(by_fold: Sequence[Predict], fold: int, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
    return by_fold[fold](x)
