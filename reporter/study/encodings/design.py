"""The design matrix of the linear models: R's `model.matrix`, learned from training rows and replayed on any rows."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from reporter.results.linear import Term
from reporter.study.encodings.filling import MAX_LEVELS, Filling
from reporter.study.sample import Sample, Variable, row_blocks

INTERCEPT = Term(term="(Intercept)", kind="intercept")
_SUFFIXES = {1: ".L", 2: ".Q", 3: ".C"}


@dataclass(frozen=True, eq=False)
class Design:
    """The intercept, then each variable's terms in order, then an indicator for each pattern of filled values.

    `contrasts` maps a factor's position to its levels × terms matrix. Variable j has the terms from `starts[j]` up to
    `starts[j + 1]`. `flagged` holds the variables whose missing values have an indicator.
    """

    filling: Filling
    contrasts: dict[int, np.ndarray]
    starts: np.ndarray
    flagged: tuple[int, ...]

    @classmethod
    def learn(cls, sample: Sample) -> "Design":
        filling = Filling.learn(sample)
        contrasts = {j: _contrasts(v) for j, v in enumerate(filling.variables) if v.kind != "numeric"}
        widths = [contrasts[j].shape[1] if j in contrasts else 1 for j in range(len(filling.variables))]
        patterns: dict[bytes, int] = {}
        for j in filling.gaps:
            patterns.setdefault(np.packbits(np.isnan(sample.x[:, j])).tobytes(), j)
        return cls(filling, contrasts, np.cumsum([1, *widths]), tuple(patterns.values()))

    def __len__(self) -> int:
        return int(self.starts[-1]) + len(self.flagged)

    def span(self, j: int) -> slice:
        return slice(self.starts[j], self.starts[j + 1])

    @cached_property
    def numeric(self) -> np.ndarray:
        return np.array([j for j in range(len(self.starts) - 1) if j not in self.contrasts], np.intp)

    @cached_property
    def owners(self) -> np.ndarray:
        """The position of each term's variable; −1 for the intercept."""
        own = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        return np.concatenate([[-1], own, self.flagged]).astype(np.intp)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        variables = self.filling.variables
        flags = [variables[j].name for j in self.flagged]
        return (
            INTERCEPT,
            *(term for variable in variables for term in _terms(variable)),
            *(Term(term=f"{name} (missing)", variable=name, kind="missing") for name in flags),
        )

    def matrix(self, x: np.ndarray) -> np.ndarray:
        """Terms × rows, so that each term is contiguous."""
        matrix = np.empty((len(self), len(x)))
        for rows in row_blocks(x):
            filled, block = self.filling.apply(x[rows]).T, matrix[:, rows]
            block[0] = 1
            block[self.starts[self.numeric]] = filled[self.numeric]
            for j, contrast in self.contrasts.items():
                block[self.span(j)] = contrast.T[:, filled[j].astype(np.intp)]
            block[self.starts[-1] :] = np.isnan(x[rows, self.flagged]).T
        return matrix

    def combine(self, coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
        """`coefficients @ matrix(x)`, outputs × rows, without building the matrix."""
        filled = self.filling.apply(x).T
        slopes = np.zeros((len(coefficients), len(filled)))
        slopes[:, self.numeric] = coefficients[:, self.starts[self.numeric]]
        total = slopes @ filled + coefficients[:, :1]
        for j, contrast in self.contrasts.items():
            total += (coefficients[:, self.span(j)] @ contrast.T)[:, filled[j].astype(np.intp)]
        if self.flagged:
            total += coefficients[:, self.starts[-1] :] @ np.isnan(x[:, self.flagged]).T
        return total


def most_terms(variables: tuple[Variable, ...]) -> int:
    """About how many terms a design will have, before any rows are read."""
    return 1 + sum(min(max(len(variable.levels) - 1, 1), MAX_LEVELS) for variable in variables)


@cache
def polynomial_contrasts(levels: int) -> np.ndarray:
    """R's `contr.poly`: orthonormal polynomials over the positions 1…k, up to degree MAX_LEVELS.

    Each degree is the last one times the position, made orthogonal to all before it. Unlike R's QR decomposition of
    raw powers, this stays accurate at high degrees.
    """
    positions = np.arange(levels) - (levels - 1) / 2
    basis = np.full((levels, 1), levels**-0.5)
    for _ in range(min(levels - 1, MAX_LEVELS)):
        column = positions * basis[:, -1]
        for _ in range(2):
            column -= basis @ (basis.T @ column)
        basis = np.column_stack([basis, column / np.linalg.norm(column)])
    return np.where(np.abs(basis) < 1e-14, 0, basis)[:, 1:]


def _contrasts(variable: Variable) -> np.ndarray:
    levels = max(1, len(variable.levels))
    return polynomial_contrasts(levels) if variable.kind == "ordered" else np.eye(levels)[:, 1:]


def _terms(variable: Variable) -> list[Term]:
    name, levels = variable.name, variable.levels
    if variable.kind == "numeric":
        return [Term(term=name, variable=name, kind="numeric")]
    if variable.kind == "categorical":
        return [
            Term(term=name + level, variable=name, kind="treatment", level=level, reference=levels[0])
            for level in levels[1:]
        ]
    return [
        Term(term=name + _SUFFIXES.get(degree, f"^{degree}"), variable=name, kind="polynomial", degree=degree)
        for degree in range(1, _contrasts(variable).shape[1] + 1)
    ]
