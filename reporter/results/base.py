"""What all result types share."""

import math
from enum import Enum, auto
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue

Task = Literal["regression", "binary", "multiclass"]
ColumnKind = Literal["numeric", "categorical", "ordered", "date", "text"]
Transform = Literal["log", "log10", "sqrt", "logit"]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


# A number that may be undefined: NaN and infinity are stored as None. A plain `float` field refuses them.
Number = Annotated[float, Field(allow_inf_nan=True), AfterValidator(_finite)] | None


class Holds(Enum):
    """What a string stands for. Levels are withheld by these marks, so a field that can hold one must carry one."""

    COLUMN = auto()
    LEVEL = auto()
    MENTION = auto()


# The column, or variable, whose levels this part and the parts inside it hold.
ColumnName = Annotated[str, Holds.COLUMN]
# A level that the part's figures describe. If it is withheld, the part goes; from a tuple of levels, it alone goes.
Level = Annotated[str, Holds.LEVEL]
# A level that is only referred to, or whose place in a tuple matters. If it is withheld, it reads "(other)".
LevelMention = Annotated[str, Holds.MENTION]


class Part(BaseModel):
    """A frozen piece of a result: unrounded numbers and names, and no estimators, figures or sentences."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Note(Part):
    """Something decided or noticed, as a code and its values. Its words are in a template."""

    code: str
    columns: tuple[ColumnName, ...] = ()
    values: dict[str, JsonValue] = {}


class Interval(Part):
    """An estimate with its 95% confidence limits."""

    estimate: Number
    lower: Number
    upper: Number
