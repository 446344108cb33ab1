"""Rows as models see them: one matrix, with predictors known by position."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reporter.results.base import Task
from reporter.study.kinds import Kind, Quantity

Rows = np.ndarray | slice
ALL = slice(None)


@dataclass(frozen=True)
class Variable:
    """One column of the matrix. `name` is for display only.

    A table's column gives one variable of the same name, except a date: that gives itself, in days since 1970 and
    with `is_date` set, and calendar parts such as "visit (month)".
    """

    name: str
    column: str
    kind: Literal["numeric", "categorical", "ordered"]
    levels: tuple[str, ...] = ()
    is_date: bool = False


@dataclass(frozen=True, eq=False)
class Sample:
    """Predictors and response for some rows.

    `x` is float64 with NaN for missing, and a factor holds positions in its levels. `y` is float64: the response on
    the scale that is modelled, or a position in `classes`, where the event of two classes comes second. Rows with the
    same number in `units` are not independent: duplicates, or one group, period or area.
    """

    x: np.ndarray
    y: np.ndarray
    variables: tuple[Variable, ...]
    units: np.ndarray
    kind: Kind = field(default_factory=Quantity)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def task(self) -> Task:
        return self.kind.task

    @property
    def classes(self) -> tuple[str, ...]:
        return self.kind.classes

    def losses(self, predicted: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """The loss of the prediction for each of these rows, which may repeat."""
        return self.kind.loss(self.y[rows], predicted)

    def error(self, predicted: np.ndarray, rows: Rows = ALL) -> float:
        """The kind's metric."""
        return float(self.losses(predicted, rows).mean() ** self.kind.power)

    def scores(self, predicted: np.ndarray, rows: Rows = ALL) -> dict[str, float]:
        return self.kind.scores(self.y[rows], predicted)

    def prior(self) -> np.ndarray:
        return self.kind.prior(self.y)

    def take(self, rows: np.ndarray) -> "Sample":
        return replace(self, x=self.x[rows], y=self.y[rows], units=self.units[rows])

    def select(self, positions: Sequence[int]) -> "Sample":
        """The same rows with only these variables."""
        return replace(self, x=self.x[:, list(positions)], variables=tuple(self.variables[j] for j in positions))


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions in the training sample: rows to fit on, and rows held out to score that fit.

    Within a repeat no row is held out twice. In time order the earliest rows are never held out.
    """

    train: np.ndarray
    held: np.ndarray
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows and their folds. `random` says that the folds follow no group, time, place or user's column."""

    sample: Sample
    folds: tuple[Fold, ...]
    random: bool

    def take(self, rows: np.ndarray) -> "Training":
        """These rows, each in the folds that it had. A fold left with nothing to fit on or to hold out is dropped."""
        folds = (
            Fold(np.flatnonzero(np.isin(rows, fold.train)), np.flatnonzero(np.isin(rows, fold.held)), fold.repeat)
            for fold in self.folds
        )
        kept = tuple(fold for fold in folds if len(fold.train) and len(fold.held))
        return replace(self, sample=self.sample.take(rows), folds=kept)

    def select(self, positions: Sequence[int]) -> "Training":
        return replace(self, sample=self.sample.select(positions))
