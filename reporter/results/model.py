"""What every model reports, whatever its family."""

from typing import Literal

from pydantic import Field

from reporter.results.base import Number, Part
from reporter.results.classification import Classification

Metrics = dict[str, Number]
FitVerdict = Literal["overfitting", "underfitting", "neither"]

# The key of the model that ignores the predictors. Every result has it.
BASELINE = "baseline"


class Traits(Part):
    """What a model is like, whatever the data: declared in the registry. The defaults describe a user's estimator.

    `title` is a noun that reads after "the", and `titles` replaces it for some kinds of response. `section` names the
    template in models/. `kinds` are the kinds of response that the model is fitted to; for any other it is skipped.
    """

    title: str | None = None
    titles: dict[str, str] = {}
    section: str = "estimator"
    group: Literal["baseline", "linear", "tree", "rules", "kernel", "blend", "series", "estimator"] = "estimator"
    kinds: tuple[str, ...] = ("quantity", "count", "amount", "proportion", "ordinal", "binary", "multiclass")
    unweighted: bool = Field(False, description="Counts every row alike, so is skipped given weights or an exposure.")
    workshop: bool = Field(False, description="Fitted by `--models workshop`.")
    memorises: bool = Field(False, description="Fits its own rows closely by design, however well it predicts.")
    stops_early: bool = Field(False, description="Stops fitting when the held-out loss stops falling.")
    penalised: bool = Field(False, description="Shrinks its coefficients.")
    selects: bool = Field(False, description="Sets some coefficients to exactly 0.")
    bagged: bool = Field(False, description="Averages trees of bootstrap samples, so has out-of-bag rows.")
    quick: bool = Field(False, description="Costs little to fit again.")
    any_subset: bool = Field(False, description="Fits any subset of the predictors, down to one.")
    stand_in: bool = Field(False, description="Speaks for the flexible models in studies that need one.")

    @property
    def baseline(self) -> bool:
        return self.group == "baseline"

    @property
    def combines(self) -> bool:
        """Is made from the other models' fits, so cannot be fitted alone."""
        return self.group == "blend"

    @property
    def flexible(self) -> bool:
        """Finds bends and interactions by itself."""
        return self.group in ("tree", "rules", "kernel")

    @property
    def refittable(self) -> bool:
        """Learns from the predictors, and can be fitted again from its key alone."""
        return self.flexible or self.group == "linear"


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
    traits: Traits = Field(default_factory=Traits)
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
