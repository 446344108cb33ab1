"""What every kind of response knows about itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeVar

import numpy as np

from reporter.results.base import Task
from reporter.results.response import KindName, Metric

T = TypeVar("T")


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
    link: ClassVar[Literal["identity", "log", "logit"]]
    range: ClassVar[tuple[float, float]]

    classes: tuple[str, ...] = ()

    @abstractmethod
    def loss(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Each row's loss. `predicted` may have further axes in front."""

    @abstractmethod
    def scores(self, y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Every metric that suits the kind, NaN where it is undefined."""

    @abstractmethod
    def prior(self, y: np.ndarray) -> np.ndarray:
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

    def columns(self, y: np.ndarray) -> np.ndarray:
        """The target as a matrix without a redundant column: one for a quantity or an event, else one a class."""
        return self.target(y).reshape(len(y), -1)

    def pick(self, choices: Mapping[str, T]) -> T:
        """The entry under this kind's name or else under its task, for code that differs by kind."""
        for key in (self.name, self.task):
            if key in choices:
                return choices[key]
        raise NotImplementedError(f"A {self.name} response is not handled here, only {', '.join(choices)}.")
