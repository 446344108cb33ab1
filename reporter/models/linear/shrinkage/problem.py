"""One set of training rows, encoded and standardised once for every linear model that is fitted to it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.linalg import cho_solve

from reporter.models.linear.predictor import LinearPredictor, Link, probabilities
from reporter.models.linear.shrinkage.descent import gaussian_path
from reporter.models.linear.shrinkage.newton import logistic_path
from reporter.stats.losses import surprisal
from reporter.study.encodings.design import Design
from reporter.study.kinds import Kind
from reporter.study.sample import Sample

# An L1 penalty that no term can overcome.
EXCLUDED = 1e30
NOTHING = np.zeros(0)
# A term is aliased if those before it leave less than this share of its variance.
ALIASED = 1e-11


@dataclass(frozen=True, eq=False)
class Problem:
    """Terms have mean 0 and variance 1, dividing by n as glmnet does; a constant term is all zeros.

    A numeric response is standardised too, and is usually reduced to `gram` and `gradient`, without `z`. Classes are
    indicators in `target`, outputs × rows. `null` holds the coefficients of the model with only an intercept, and
    `gradient` the pull on each term there. Coefficients are always outputs × terms.
    """

    design: Design
    rows: int
    kind: Kind
    centre: np.ndarray
    scale: np.ndarray
    y_centre: float
    y_scale: float
    null: np.ndarray
    gradient: np.ndarray
    gram: np.ndarray | None
    z: np.ndarray
    target: np.ndarray
    weights: np.ndarray

    @classmethod
    def build(cls, sample: Sample, weights: np.ndarray) -> "Problem":
        """`weights` add up to 1, and are unequal only where classes were sampled at different rates."""
        design = Design.learn(sample)
        z = design.matrix(sample.x)
        centre, scale = standardise(z, weights)
        encode = _indicators if is_logistic(sample.kind) else _standard_scores
        target, intercepts, y_centre, y_scale = encode(sample, weights)
        null = np.zeros((len(target), len(z)))
        null[:, 0] = intercepts
        gradient = ((target - (target @ weights)[:, None]) * weights) @ z.T
        build = partial(cls, design, len(sample), sample.kind, centre, scale, y_centre, y_scale, null, gradient)
        if is_logistic(sample.kind) or len(z) > len(sample):
            return build(None, z, target, weights)
        return build(z @ z.T / len(sample), NOTHING, NOTHING, NOTHING)

    @property
    def logistic(self) -> bool:
        return is_logistic(self.kind)

    @property
    def terms(self) -> int:
        """Not counting the intercept."""
        return len(self.centre) - 1

    @property
    def is_large(self) -> bool:
        """Whether a whole path of 100 penalties would take long."""
        if self.logistic:
            return self.z.size * len(self.null) > 500_000
        return self.z.size > 1_000_000 if self.gram is None else self.terms > 600

    @cached_property
    def correlations(self) -> np.ndarray:
        if self.gram is not None:
            return self.gram
        weighted = self.z * np.sqrt(self.weights)
        return weighted @ weighted.T

    def solve(
        self,
        l1: np.ndarray,
        l2: np.ndarray,
        tolerance: float,
        start: np.ndarray | None = None,
        momentum: float = 0.0,
        least_gain: float = 0.0,
        term_cost: float = 0.0,
    ) -> np.ndarray:
        """Standardised coefficients, steps × outputs × terms, for penalties `l1` (steps × terms) and `l2` (steps)."""
        b = (self.null if start is None else start).copy()
        l1 = np.array(l1, float, order="C")
        l1[:, 0] = 0
        stops = least_gain, term_cost / self.rows
        if self.logistic:
            # Each class has a Gram matrix of its own, and many of them cost more than they save.
            with_gram = self.terms <= min(600, self.rows, 2000 / len(b))
            iterations = int(np.clip(1e9 / (self.z.size * len(b)), 25, 300))
            data = self.z, self.target, self.weights
            path = logistic_path(*data, b, l1, l2, momentum, with_gram, tolerance, iterations, *stops)
        else:
            path = gaussian_path(*self._quadratic(b[0]), b[0], l1, l2, tolerance, *stops)[:, None]
        # Rounding can leave a trace on a term that copies another, or that is exactly at its threshold.
        return np.where(np.abs(path) < 1e-11, 0, path)

    def unpenalised(self, terms: np.ndarray) -> np.ndarray:
        """Least squares or maximum likelihood in these terms, less any that are aliased."""
        gram = self.correlations
        kept, factor = _factorise(gram[np.ix_(terms, terms)])
        terms = terms[kept]
        b = np.zeros_like(self.null)
        if not self.logistic:
            b[0, terms] = cho_solve((factor.T, False), self.gradient[0, terms], check_finite=False)
            return b
        # Separated classes have no maximum. A trace of ridge gives them one, and moves nothing else.
        tolerance = 1e-8 if self.is_large else 1e-11
        b[:, terms] = self.restrict(terms).solve(np.zeros((1, len(terms))), np.array([1e-5 / self.rows]), tolerance)[0]
        return b

    def loss(self, b: np.ndarray) -> float:
        """The mean squared error or deviance on the problem's own rows."""
        if self.logistic:
            target = self.target if len(b) > 1 else np.vstack([1 - self.target, self.target])
            return 2 * float((target * surprisal(probabilities(b @ self.z), floor=0)).sum(axis=0) @ self.weights)
        return max(float(1 - 2 * self.gradient[0] @ b[0] + b[0] @ self.correlations @ b[0]), 0) * self.y_scale**2

    def _quadratic(self, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        if self.gram is None:
            residual = self.weights * (self.target[0] - b @ self.z)
            return self.z, residual, self.weights, self.z.any(axis=1).astype(float)
        return self.gram, self.gradient[0] - self.gram @ b, NOTHING, self.gram.diagonal().copy()

    def restrict(self, terms: np.ndarray) -> "Problem":
        """The problem in these terms alone, which `design` no longer describes. `solve` needs the intercept first."""
        return replace(
            self,
            centre=self.centre[terms],
            scale=self.scale[terms],
            null=np.ascontiguousarray(self.null[:, terms]),
            gradient=self.gradient[:, terms],
            gram=None if self.gram is None else self.gram[np.ix_(terms, terms)],
            z=self.z[terms] if self.gram is None else NOTHING,
        )

    def in_units(self, standardised: np.ndarray) -> np.ndarray:
        """Coefficients for the design's own terms and the response's own units."""
        coefficients = standardised * (self.y_scale / self.scale)
        coefficients[..., 0] += self.y_centre - coefficients @ self.centre
        return coefficients

    def predictor(self, standardised: np.ndarray) -> LinearPredictor:
        link = Link(name="softmax" if self.logistic else "identity")
        return LinearPredictor(self.design, self.in_units(standardised), link)


def is_logistic(kind: Kind) -> bool:
    """Whether the linear models fit log odds by likelihood, and not a mean by least squares."""
    return kind.pick({"regression": False, "binary": True, "multiclass": True})


def standardise(matrix: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres and scales each term but the intercept in place, and returns the centres and scales."""
    constant = matrix.min(axis=1) == matrix.max(axis=1)
    centre = np.where(constant, matrix[:, 0], matrix @ weights)
    centre[0] = 0
    matrix -= centre[:, None]
    scale = np.where(constant, 1, np.sqrt(np.einsum("ji,ji,i->j", matrix, matrix, weights)))
    matrix /= scale[:, None]
    return centre, scale


def independent_terms(gram: np.ndarray, tolerance: float = ALIASED) -> np.ndarray:
    """The terms that are no combination of those before them. R's `lm` keeps the same ones."""
    return _factorise(gram, tolerance)[0]


def _factorise(gram: np.ndarray, tolerance: float = ALIASED) -> tuple[np.ndarray, np.ndarray]:
    """The independent terms, and the lower Cholesky factor of their part of `gram`."""
    try:
        if (factor := np.linalg.cholesky(gram)).diagonal().min(initial=1) ** 2 > tolerance:
            return np.arange(len(gram)), factor
    except np.linalg.LinAlgError:
        pass
    factor = np.zeros_like(gram)
    kept: list[int] = []
    for j in range(len(gram)):
        remainder = gram[j, j:] - factor[: len(kept), j] @ factor[: len(kept), j:]
        if remainder[0] > tolerance:
            factor[len(kept), j:] = remainder / np.sqrt(remainder[0])
            kept.append(j)
    return np.array(kept), factor[: len(kept), kept].T


def _standard_scores(sample: Sample, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The target, the null model's intercept, and the response's centre and scale."""
    centre, scale = float(sample.y.mean()), float(sample.y.std()) or 1.0
    return (sample.y[None] - centre) / scale, np.zeros(1), centre, scale


def _indicators(sample: Sample, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The same for classes. An absent class counts as half a row, so that its intercept stays finite."""
    target = sample.kind.target(sample.y).T.copy()
    target[~target.any(axis=1)] = 0.5 / len(sample)
    target /= target.sum(axis=0)
    logs = np.log(target @ weights)
    return (target[1:], logs[1:] - logs[0], 0, 1) if len(target) == 2 else (target, logs - logs.mean(), 0, 1)
