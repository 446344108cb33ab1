"""Choosing the penalty by cross-validation: cv.glmnet for the final model, and again inside each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field

from reporter.models.linear.shrinkage.folds import Split, inner_splits, outer_splits
from reporter.models.linear.shrinkage.paths import Method, Path
from reporter.models.linear.shrinkage.summary import Choice, summarise
from reporter.models.protocol import Fit, Parameters, Request, from_folds
from reporter.parallel import tasks
from reporter.results.model import PlainResult
from reporter.study.sample import Training

# Large problems and later repeats solve every third penalty, and inner splits every fifth.
COARSE_STRIDE = 3
INNER_STRIDE = 5
# A fold's penalty is tuned as a share of its own largest one, which no held-out row has touched.
SHARES = np.logspace(0, -4, 21)


class PenaltyParameters(Parameters):
    penalty: float | None = Field(default=None, ge=0, alias="lambda")


@dataclass(frozen=True, eq=False)
class LossCurve:
    """Held-out error and its standard error, variants × penalties."""

    error: np.ndarray
    std_error: np.ndarray


def fit_penalised(request: Request, method: Method) -> Fit:
    """The model at the user's penalty, or else at lambda.min.

    cv.glmnet's lowest error flatters the model, because the same rows chose the penalty. So each fold predicts its
    held-out rows with a penalty that was tuned on its training rows alone.
    """
    training, penalty = request.training, request.parameters.penalty
    whole, *splits = outer_splits(training)
    problem = whole.problem
    stride = COARSE_STRIDE if problem.is_large else 1
    path, *paths = tasks.run(
        [partial(method.trace, problem, stride)]
        + [
            partial(method.trace, split.problem, COARSE_STRIDE if fold.repeat else stride)
            for split, fold in zip(splits, training.folds, strict=True)
        ]
    )
    choice = _choose(path, _curve(training, splits, paths, path.lambdas), penalty)
    coefficients = method.exactly(problem, path, choice.variant, choice.penalty)

    inner = _inner_errors(training, method) if penalty is None or len(method.variants) > 1 else None
    by_fold = [
        split.problem.predictor(_fold_coefficients(method, split, own, None if inner is None else inner[k], penalty))
        for k, (split, own) in enumerate(zip(splits, paths, strict=True))
    ]
    settings = method.variants[choice.variant]
    result = summarise(request, problem, path, choice, coefficients, settings) if request.explain else PlainResult()
    return from_folds(training, problem.predictor(coefficients), by_fold, result)


def _curve(training: Training, splits: list[Split], paths: list[Path], lambdas: np.ndarray) -> LossCurve:
    """Fold means weighted by fold size. Repeats smooth the curve but add no rows, so they do not shrink its error."""
    calls = [partial(_errors, split, path, lambdas) for split, path in zip(splits, paths, strict=True)]
    errors = np.array(tasks.run(calls, here=True))
    sizes = [len(fold.held) for fold in training.folds]
    mean = np.average(errors, axis=0, weights=sizes)
    folds = len(sizes) / len({fold.repeat for fold in training.folds})
    return LossCurve(mean, np.sqrt(np.average((errors - mean) ** 2, axis=0, weights=sizes) / max(folds - 1, 1)))


def _errors(split: Split, path: Path, lambdas: np.ndarray) -> np.ndarray:
    return split.losses(path.at(lambdas), split.held[0])


def _choose(path: Path, curve: LossCurve, penalty: float | None) -> Choice:
    """lambda.min is the largest penalty with the lowest error, and lambda.1se the largest within its standard error."""
    variant = _best_variant(curve.error, path.lambdas, penalty)
    error, std_error = curve.error[variant], curve.std_error[variant]
    lowest = int(np.argmin(error))
    within = int(np.argmax(error <= error[lowest] + std_error[lowest]))
    chosen = float(path.lambdas[lowest]) if penalty is None else penalty
    return Choice(variant, lowest, within, chosen, penalty is not None, error, std_error)


def _best_variant(errors: np.ndarray, lambdas: np.ndarray, penalty: float | None) -> int:
    if penalty is None:
        return int(np.argmin(errors.min(axis=1)))
    return int(np.argmin(errors[:, np.argmin(np.abs(lambdas - penalty))]))


def _inner_errors(training: Training, method: Method) -> np.ndarray:
    """Total inner error, folds × variants × SHARES."""
    splits = inner_splits(training)
    totals = np.zeros((len(training.folds), len(method.variants), len(SHARES)))
    for split, errors in zip(splits, tasks.run([partial(_inner, method, split) for split in splits]), strict=True):
        for held, error in zip(split.held, errors, strict=True):
            totals[held.fold] += held.rows * error
    return totals


def _inner(method: Method, split: Split) -> list[np.ndarray]:
    path = method.trace(split.problem, INNER_STRIDE)
    candidates = path.at(path.lambdas[0] * SHARES)
    return [split.losses(candidates, held) for held in split.held]


def _fold_coefficients(
    method: Method, split: Split, path: Path, errors: np.ndarray | None, penalty: float | None
) -> np.ndarray:
    lambdas = path.lambdas[0] * SHARES
    variant = 0 if errors is None else _best_variant(errors, lambdas, penalty)
    if penalty is not None:
        return method.exactly(split.problem, path, variant, penalty)
    assert errors is not None
    return path.at(lambdas[[np.argmin(errors[variant])]])[variant, 0]
