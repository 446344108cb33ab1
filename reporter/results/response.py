"""What is predicted."""

from typing import Literal

from reporter.results.base import Note, Number, Part, Transform

KindName = Literal["quantity", "count", "amount", "proportion", "ordinal", "duration", "binary", "multiclass"]
Metric = Literal["rmse", "log_loss", "deviance", "rps", "brier"]
WeightKind = Literal["frequency", "survey"]


class Exposure(Part):
    """The column that the response is divided by, and its total. Rates read best for every `per` units of it."""

    column: str
    total: float
    per: float = 1


class Censoring(Part):
    """`rows` rows hold only a bound: a time before the event (right), or a detection limit (below).

    `column` marks them, unless the response's own cells do. `event` is its level for an exact value, and `assumed`
    says that convention chose it, or that no limit was stated.
    Predictions of a duration stop at `horizon`, and `varies_with` is a predictor on which follow-up depends. `limit`
    is the commonest limit. The column `competing` shows that `competing_share` of all rows, counted among the
    censored, ended in another event that rules this one out. Start-stop rows follow `subjects`, of whom
    `subject_share` had the event.
    """

    side: Literal["right", "below"]
    rows: int
    share: float
    column: str | None = None
    event: str | None = None
    assumed: bool = False
    horizon: Number = None
    limit: Number = None
    varies_with: str | None = None
    competing: str | None = None
    competing_share: Number = None
    subjects: int | None = None
    subject_share: Number = None


class Weights(Part):
    """`rows` rows of the table stand for `total` cases. If `expanded`, each case became a row with no weight.

    `strata` and `psus` name the columns of a survey's design.
    """

    column: str
    kind: WeightKind
    rows: int
    total: float
    expanded: bool = False
    strata: str | None = None
    psus: str | None = None


class Response(Part):
    """The response over the rows used. Numbers are in its own units, whatever the transform.

    `classes` is in modelling order: for two classes the event comes second, and a scale rises. `counts` are of rows,
    while `shares`, `mean` and `sd` are weighted. With an exposure the numbers are rates, and a duration's mean is
    restricted to its horizon. `scale` is a proportion's upper bound.

    `notes` records choices made for the user: task_assumed, kind_recognised, follow_up, event_assumed, rare_classes,
    classes_left_out, classes_joined and transform_suggested.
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
    shares: tuple[float, ...] = ()
    scale: Number = None
    exposure: Exposure | None = None
    censoring: Censoring | None = None
    weights: Weights | None = None
    notes: tuple[Note, ...] = ()
