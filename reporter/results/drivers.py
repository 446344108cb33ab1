"""Which predictors matter, and how."""

from typing import Literal

from reporter.results.base import ColumnName, Interval, LevelMention, Number, Part

Direction = Literal["up", "down", "mixed"]
Shape = Literal["steady", "step", "plateau", "late", "wavering", "hump", "dip", "uneven", "levels", "flat"]


class Driver(Part):
    """A predictor that the summary names."""

    name: str
    direction: Direction


class Importance(Part):
    """How much held-out loss rises when these columns are shuffled together, as a share of the baseline's loss.

    Strongly correlated columns come as one entry, led by the first. `other_models` has the same share for contrasting
    models.
    """

    columns: tuple[str, ...]
    share: Interval
    driver: bool
    other_models: dict[str, float] = {}


class EffectCurve(Part):
    """The mean prediction as one variable of column `name` moves over `grid`, with the other columns as they are.

    `values` is in the response's units, or is the chance of `response_class` (on a scale, `or_above`). For a factor,
    `grid` holds positions in `levels`.
    The change to quote runs from grid position `start` to `end`. `turn` is where a step, plateau, late
    change, hump or dip is. The columns in `together` move with this one; unless `separable`, the data cannot say
    which of them matters.
    """

    name: str
    variable: ColumnName
    direction: Direction
    shape: Shape
    importance: Interval
    together: tuple[str, ...] = ()
    separable: bool = True
    grid: tuple[float, ...]
    levels: tuple[LevelMention, ...] = ()
    is_date: bool = False
    values: tuple[float, ...]
    response_class: str | None = None
    or_above: bool = False
    start: int
    end: int
    change: float
    turn: Number = None
    other_models: dict[str, tuple[float, ...]] = {}
    disagreeing: tuple[str, ...] = ()


class Interaction(Part):
    """The change across `name`'s effect, with `modifier` at the start and then at the end of its own effect."""

    name: str
    modifier: str
    change_at_start: float
    change_at_end: float


class Explanation(Part):
    """What `model` relies on, measured on `rows` held-out rows. `tested` counts the columns or groups of columns.

    `interaction` is null, except in a result of release 0.2 or earlier: the findings have the interactions.
    """

    model: str
    rows: int
    sampled: bool
    tested: int
    importance: tuple[Importance, ...]
    effects: tuple[EffectCurve, ...]
    interaction: Interaction | None = None
    themes: dict[str, float] = {}
