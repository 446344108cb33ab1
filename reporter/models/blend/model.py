"""A weighted average of the other models, with weights learned from their held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.models.blend import smoother
from reporter.models.nesting import informants, some_rows
from reporter.models.protocol import Fit, Parameters, Request, Skipped, cross_fit, from_folds
from reporter.results.model import PlainResult, Traits
from reporter.results.trees import BlendMember, BlendResult
from reporter.stats.metrics import SMALLEST_PROBABILITY

__all__ = ["Parameters", "fit"]

MOST_ROWS = 50_000
STEPS = 20
SMOOTHER = PlainResult(traits=Traits(stand_in=True))


@dataclass(frozen=True, eq=False)
class Blend:
    """`by_fold` has a row of weights for each fold."""

    fits: Sequence[Fit]
    weights: np.ndarray
    by_fold: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.sum([w * fit.predict(x) for w, fit in zip(self.weights, self.fits, strict=True) if w], axis=0)

    def predict_held_out(self, fold: int, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        members = zip(self.by_fold[fold], self.fits, strict=True)
        return np.sum([w * fit.predict_held_out(fold, rows, x) for w, fit in members if w], axis=0)

    def held_out(self, fold: int) -> np.ndarray:
        return np.sum([w * fit.held_out[fold] for w, fit in zip(self.by_fold[fold], self.fits, strict=True)], axis=0)


def fit(request: Request) -> Fit:
    training, members = request.training, dict(request.earlier)
    if sum(not fit.traits.baseline for fit in members.values()) < 2:
        raise Skipped("too_few_models")
    final, smoothers = cross_fit(request, smoother.learn)
    members["smoother"] = from_folds(training, final.predict, [own.predict for own in smoothers], SMOOTHER)
    fits, classes = list(members.values()), bool(training.sample.classes)
    misses = [_misses(request, fits, k) for k in range(len(training.folds))]
    # The first fold in time order has no earlier one to learn from.
    flexible = np.array([fit.traits.stand_in for fit in fits])
    untaught = flexible / flexible.sum()
    lessons = [[misses[k] for k in others] for others in informants(training)]
    by_fold = np.array([_weigh(own, classes) if own else untaught for own in lessons])
    blend = Blend(fits, _weigh(misses, classes), by_fold)
    errors = _error(np.concatenate(misses, axis=1), classes)
    result = BlendResult(
        members=tuple(
            BlendMember(
                model=list(members)[j],
                weight=blend.weights[j],
                weights=(by_fold[:, j].min(), by_fold[:, j].max()),
                error=errors[j],
            )
            for j in np.lexsort((errors, -blend.weights))
        ),
        sampled_rows=smoother.MOST_ROWS if len(training.sample) > smoother.MOST_ROWS else None,
        error=_error(np.concatenate([w @ own for w, own in zip(by_fold, misses, strict=True)]), classes),
    )
    return Fit(blend.predict, blend.predict_held_out, tuple(map(blend.held_out, range(len(by_fold)))), result)


def _misses(request: Request, fits: Sequence[Fit], fold: int) -> np.ndarray:
    """For each model and held-out row: its residual, or the probability that it gave to the true class."""
    held = request.training.folds[fold].held
    rows = some_rows(len(held), MOST_ROWS // len(request.training.folds), request.seed)
    y, predicted = request.training.sample.y[held[rows]], np.array([fit.held_out[fold][rows] for fit in fits])
    return predicted - y if predicted.ndim == 2 else predicted[:, np.arange(len(y)), y.astype(np.intp)]


def _error(misses: np.ndarray, classes: bool) -> np.ndarray:
    return (
        -np.log(np.maximum(misses, SMALLEST_PROBABILITY)).mean(axis=-1)
        if classes
        else np.sqrt((misses**2).mean(axis=-1))
    )


def _weigh(misses: Sequence[np.ndarray], classes: bool) -> np.ndarray:
    """Caruana's ensemble selection: add, STEPS times over, whichever model most lowers the error of the average."""
    joined = np.concatenate(misses, axis=1)
    picks, total = np.zeros(len(joined)), np.zeros(joined.shape[1])
    for step in range(1, STEPS + 1):
        best = _error((total + joined) / step, classes).argmin()
        picks[best] += 1
        total += joined[best]
    return picks / STEPS
