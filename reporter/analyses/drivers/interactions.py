"""The strongest interaction between drivers, if held-out rows bear it out."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.analyses.drivers.partial_dependence import PartialDependence, Predictor
from reporter.results.drivers import Interaction
from reporter.stats.clustered import mean
from reporter.stats.losses import SMALLEST_PROBABILITY

_MOST_DRIVERS = 4
_LEVEL = 0.01
_SMALLEST_DIFFERENCE = 0.25


def strongest_interaction(
    curves: Mapping[str, PartialDependence], model: Predictor, held_out: HeldOutRows, units: np.ndarray, seed: int
) -> Interaction | None:
    """The pair of leading drivers whose effects depend on each other most, among those that pass the test."""
    pairs = list(combinations(list(curves)[:_MOST_DRIVERS], 2))
    found = [_describe(name, modifier, curves, model) for name, modifier in pairs]
    found.sort(key=lambda pair: -abs(pair.change_at_end - pair.change_at_start))
    for pair in found[:2]:
        larger = max(abs(pair.change_at_start), abs(pair.change_at_end))
        if abs(pair.change_at_end - pair.change_at_start) > _SMALLEST_DIFFERENCE * larger and (
            _p_value(curves[pair.name], curves[pair.modifier], held_out, units, seed) < _LEVEL / len(pairs)
        ):
            return pair
    return None


def _describe(name: str, modifier: str, curves: Mapping[str, PartialDependence], model: Predictor) -> Interaction:
    first, second = curves[name], curves[modifier]
    corners = [
        first.perturbation.set(second.perturbation.set(first.perturbation.background(), second.grid[b]), first.grid[a])
        for b in (second.reading.start, second.reading.end)
        for a in (first.reading.start, first.reading.end)
    ]
    at_start, at_end = np.diff(model.means(np.stack(corners))[:, first.output].reshape(2, 2)).ravel()
    return Interaction(name=name, modifier=modifier, change_at_start=at_start, change_at_end=at_end)


def _p_value(
    first: PartialDependence, second: PartialDependence, held_out: HeldOutRows, units: np.ndarray, seed: int
) -> float:
    """Whether the model's interaction predicts what its additive part leaves over.

    With a′ and b′ from other rows, f(a, b) − f(a′, b) − f(a, b′) + f(a′, b′) estimates a row's interaction. Two
    independent estimates are used, one to remove it and one to predict the remainder, so their noise is unrelated.
    Classes are compared on the log-odds scale.
    """
    random = np.random.default_rng(seed)
    swaps = []
    for _ in range(2):
        a, b = (
            dict.fromkeys(
                (curve.perturbation.variable, *curve.perturbation.followers), random.permutation(len(held_out))
            )
            for curve in (first, second)
        )
        swaps += [a, b, a | b]
    sample = held_out.sample
    predicted = np.concatenate([held_out.predicted[None], held_out.swapped(swaps)])
    y = sample.kind.target(sample.y[held_out.rows])
    classes = sample.task != "regression"
    if classes:
        chance = np.clip(predicted[:, :, first.output], SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
        predicted, y = logit(chance), y[:, first.output]
    one, other = (predicted[0] - predicted[at] - predicted[at + 1] + predicted[at + 2] for at in (1, 4))
    additive = predicted[0] - one
    return mean((y - (expit(additive) if classes else additive)) * other, held_out.rows, units).p_positive
