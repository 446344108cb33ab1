"""Predictors as XGBoost takes them. It routes missing numbers by itself, so only factors are recoded."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reporter.models.boosting.pairs import LARGEST, Pair
from reporter.models.trees.cart.encoding import learn_filling
from reporter.study.encodings.filling import OTHER_LEVEL, Filling
from reporter.study.sample import Sample, row_blocks

# A level's mean response is shrunk as if this many rows more had the overall mean.
PRIOR_ROWS = 5
PARTS = 5


class Columns(NamedTuple):
    """The variables that are `used`, which are all by default, and further columns made from `pairs` of any."""

    used: tuple[int, ...] | None = None
    pairs: tuple[Pair, ...] = ()

    def of(self, x: np.ndarray) -> np.ndarray:
        return x if self.used is None else x[:, list(self.used)]


ALL_VARIABLES = Columns()


@dataclass(frozen=True, eq=False)
class Inputs:
    """Lumping a factor's rare levels loses what they say, so each such factor adds a column of its levels' means.

    `means[j]` is by level, with missing last, and measured from the overall mean. `variables`, `factors` and `means`
    count among the variables that are used. The columns of pairs come last.
    """

    variables: int
    factors: list[int]
    filling: Filling
    means: dict[int, np.ndarray]
    columns: Columns

    @classmethod
    def learn(cls, sample: Sample, columns: Columns = ALL_VARIABLES) -> tuple["Inputs", np.ndarray]:
        """With the training matrix, in which no row's level mean includes the response of its own unit."""
        x, sample = sample.x, sample if columns.used is None else sample.select(columns.used)
        factors = [j for j, variable in enumerate(sample.variables) if variable.kind == "categorical"]
        filling = learn_filling(sample.select(factors))
        lumped = [j for j, kept in zip(factors, filling.variables, strict=True) if OTHER_LEVEL in kept.levels]
        means = {j: _level_means(sample, j, slice(None)) for j in lumped if sample.task != "multiclass"}
        inputs = cls(len(sample.variables), factors, filling, means, columns)
        matrix, parts = inputs.apply(x), sample.units % PARTS
        for column, j in enumerate(means, inputs.variables):
            for own in (parts == part for part in range(PARTS)):
                matrix[own, column] = _level_means(sample, j, ~own)[_codes(sample.x[own, j])]
        return inputs, matrix

    @cached_property
    def owners(self) -> list[tuple[int, int]]:
        """The two variables behind each column, or its one variable twice."""
        used = self.columns.used or range(self.variables)
        alone = [(used[j], used[j]) for j in (*range(self.variables), *self.means)]
        return alone + [(pair.first, pair.second) for pair in self.columns.pairs]

    @property
    def types(self) -> list[str] | None:
        """None without factors, as XGBoost's wrapper reads the list again in every round."""
        types = np.full(len(self.owners), "q")
        types[self.factors] = "c"
        return types.tolist() if self.factors else None

    def apply(self, x: np.ndarray) -> np.ndarray:
        matrix = np.empty((len(x), len(self.owners)), np.float32)
        for rows in row_blocks(x):
            self._fill(matrix[rows], x[rows])
        return matrix

    def _fill(self, matrix: np.ndarray, x: np.ndarray) -> None:
        for column, pair in enumerate(self.columns.pairs, self.variables + len(self.means)):
            matrix[:, column] = pair.values(x)
        x = self.columns.of(x)
        np.clip(x, -LARGEST, LARGEST, out=matrix[:, : self.variables])
        matrix[:, self.factors] = self.filling.apply(x[:, self.factors])
        for column, (j, means) in enumerate(self.means.items(), self.variables):
            matrix[:, column] = means[_codes(x[:, j])]


def _codes(values: np.ndarray) -> np.ndarray:
    return np.nan_to_num(values, nan=-1).astype(np.intp)


def _level_means(sample: Sample, j: int, rows: np.ndarray | slice) -> np.ndarray:
    size, y = len(sample.variables[j].levels) + 1, sample.y[rows]
    codes = _codes(sample.x[rows, j]) % size
    return np.bincount(codes, y - y.sum() / max(len(y), 1), size) / (np.bincount(codes, minlength=size) + PRIOR_ROWS)
