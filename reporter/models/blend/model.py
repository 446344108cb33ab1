"""A weighted average of the other models, with weights learned from their held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.models.nesting import informants, some_rows
from reporter.models.protocol import Fit, Parameters, Request, Skipped, WeightedAverage
from reporter.results.trees import BlendMember, BlendResult
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]

MOST_ROWS = 50_000
STEPS = 20

# Some held-out rows, and each model's predictions for them.
HeldOut = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Blend:
    """`by_fold` has a row of weights for each fold."""

    fits: Sequence[Fit]
    weights: np.ndarray
    by_fold: np.ndarray

    def predict_held_out(self, fold: int, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        members = zip(self.by_fold[fold], self.fits, strict=True)
        return np.sum([w * fit.predict_held_out(fold, rows, x) for w, fit in members if w], axis=0)

    def held_out(self, fold: int) -> np.ndarray:
        return np.sum([w * fit.held_out[fold] for w, fit in zip(self.by_fold[fold], self.fits, strict=True)], axis=0)


def fit(request: Request) -> Fit:
    training, members = request.training, request.earlier
    if sum(not fit.traits.baseline for fit in members.values()) < 2:
        raise Skipped("too_few_models")
    fits, sample = list(members.values()), training.sample
    held = [_held_out(request, fits, k) for k in range(len(training.folds))]
    # The first fold in time order has no earlier one to learn from.
    untaught = np.array([fit.traits.flexible and not fit.traits.quick for fit in fits])
    untaught = untaught if untaught.any() else np.array([not fit.traits.baseline for fit in fits])
    lessons = [[held[k] for k in others] for others in informants(training)]
    by_fold = np.array([_weigh(sample, own) if own else untaught / untaught.sum() for own in lessons])
    blend = Blend(fits, _weigh(sample, held), by_fold)
    rows, predicted = _joined(held)
    errors = [sample.error(own, rows) for own in predicted]
    blended = np.concatenate([np.tensordot(w, own, 1) for w, (_, own) in zip(by_fold, held, strict=True)])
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
        error=sample.error(blended, rows),
    )
    final = WeightedAverage(tuple(fit.predict for fit in fits), tuple(blend.weights))
    return Fit(final, blend.predict_held_out, tuple(map(blend.held_out, range(len(by_fold)))), result)


def _held_out(request: Request, fits: Sequence[Fit], fold: int) -> HeldOut:
    held = request.training.folds[fold].held
    rows = some_rows(len(held), MOST_ROWS // len(request.training.folds), request.seed)
    return held[rows], np.array([fit.held_out[fold][rows] for fit in fits])


def _joined(held: Sequence[HeldOut]) -> HeldOut:
    return np.concatenate([rows for rows, _ in held]), np.concatenate([own for _, own in held], axis=1)


def _weigh(sample: Sample, held: Sequence[HeldOut]) -> np.ndarray:
    """Caruana's ensemble selection: add, STEPS times over, whichever model most lowers the loss of the average."""
    rows, predicted = _joined(held)
    picks, total = np.zeros(len(predicted)), np.zeros(predicted.shape[1:])
    for step in range(1, STEPS + 1):
        best = np.argmin([sample.losses((total + own) / step, rows).mean() for own in predicted])
        picks[best] += 1
        total += predicted[best]
    return picks / STEPS
