"""A kernel smoother, which errs differently from trees and lines.

It is Gaussian-process regression with the kernel k = (1 + r + s·r²/3)·exp(−r), where r is the distance between two rows
after each variable is given a weight. The smoothness s runs from Matérn's 3/2 kernel at 0 to his 5/2 kernel at 1.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import expit, log_softmax, logit, softmax

from reporter.models.compiling import compiled
from reporter.models.nesting import is_skewed, some_rows
from reporter.models.protocol import Fit, Parameters, Request, cross_fit, from_folds
from reporter.results.model import PlainResult
from reporter.stats.descriptive import one_hot
from reporter.stats.newton import newton_steps
from reporter.study.encodings.filling import Filling
from reporter.study.kinds import Classes
from reporter.study.sample import Sample, row_blocks

__all__ = ["Parameters", "fit"]

MOST_ROWS, MOST_VARIABLES = 20_000, 150
# A noisy response has few degrees of freedom, and more centres than a few times those change nothing.
FEWEST_CENTRES, MOST_CENTRES, CENTRES_PER_DEGREE = 150, 1000, 3
# Every row of the table is predicted from every centre.
MOST_DISTANCES = 3 * 10**8
# The kernel climbs the marginal likelihood of a fresh batch of rows at each step: roughly at first, then finely.
BATCHES, STEP_SIZE = (200,) * 14 + (450,) * 6, 0.7
PRIOR_PRECISION, MIX_PRECISION = 3.0, 1.0
PENALTIES = (1.0, 0.25, 0.06, 0.015, 0.004, 0.001)
BLOCK, ROWS_AT_ONCE = 128, 8192


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Of the variables in `used`. A number lies between its standard score, with outliers drawn in, and its rank.

    Each level of a factor, and each variable's missing values, have a 0/1 column.
    """

    used: tuple[int, ...]
    filling: Filling
    knots: dict[int, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def learn(cls, sample: Sample) -> tuple["Coordinates", "Coordinates"]:
        """By standard scores alone, and by ranks alone. A wide table is screened, as distances would be all noise."""
        used = tuple(range(len(sample.variables)))
        if len(used) > MOST_VARIABLES:
            # It brings statsmodels, which a saved smoother can predict without.
            from reporter.models.inference.screening import screen

            used = tuple(sorted(screen(sample, dict.fromkeys(used, 1), MOST_VARIABLES)))
            sample = sample.select(used)
        filling, scores, ranks = Filling.learn(sample), {}, {}
        for j, values in enumerate(filling.apply(sample.x).T):
            if sample.variables[j].kind != "categorical":
                distinct, counts = np.unique(values, return_counts=True)
                rank = ((np.cumsum(counts) - counts / 2) / len(values) - 0.5) * 12**0.5
                kept = np.linspace(0, len(distinct) - 1, min(len(distinct), 200)).round().astype(np.intp)
                score = (distinct[kept] - values.mean()) / (values.std() or 1)
                scores[j], ranks[j] = (distinct[kept], score / np.hypot(1, score / 3)), (distinct[kept], rank[kept])
        return cls(used, filling, scores), cls(used, filling, ranks)

    def towards(self, other: "Coordinates", shares: np.ndarray) -> "Coordinates":
        knots = {j: (values, own + shares[j] * (other.knots[j][1] - own)) for j, (values, own) in self.knots.items()}
        return replace(self, knots=knots)

    @property
    def owners(self) -> np.ndarray:
        """The variable behind each column."""
        widths = [1 if j in self.knots else len(variable.levels) for j, variable in enumerate(self.filling.variables)]
        return np.concatenate([np.repeat(np.arange(len(widths)), widths), np.array(self.filling.gaps, np.intp)])

    def apply(self, x: np.ndarray) -> np.ndarray:
        x = x[:, list(self.used)]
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
    smoothness: float
    centres: np.ndarray
    coefficients: np.ndarray
    slope: float
    intercepts: np.ndarray
    rooted: bool = False
    saved_as: ClassVar = "smoother"

    def predict(self, x: np.ndarray) -> np.ndarray:
        scores = np.empty((len(x), len(self.intercepts)))
        for start in range(0, len(x), ROWS_AT_ONCE):
            points = self.coordinates.apply(x[start : start + ROWS_AT_ONCE]) * self.weights
            blocks = _kernel_blocks(points, self.centres, self.smoothness)
            scores[start:][: len(points)] = np.concatenate([block @ self.coefficients for block in blocks])
        values = self.slope * scores + self.intercepts
        if len(self.intercepts) > 1:
            return softmax(values, axis=1)
        return np.maximum(values[:, 0], 0) ** 2 if self.rooted else values[:, 0]


class Kernel(NamedTuple):
    """A weight for each column, and a share of the way to its ranks for each variable. `noise` is over the signal."""

    weights: np.ndarray
    shares: np.ndarray
    smoothness: float
    noise: float
    degrees_of_freedom: float


def fit(request: Request) -> Fit:
    training = replace(request.training, folds=()) if request.final_only else request.training
    most = int(np.clip(MOST_DISTANCES / len(training.sample), 2 * FEWEST_CENTRES, MOST_CENTRES))
    final, by_fold = cross_fit(replace(request, training=training), partial(learn, most_centres=most))
    sizes = {"rows": min(len(training.sample), MOST_ROWS), "centres": len(final.centres)}
    result = PlainResult(parameters=sizes | {"smoothness": final.smoothness})
    return from_folds(training, final.predict, [own.predict for own in by_fold], result)


def learn(sample: Sample, seed: int, most_centres: int = MOST_CENTRES) -> Smoother:
    """A skewed number is smoothed as its square root, two classes as log odds, and more as 0/1 indicators.

    Leave-one-out scores then restore the number's mean, or turn the indicators' scores into probabilities.
    """
    sample = sample.take(some_rows(len(sample), MOST_ROWS, seed))
    rooted, (by_score, by_rank) = is_skewed(sample), Coordinates.learn(sample)
    y = np.sqrt(sample.y) if rooted else sample.y
    targets = sample.kind.target(y) if sample.task == "multiclass" else sample.kind.columns(y)
    mean, sd = targets.mean(axis=0), float(targets.var(axis=0).mean() ** 0.5) or 1.0
    standard = (targets - mean) / sd
    kernel = _climb(by_score.apply(sample.x), by_rank.apply(sample.x), standard, by_score.owners, seed)
    coordinates = by_score.towards(by_rank, kernel.shares)
    points = coordinates.apply(sample.x) * kernel.weights
    count = min(CENTRES_PER_DEGREE * kernel.degrees_of_freedom, most_centres / (2 if sample.task == "binary" else 1))
    centres = points[some_rows(len(points), int(max(count, FEWEST_CENTRES)), seed)]
    features, roughness = (_kernel_matrix(own, centres, kernel.smoothness) for own in (points, centres))
    smoother = partial(Smoother, coordinates, kernel.weights, kernel.smoothness, centres)
    if sample.task == "binary":
        terms = np.outer(_solve_logistic(features, roughness, y), [0, 1])
        return smoother(terms[:-1], 1.0, terms[-1])
    coefficients, left_out = _solve(features, kernel.noise * roughness, standard)
    if isinstance(sample.kind, Classes):
        return smoother(coefficients, *_calibrate(left_out(), targets))
    restore = (sample.y.mean() / np.mean(np.maximum(left_out() * sd + mean, 0) ** 2)) ** 0.5 if rooted else 1.0
    return smoother(coefficients, sd * restore, mean * restore, rooted)


def _squared_distances(first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
    """In blocks of rows that fit in the processor's cache. |a|² − 2a·b + |b|² is one product of matrices."""
    left = np.column_stack([first, (first**2).sum(axis=1), np.ones(len(first))])
    right = np.vstack([-2 * second.T, np.ones(len(second)), (second**2).sum(axis=1)])
    return (left[at : at + BLOCK] @ right for at in range(0, len(left), BLOCK))


def _kernel_blocks(first: np.ndarray, second: np.ndarray, smoothness: float) -> Iterator[np.ndarray]:
    decay = np.empty((BLOCK, len(second)))
    return (_matern(squares, decay, smoothness) for squares in _squared_distances(first, second))


def _kernel_matrix(first: np.ndarray, second: np.ndarray, smoothness: float) -> np.ndarray:
    matrix = np.empty((len(first), len(second)))
    for k, block in enumerate(_kernel_blocks(first, second, smoothness)):
        matrix[k * BLOCK :][:BLOCK] = block
    return matrix


@compiled(nogil=True, fastmath={"contract", "nnan"}, error_model="numpy")
def _matern(squares: np.ndarray, decay: np.ndarray, smoothness: float) -> np.ndarray:
    """The kernel at each r². Leaves r in `squares` and exp(−r) in `decay`.

    exp(−r) is the 64th power of a series for exp(−r/64), exact to 14 places. Unlike `exp`, that runs on several
    numbers at once.
    """
    kernel = np.empty_like(squares)
    for i in range(len(squares)):
        for j in range(squares.shape[1]):
            r = min(np.sqrt(abs(squares[i, j])), 60.0)
            power = 1.0
            for term in range(9, 0, -1):
                power = 1 - power * (r * (1 / (64 * term)))
            for _ in range(6):
                power *= power
            squares[i, j], decay[i, j] = r, power
            kernel[i, j] = ((smoothness / 3 * r + 1) * r + 1) * power
    return kernel


def _climb(scores: np.ndarray, ranks: np.ndarray, y: np.ndarray, owners: np.ndarray, seed: int) -> Kernel:
    """Adam on the logs of the weights and the noise, and the logits of the rest. Priors keep the variables alike."""
    random, count = np.random.default_rng(seed), owners.max() + 1
    free = np.concatenate([np.full(count, -0.5 * np.log(count) - 0.2), np.zeros(count), [-1, np.log(0.3)]])
    logs, mixes = free[:count], free[count:-2]
    momentum, size = np.zeros((2, len(free)))
    degrees = 0.0

    def reached() -> Kernel:
        """Weights grow with the smoothness, so that it does not change how fast the kernel falls away from 0."""
        smoothness = float(expit(free[-2]))
        weights = np.exp(logs[owners]) / (1 - 2 * smoothness / 3) ** 0.5
        return Kernel(weights, expit(mixes), smoothness, np.exp(free[-1]) + 1e-4, degrees)

    for step, most in enumerate(BATCHES if y.any() else ()):
        rows = random.choice(len(y), min(most, len(y)), replace=False)
        weights, shares, smoothness, noise, _ = reached()
        bend = (ranks[rows] - scores[rows]) * weights
        batch = scores[rows] * weights + shares[owners] * bend
        r, decay = np.vstack([*_squared_distances(batch, batch)]), np.empty((len(rows), len(rows)))
        kernel = _matern(r, decay, smoothness)
        kernel[np.diag_indices(len(rows))] += noise
        half = linalg.lapack.dpotri(linalg.cholesky(kernel.T, lower=True, check_finite=False), lower=True)[0]
        inverse = half + half.T
        np.fill_diagonal(inverse, half.diagonal())
        solved = inverse @ y[rows]
        # Twice the log likelihood's slope in each entry of the kernel, with the signal's variance at its best.
        pull = solved @ solved.T / (np.mean(solved * y[rows]) or 1) - y.shape[1] * inverse
        decay *= pull
        # The same in each entry of −r²/2, and from that the likelihood's slope in each coordinate.
        near = (1 - 2 * smoothness / 3 + smoothness / 3 * r) * decay
        moves = near @ batch - near.sum(axis=1)[:, None] * batch
        by_weight, by_share = (np.bincount(owners, (moves * own).sum(axis=0)) for own in (batch, bend))
        by_smoothness = np.vdot(r * r, decay) / 6 + by_weight.sum() / (3 - 2 * smoothness)
        part = len(rows) / len(y)
        slope = np.concatenate(
            [
                by_weight - PRIOR_PRECISION * part * (logs - logs.mean()),
                by_share * shares * (1 - shares) - MIX_PRECISION * part * (mixes - mixes.mean()),
                [by_smoothness * smoothness * (1 - smoothness), noise * np.trace(pull) / 2],
            ]
        )
        momentum, size = 0.6 * momentum + 0.4 * slope, 0.9 * size + 0.1 * slope**2
        direction = momentum / (1 - 0.6 ** (step + 1)) / (np.sqrt(size / (1 - 0.9 ** (step + 1))) + 0.1)
        free += STEP_SIZE * (1 - step / len(BATCHES)) * direction
        # The trace of the batch's hat matrix, taken to grow with the square root of the rows.
        degrees = (len(rows) - noise * np.trace(inverse)) / part**0.5
    return reached()


def _solve(features: np.ndarray, ridge: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    """Ridge regression on the kernel at the centres (Nyström's method), and a way to its leave-one-out predictions."""
    system = features.T @ features + ridge
    system[np.diag_indices(len(ridge))] += 1e-9 * len(y)
    factor = linalg.cholesky(system, lower=True, check_finite=False)
    coefficients = linalg.cho_solve((factor, True), features.T @ y)

    def left_out() -> np.ndarray:
        return y - (y - features @ coefficients) / np.maximum(1 - _spread(factor, features), 1e-6)[:, None]

    return coefficients, left_out


def _spread(factor: np.ndarray, features: np.ndarray) -> np.ndarray:
    """x′(LL′)⁻¹x for each row x, and the Cholesky factor L."""
    blocks = (features[rows].T for rows in row_blocks(features))
    whitened = (linalg.solve_triangular(factor, block, lower=True, check_finite=False) for block in blocks)
    return np.concatenate([np.einsum("ij,ij->j", block, block) for block in whitened])


def _solve_logistic(features: np.ndarray, roughness: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Logistic regression on the kernel at the centres, intercept last, by a few Newton steps at each penalty.

    The penalty falls until the leave-one-out log loss, to one Newton step, stops improving.
    """
    features = np.column_stack([features, np.ones(len(y))])
    roughness, terms = np.pad(roughness, (0, 1)), np.zeros(len(roughness) + 1)
    terms[-1] = logit((y.sum() + 0.5) / (len(y) + 1))
    best, lowest = terms, np.inf
    for penalty in PENALTIES:
        ridge = penalty * roughness + 1e-9 * len(y) * np.eye(len(terms))
        *_, (terms, _, hessian, step) = newton_steps(
            *_logistic(features, y, ridge), terms, 3 if lowest == np.inf else 2
        )
        factor, chance = linalg.cholesky(hessian, lower=True, check_finite=False), expit(features @ (terms - step))
        spread = _spread(factor, features)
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
