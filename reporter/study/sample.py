"""Rows as models see them: one matrix, with predictors known by position."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast

import numpy as np

from reporter.results.base import Task
from reporter.results.response import WeightKind
from reporter.study.kinds import Kind, Observations, Quantity
from reporter.study.views import ALL, MatrixView

Rows = np.ndarray | slice
_BY_ROW = (
    "y", "units", "weights", "strata", "psus", "exposure", "recorded", "censored", "cohorts", "entry", "competing",
)  # fmt: skip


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

    The mean of `y`, weighted by `row_weights`, is always what models predict. So with an `exposure` it is a rate; and
    where `censored` marks `recorded` as a mere bound, it is a duration's pseudo-value, or the value to be expected
    below a detection limit. `cohorts` numbers groups that were followed alike. A duration's row is at risk only
    after its `entry`, under delayed entry or in start-stop rows: R's `Surv(entry, recorded, !censored)`.
    `competing` marks the censored rows that ended in another event, which rules this one out.

    `strata` and `psus` number a survey's strata and primary sampling units. Nothing
    that is stored may describe fewer than `min_count` rows.
    """

    x: np.ndarray
    y: np.ndarray
    variables: tuple[Variable, ...]
    units: np.ndarray
    kind: Kind = field(default_factory=Quantity)
    weights: np.ndarray | None = None
    weight_kind: WeightKind | None = None
    strata: np.ndarray | None = None
    psus: np.ndarray | None = None
    exposure: np.ndarray | None = None
    recorded: np.ndarray | None = None
    censored: np.ndarray | None = None
    cohorts: np.ndarray | None = None
    entry: np.ndarray | None = None
    competing: np.ndarray | None = None
    min_count: int = 3

    def __len__(self) -> int:
        return len(self.y)

    @property
    def task(self) -> Task:
        return self.kind.task

    @property
    def classes(self) -> tuple[str, ...]:
        return self.kind.classes

    @property
    def row_weights(self) -> np.ndarray | None:
        """Weights times exposure: what each row counts for in a mean of `y`."""
        return self.observations().row_weights

    def observations(self, rows: Rows = ALL) -> Observations:
        held = (self.weights, self.exposure, self.recorded, self.censored, self.cohorts, self.entry)
        return Observations(self.y[rows], *(None if values is None else values[rows] for values in held))

    def mean(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """The mean of values on the scale of `y`, one for each of these rows."""
        return np.average(values, axis=0, weights=self.observations(rows).row_weights)

    def weighted(self, values: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Values for these rows, scaled so that their plain mean is their mean under `weights`."""
        return values if self.weights is None else values * (self.weights[rows] / self.weights[rows].mean())

    def losses(self, predicted: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """The loss of the prediction for each of these rows, which may repeat. Their plain mean is the score."""
        return self.weighted(self.kind.row_losses(self.observations(rows), predicted), rows)

    def error(self, predicted: np.ndarray, rows: Rows = ALL) -> float:
        """The kind's metric."""
        return float(self.losses(predicted, rows).mean() ** self.kind.power)

    def scores(self, predicted: np.ndarray, rows: Rows = ALL) -> dict[str, float]:
        return self.kind.row_scores(self.observations(rows), predicted)

    def prior(self) -> np.ndarray:
        return self.kind.prior(self.y, self.row_weights)

    def take(self, rows: np.ndarray) -> "Sample":
        return replace(self.view(rows), x=self.x[rows])

    def view(self, rows: np.ndarray) -> "Sample":
        """As `take`, for a model that reads `x` in blocks: a copy for each fold would double a long table's memory."""
        held = {name: getattr(self, name) for name in _BY_ROW}
        taken: dict[str, Any] = {name: values[rows] for name, values in held.items() if values is not None}
        x = self.x if isinstance(self.x, MatrixView) else MatrixView(self.x)
        return replace(self, x=cast(np.ndarray, x.take_rows(rows)), **taken)

    def with_values(self, columns: Mapping[int, np.ndarray]) -> "Sample":
        """With other values for the variables at these positions, and no copy of the rest."""
        own = self.x if isinstance(self.x, MatrixView) and self.x.rows is None else MatrixView(self.x[:])
        return replace(self, x=cast(np.ndarray, replace(own, replaced={**own.replaced, **columns})))

    def select(self, positions: Sequence[int]) -> "Sample":
        """The same rows with only these variables."""
        if list(positions) == list(range(len(self.variables))):
            return self
        return replace(self, x=self.x[:, list(positions)], variables=tuple(self.variables[j] for j in positions))


def row_blocks(x: np.ndarray) -> list[slice]:
    """Runs of rows that fit in the processor's cache. Turning a table block by block is several times quicker."""
    size = max(1024, 2**17 // max(x.shape[1], 1))
    return [slice(start, start + size) for start in range(0, len(x), size)]


def by_variable(x: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """A few variables at a time: their positions, and a copy as variables × rows, so that each is contiguous."""
    width = max(8, 100_000 // max(len(x), 1))
    for start in range(0, x.shape[1], width):
        block = slice(start, min(start + width, x.shape[1]))
        turned = np.empty((block.stop - start, len(x)))
        for rows in row_blocks(turned.T):
            turned[:, rows] = x[rows, block].T
        yield block, turned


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
