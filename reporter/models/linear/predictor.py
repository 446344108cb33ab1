"""A fitted linear model as plain numbers, and the way from its linear predictor back to the response."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit

from reporter.results.base import Part
from reporter.stats.survival import ProportionalHazards
from reporter.study.encodings.design import Design


class Link(Part):
    """The inverse link. `log` and `logit` give a mean, times `scale`; under `log`, scores stop at `ceiling`.

    `softmax` gives class probabilities, as does `cumulative_logit`, where P(class ≤ k) = expit(cuts[k] − score).
    `hazard` gives the restricted mean time under `hazards`.
    """

    name: Literal["identity", "log", "logit", "softmax", "cumulative_logit", "hazard"]
    scale: float = 1
    ceiling: float = 700
    cuts: tuple[float, ...] = ()
    hazards: ProportionalHazards | None = None

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """From outputs × rows to one value a row, or rows × classes."""
        match self.name:
            case "identity":
                return scores[0]
            case "log":
                return self.scale * np.exp(np.minimum(scores[0], self.ceiling))
            case "logit":
                return self.scale * expit(scores[0])
            case "softmax":
                return probabilities(scores).T
            case "cumulative_logit":
                return np.diff(expit(np.array(self.cuts) - scores.T), prepend=0, append=1)
            case "hazard":
                assert self.hazards is not None
                return self.hazards.restricted_mean(scores[0])


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """`coefficients` are outputs × terms, in the units of the design's own terms."""

    saved_as: ClassVar[str] = "linear"

    design: Design
    coefficients: np.ndarray
    link: Link

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.link(self.design.combine(self.coefficients, x))


def probabilities(scores: np.ndarray) -> np.ndarray:
    """From outputs × rows, with any leading axes, to classes × rows. A single output is the event's log odds."""
    if scores.shape[-2] == 1:
        scores = np.concatenate([np.zeros_like(scores), scores], axis=-2)
    shares = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), -700))
    return shares / shares.sum(axis=-2, keepdims=True)
