"""What is predicted."""

from typing import Literal

from reporter.results.base import Note, Number, Part, Transform

KindName = Literal["quantity", "binary", "multiclass"]
Metric = Literal["rmse", "log_loss"]


class Response(Part):
    """The response over the rows used. Numbers are in its own units, whatever the transform.

    `classes` is in modelling order: for two classes the event comes second. `notes` records choices made for the
    user: task_assumed, event_assumed, rare_classes, classes_left_out and transform_suggested.
    """

    name: str
    kind: KindName
    classes: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()
    event: str | None = None
    transform: Transform | None = None
    mean: Number = None
    sd: Number = None
    minimum: Number = None
    maximum: Number = None
    notes: tuple[Note, ...] = ()
