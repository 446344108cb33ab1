"""What every model reports, whatever its family."""

from typing import Literal

from reporter.results.base import Number, Part
from reporter.results.classification import Classification

Metrics = dict[str, Number]
FitVerdict = Literal["overfitting", "underfitting", "neither"]


class Scores(Part):
    """Metrics on the training rows, on held-out rows inside them, and on the test rows if there are any."""

    train: Metrics | None = None
    cv: Metrics | None = None
    test: Metrics | None = None


class ModelResult(Part):
    """A family's own result type adds a `family` literal and its parts. Evaluation fills in the scores.

    `reason` is the code for why a model was skipped or failed, and `detail` the library's message, if any.
    `metrics` is on the scale that was modelled; under a transform, `original_metrics` is in the response's units.
    """

    status: Literal["fitted", "skipped", "failed"] = "fitted"
    reason: str | None = None
    detail: str | None = None
    parameters: dict[str, int | float | bool | str] = {}
    out_of_bag: bool = False
    metrics: Scores = Scores()
    original_metrics: Scores | None = None
    fit: FitVerdict | None = None
    classification: Classification | None = None


class PlainResult(ModelResult):
    """A model with no parts to show: the baseline, a user's estimator, or one that was not fitted."""

    family: Literal["plain"] = "plain"
