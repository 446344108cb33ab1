"""How each kind of response is shown in tables and figures."""

from dataclasses import dataclass, replace
from typing import Literal

from reporter.render.text.labels import label
from reporter.results.result import Result


@dataclass(frozen=True)
class Display:
    """`predicts` is what stands for a prediction: a number, the chance of an event, or the likeliest class.

    `words` names a table of labels/kinds.toml. `scores` go beside the loss in the ranking, the most familiar first,
    and `contrasted` are the metrics that compare two ways of holding rows out.
    """

    predicts: Literal["number", "event", "class"]
    words: str
    error_format: Literal["number", "percent"]
    scores: tuple[str, ...]
    contrasted: tuple[str, ...]

    @property
    def error_scale(self) -> int:
        """From a stored error to the number on an axis."""
        return 100 if self.error_format == "percent" else 1

    def label(self, key: str) -> str:
        return label(f"kinds.{self.words}.{key}")


_BINARY = Display("event", "classes", "percent", ("accuracy", "auc"), ("log_loss", "accuracy", "kappa", "auc"))
_BOUNDED = Display("number", "quantity", "number", ("d2", "mae"), ("deviance", "mae", "r2"))
DISPLAYS = {
    "quantity": Display("number", "quantity", "number", ("r2", "r2_corr"), ("rmse", "mae", "r2")),
    "count": _BOUNDED,
    "amount": _BOUNDED,
    "proportion": _BOUNDED,
    "duration": Display("number", "quantity", "number", ("concordance",), ("brier", "concordance")),
    "ordinal": Display("class", "classes", "percent", ("accuracy", "within_one"), ("rps", "accuracy", "within_one")),
    "binary": _BINARY,
    "multiclass": replace(_BINARY, predicts="class"),
}


def display(result: Result) -> Display:
    return DISPLAYS[result.response.kind]
