"""What every kind of response knows about itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeVar

import numpy as np

from reporter.results.base import Task
from reporter.results.response import KindName, Metric

T = TypeVar("T")
Link = Literal["identity", "log", "logit"]


class Observations(NamedTuple):
    """The response of some rows, with what `Sample` holds beside it."""

    y: np.ndarray
    weights: np.ndarray | None = None
    exposure: np.ndarray | None = None
    recorded: np.ndarray | None = None
    censored: np.ndarray | None = None
    cohorts: np.ndarray | None = None
    entry: np.ndarray | None = None

    @property
    def row_weights(self) -> np.ndarray | None:
        """What each row counts for in a mean of `y`."""
        if self.weights is None or self.exposure is None:
            return self.exposure if self.weights is None else self.weights
        return self.weights * self.exposure

    @property
    def as_recorded(self) -> tuple[np.ndarray, np.ndarray]:
        """The values in the table, and which of them are only bounds."""
        if self.recorded is None or self.censored is None:
            return self.y if self.exposure is None else self.y * self.exposure, np.zeros(len(self.y), bool)
        return self.recorded, self.censored


@dataclass(frozen=True)
class Kind(ABC):
    """Like a family in statsmodels. `task` says what a prediction is: one value a row, or one probability a class.

    Models are ranked on `metric`, which is the mean loss raised to `power`. `link` is that of the explanatory model,
    and `range` bounds every prediction. `Sample` has shorthands for the methods, which supply its own rows.
    """

    name: ClassVar[KindName]
    task: ClassVar[Task]
    metric: ClassVar[Metric]
    power: ClassVar[float] = 1
    link: ClassVar[Link]
    range: ClassVar[tuple[float, float]]

    classes: tuple[str, ...] = ()

    @abstractmethod
    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Each row's loss against `y` alone. `predicted` may have further axes in front."""

    @abstractmethod
    def scores(self, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
        """Every metric that suits the kind, NaN where it is undefined."""

    @abstractmethod
    def prior(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """The best constant prediction, shaped like one row's."""

    @abstractmethod
    def target(self, y: np.ndarray) -> np.ndarray:
        """What a perfect model would predict, shaped like predictions."""

    @abstractmethod
    def mistakes(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Each row's miss as a lay reader would count it."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Numbers from 0 for the groups of rows that splits spread evenly."""

    def row_losses(self, rows: Observations, predicted: np.ndarray) -> np.ndarray:
        """The loss that models are ranked on, allowing for exposure and censoring but not yet for weights."""
        losses = self.loss(rows.y, predicted)
        return losses if rows.exposure is None else losses * rows.exposure

    def row_scores(self, rows: Observations, predicted: np.ndarray) -> dict[str, float]:
        return self.scores(rows.y, predicted, rows.weights)

    def columns(self, y: np.ndarray) -> np.ndarray:
        """The target as a matrix without a redundant column: one for a quantity or an event, else one a class."""
        return self.target(y).reshape(len(y), -1)

    def cut(self, prior: np.ndarray) -> int | None:
        """For ordered classes with these shares, the one from which the upper half runs."""
        return None

    def pick(self, choices: Mapping[str, T]) -> T:
        """The entry under this kind's name or else under its task, for code that differs by kind."""
        for key in (self.name, self.task):
            if key in choices:
                return choices[key]
        raise NotImplementedError(f"A {self.name} response is not handled here, only {', '.join(choices)}.")
