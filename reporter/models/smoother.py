"""A kernel smoother, which errs differently from trees and lines.

It is Gaussian-process regression with the Matérn 3/2 kernel k = (1 + r)·exp(−r), where r is the distance between two
rows after each variable is given a weight.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg
from scipy.special import expit, log_softmax, logit, softmax

from reporter.models.nesting import is_skewed, some_rows
from reporter.models.protocol import Fit, Parameters, Request, cross_fit, from_folds
from reporter.results.model import PlainResult
from reporter.stats.descriptive import one_hot
from reporter.stats.newton import newton_steps
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]

MOST_ROWS = 20_000
CENTRES = 1000
# The weights climb the marginal likelihood of a fresh batch of rows at each step.
STEPS, BATCH, STEP_SIZE = 20, 500, 0.5
PRIOR_PRECISION = 3.0
PENALTIES = (1.0, 0.25, 0.06, 0.015, 0.004, 0.001)
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Coordinates:
    """A number lies halfway between its rank and its standard score, with outliers drawn in.

    Each level of a factor, and each variable's missing values, have a 0/1 column.
    """

    filling: Filling
    knots: dict[int, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def learn(cls, sample: Sample) -> "Coordinates":
        filling, knots = Filling.learn(sample), {}
        for j, values in enumerate(filling.apply(sample.x).T):
            if sample.variables[j].kind != "categorical":
                distinct, counts = np.unique(values, return_counts=True)
                rank = ((np.cumsum(counts) - counts / 2) / len(values) - 0.5) * 12**0.5
                score = (distinct - values.mean()) / (values.std() or 1)
                kept = np.unique(np.linspace(0, len(distinct) - 1, 200).round().astype(np.intp))
                knots[j] = distinct[kept], ((rank + score / np.hypot(1, score / 3)) / 2)[kept]
        return cls(filling, knots)

    @property
    def owners(self) -> np.ndarray:
        """The variable behind each column."""
        widths = [1 if j in self.knots else len(variable.levels) for j, variable in enumerate(self.filling.variables)]
        return np.concatenate([np.repeat(np.arange(len(widths)), widths), np.array(self.filling.gaps, np.intp)])

    def apply(self, x: np.ndarray) -> np.ndarray:
        parts = [
            np.interp(values, *self.knots[j]) if j in self.knots else one_hot(values, len(variable.levels))
            for j, (variable, values) in enumerate(zip(self.filling.variables, self.filling.apply(x).T, strict=True))
        ]
        return np.column_stack([*parts, np.isnan(x[:, list(self.filling.gaps)])]).astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False)
class Smoother:
    """Scores become predictions by `slope` and `intercepts`, then a square if `rooted`, or a softmax for classes."""

    coordinates: Coordinates
    weights: np.ndarray
    centres: np.ndarray
    coefficients: np.ndarray
    slope: float
    intercepts: np.ndarray
    rooted: bool = False
    saved_as: ClassVar = "smoother"

    def predict(self, x: np.ndarray) -> np.ndarray:
        scores = np.empty((len(x), len(self.intercepts)))
        for start in range(0, len(x), 32 * BLOCK):
            points = self.coordinates.apply(x[start : start + 32 * BLOCK]) * self.weights
            for at in range(0, len(points), BLOCK):
                block = points[at : at + BLOCK]
                scores[start + at :][: len(block)] = _kernel(block, self.centres)[0] @ self.coefficients
        values = self.slope * scores + self.intercepts
        if len(self.intercepts) > 1:
            return softmax(values, axis=1)
        return np.maximum(values[:, 0], 0) ** 2 if self.rooted else values[:, 0]


def fit(request: Request) -> Fit:
    training = request.training
    final, by_fold = cross_fit(request, learn)
    result = PlainResult(parameters={"rows": min(len(training.sample), MOST_ROWS), "centres": len(final.centres)})
    return from_folds(training, final.predict, [own.predict for own in by_fold], result)


def learn(sample: Sample, seed: int) -> Smoother:
    """A skewed quantity is smoothed as its square root, two classes as log odds, and more as 0/1 indicators.

    Leave-one-out scores then restore the quantity's mean, or turn the indicators' scores into probabilities.
    """
    random = np.random.default_rng(seed)
    sample = sample.take(some_rows(len(sample), MOST_ROWS, seed))
    rooted, coordinates = is_skewed(sample), Coordinates.learn(sample)
    targets = sample.kind.columns(np.sqrt(sample.y) if rooted else sample.y)
    mean, sd = targets.mean(axis=0), float(targets.var(axis=0).mean() ** 0.5) or 1.0
    points, standard = coordinates.apply(sample.x), (targets - mean) / sd
    weights, noise = _weigh(points, standard, coordinates.owners, random)
    points *= weights
    if sample.task == "binary":
        centres = points[some_rows(len(points), CENTRES // 2, seed)]
        terms = np.outer(_solve_logistic(points, centres, sample.y), [0, 1])
        return Smoother(coordinates, weights, centres, terms[:-1], 1.0, terms[-1])
    centres = points[some_rows(len(points), CENTRES, seed)]
    coefficients, left_out = _solve(points, centres, standard, noise)
    if sample.task == "multiclass":
        return Smoother(coordinates, weights, centres, coefficients, *_calibrate(left_out, targets))
    restore = (sample.y.mean() / np.mean(np.maximum(left_out * sd + mean, 0) ** 2)) ** 0.5 if rooted else 1.0
    return Smoother(coordinates, weights, centres, coefficients, sd * restore, mean * restore, rooted)


def _kernel(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(1 + r)·exp(−r), and exp(−r), which is its slope in r²/2 but for the sign."""
    r = first @ (-2 * second.T)
    r += np.einsum("ij,ij->i", first, first)[:, None]
    r += np.einsum("ij,ij->i", second, second)
    np.sqrt(np.abs(r, out=r), out=r)
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def _weigh(
    points: np.ndarray, y: np.ndarray, owners: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Each column's weight and the noise-to-signal ratio, by Adam on their logs. A prior keeps the weights alike."""
    variables = owners.max() + 1
    logs = np.append(np.full(variables, -0.5 * np.log(variables) - 0.3), np.log(0.3))
    momentum, size = np.zeros((2, len(logs)))
    for step in range(STEPS if y.any() else 0):
        rows = random.choice(len(points), min(BATCH, len(points)), replace=False)
        batch, noise = points[rows] * np.exp(logs[owners]), np.exp(logs[-1]) + 1e-4
        kernel, decay = _kernel(batch, batch)
        kernel[np.diag_indices(len(rows))] += noise
        half = linalg.lapack.dpotri(linalg.cholesky(kernel.T, lower=True, check_finite=False), lower=True)[0]
        inverse = half + np.tril(half, -1).T
        solved = inverse @ y[rows]
        # Twice the log likelihood's slope in each entry of the kernel, with the signal's variance at its best.
        pull = solved @ solved.T / (np.mean(solved * y[rows]) or 1) - y.shape[1] * inverse
        decay *= pull
        by_column = np.einsum("ij,ij->j", batch, decay @ batch) - decay.sum(axis=1) @ batch**2
        prior = PRIOR_PRECISION * len(rows) / len(points) * (logs[:-1] - logs[:-1].mean())
        slope = np.append(np.bincount(owners, by_column) - prior, noise * np.trace(pull) / 2)
        momentum, size = 0.6 * momentum + 0.4 * slope, 0.9 * size + 0.1 * slope**2
        direction = momentum / (1 - 0.6 ** (step + 1)) / (np.sqrt(size / (1 - 0.9 ** (step + 1))) + 0.1)
        logs += STEP_SIZE * (1 - step / STEPS) * direction
    return np.exp(logs[owners]), float(np.exp(logs[-1]) + 1e-4)


def _features(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.concatenate([_kernel(points[at : at + BLOCK], centres)[0] for at in range(0, len(points), BLOCK)])


def _solve(points: np.ndarray, centres: np.ndarray, y: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression on the kernel at the centres (Nyström's method), and its leave-one-out predictions."""
    features = _features(points, centres)
    system = features.T @ features + noise * _kernel(centres, centres)[0]
    system[np.diag_indices(len(centres))] += 1e-9 * len(points)
    factor = linalg.cholesky(system, lower=True, check_finite=False)
    coefficients = linalg.cho_solve((factor, True), features.T @ y)
    residuals = y - features @ coefficients
    whitened = linalg.solve_triangular(factor, features.T, lower=True, overwrite_b=True, check_finite=False)
    leverage = np.einsum("ij,ij->j", whitened, whitened)
    return coefficients, y - residuals / np.maximum(1 - leverage, 1e-6)[:, None]


def _solve_logistic(points: np.ndarray, centres: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Logistic regression on the kernel at the centres, intercept last, by a few Newton steps at each penalty.

    The penalty falls until the leave-one-out log loss, to one Newton step, stops improving.
    """
    features = np.column_stack([_features(points, centres), np.ones(len(y))])
    roughness, terms = np.pad(_kernel(centres, centres)[0], (0, 1)), np.zeros(len(centres) + 1)
    terms[-1] = logit((y.sum() + 0.5) / (len(y) + 1))
    best, lowest = terms, np.inf
    for penalty in PENALTIES:
        ridge = penalty * roughness + 1e-9 * len(y) * np.eye(len(terms))
        *_, (terms, _, hessian, step) = newton_steps(*_logistic(features, y, ridge), terms, 3)
        factor, chance = linalg.cholesky(hessian, lower=True, check_finite=False), expit(features @ (terms - step))
        spread = (linalg.solve_triangular(factor, features.T, lower=True, check_finite=False) ** 2).sum(axis=0)
        odds = features @ terms
        odds -= (y - expit(odds)) * spread / np.maximum(1 - chance * (1 - chance) * spread, 1e-6)
        if (loss := np.mean(np.logaddexp(0, odds) - y * odds)) >= lowest:
            break
        best, lowest = terms, loss
    return best


def _logistic(features: np.ndarray, y: np.ndarray, ridge: np.ndarray) -> tuple[Callable, Callable]:
    """The penalised loss and its derivatives."""

    def loss(terms: np.ndarray) -> float:
        odds = features @ terms
        return np.sum(np.logaddexp(0, odds) - y * odds) + terms @ ridge @ terms / 2

    def derivatives(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = expit(features @ terms)
        scaled = features * np.sqrt(chance * (1 - chance))[:, None]
        return features.T @ (chance - y) + ridge @ terms, scaled.T @ scaled + ridge

    return loss, derivatives


def _calibrate(scores: np.ndarray, indicators: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope and intercepts of softmax(slope × score + intercept), with a slight ridge."""

    def loss(terms: np.ndarray) -> float:
        return 0.1 * terms @ terms - np.sum(indicators * log_softmax(terms[0] * scores + terms[1:], axis=1))

    def derivatives(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = softmax(terms[0] * scores + terms[1:], axis=1)
        centred = scores - (shares * scores).sum(axis=1, keepdims=True)
        hessian = 0.2 * np.eye(len(terms))
        hessian[0, 0] += (shares * centred**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (shares * centred).sum(axis=0)
        hessian[1:, 1:] += np.diag(shares.sum(axis=0)) - shares.T @ shares
        misses = shares - indicators
        return np.append((misses * scores).sum(), misses.sum(axis=0)) + 0.2 * terms, hessian

    *_, (terms, _, _, _) = newton_steps(loss, derivatives, np.zeros(1 + scores.shape[1]), 25)
    return float(terms[0]), terms[1:]
