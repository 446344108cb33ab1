"""A weighted average of the other models, with weights learned from their held-out predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from reporter.models.nesting import informants, some_rows
from reporter.models.protocol import Fit, Parameters, Request, Skipped, WeightedAverage, sharpened
from reporter.parallel import tasks
from reporter.results.trees import BlendMember, BlendResult
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]

MOST_ROWS = 50_000
STEPS = 20
# Powers of the probabilities to try, and the total loss that one must save to stray from 1 by 1.
SHARPNESSES, SHARPNESS_PENALTY = np.arange(16, 41) / 20, 10

# Some held-out rows, and each model's predictions for them.
HeldOut = tuple[np.ndarray, np.ndarray]


class Mix(NamedTuple):
    weights: np.ndarray
    sharpness: float = 1

    def of(self, predicted: Iterable[np.ndarray]) -> np.ndarray:
        """From the predictions of the models that have a weight."""
        members = zip(self.weights[self.weights > 0], predicted, strict=True)
        return sharpened(np.sum([w * own for w, own in members], axis=0), self.sharpness)


@dataclass(frozen=True, eq=False)
class Blend:
    fits: Sequence[Fit]
    by_fold: Sequence[Mix]

    def predict_held_out(self, fold: int, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        mix = self.by_fold[fold]
        return mix.of(fit.predict_held_out(fold, rows, x) for fit in compress(self.fits, mix.weights))

    def held_out(self, fold: int) -> np.ndarray:
        mix = self.by_fold[fold]
        return mix.of(fit.held_out[fold] for fit in compress(self.fits, mix.weights))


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
    unlearned = partial(Mix, untaught / untaught.sum())
    calls = [partial(_mix, sample, own) if own else unlearned for own in (held, *lessons)]
    (weights, sharpness), *by_fold = tasks.run(calls, here=True)
    blend = Blend(fits, by_fold)
    in_folds = np.array([mix.weights for mix in by_fold])
    rows, predicted = _joined(held)
    errors = [sample.error(own, rows) for own in predicted]
    blended = np.concatenate([mix.of(own[mix.weights > 0]) for mix, (_, own) in zip(by_fold, held, strict=True)])
    result = BlendResult(
        members=tuple(
            BlendMember(
                model=list(members)[j],
                weight=weights[j],
                weights=(in_folds[:, j].min(), in_folds[:, j].max()),
                error=errors[j],
            )
            for j in np.lexsort(np.array([errors, -weights]))
        ),
        error=sample.error(blended, rows),
        sharpness=sharpness,
    )
    final = WeightedAverage(tuple(fit.predict for fit in fits), tuple(weights), sharpness)
    return Fit(final, blend.predict_held_out, tuple(map(blend.held_out, range(len(by_fold)))), result)


def _held_out(request: Request, fits: Sequence[Fit], fold: int) -> HeldOut:
    held = request.training.folds[fold].held
    rows = some_rows(len(held), MOST_ROWS // len(request.training.folds), request.seed)
    return held[rows], np.array([fit.held_out[fold][rows] for fit in fits])


def _joined(held: Sequence[HeldOut]) -> HeldOut:
    return np.concatenate([rows for rows, _ in held]), np.concatenate([own for _, own in held], axis=1)


def _mix(sample: Sample, held: Sequence[HeldOut]) -> Mix:
    """An average of probabilities is too timid, as its members' errors partly cancel, so it is sharpened."""
    rows, predicted = _joined(held)
    weights = _weigh(sample, rows, predicted)
    if sample.kind.metric != "log_loss":
        return Mix(weights)
    average, count = np.tensordot(weights, predicted, 1), len(np.unique(rows))
    totals = np.array([count * sample.losses(sharpened(average, power), rows).mean() for power in SHARPNESSES])
    return Mix(weights, float(SHARPNESSES[np.argmin(totals + SHARPNESS_PENALTY * (SHARPNESSES - 1) ** 2)]))


def _weigh(sample: Sample, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Caruana's ensemble selection: add, STEPS times over, whichever model most lowers the loss of the average."""
    picks, total = np.zeros(len(predicted)), np.zeros(predicted.shape[1:])
    for step in range(1, STEPS + 1):
        best = np.argmin([sample.losses((total + own) / step, rows).mean() for own in predicted])
        picks[best] += 1
        total += predicted[best]
    return picks / STEPS
