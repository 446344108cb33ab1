"""A small additive model that a page can evaluate, as tables to interpolate in. It holds no row."""

from reporter.results.base import ColumnName, LevelMention, Number, Part


class CalculatorInput(Part):
    """A variable, set to one of `levels` or to a number within `grid`. Each of those has its scores in `effects`.

    `cuts` divide a number into the bands that `RareCombination` refers to; a band includes its lower cut. `whole` marks
    a short scale, which has no fractions.
    """

    name: ColumnName
    levels: tuple[LevelMention, ...] = ()
    grid: tuple[float, ...] = ()
    step: float = 1.0
    whole: bool = False
    cuts: tuple[float, ...] = ()
    effects: tuple[tuple[float, ...], ...]


class RareCombination(Part):
    """Two inputs, and a level or band of each, that next to no row has together."""

    inputs: tuple[int, int]
    bands: tuple[int, int]


class Support(Part):
    """Where the rows lie. Each of `centres` has the rounded means and commonest levels of a group of rows.

    A case is like no row if every centre is beyond `reach`. The squared distance is that of `whitening` times the
    difference, plus the square of `level_distance` for each level that differs.
    """

    centres: tuple[tuple[float, ...], ...]
    whitening: tuple[tuple[float, ...], ...]
    level_distance: float
    reach: float


class Lookup(Part):
    """A function of one number, by straight lines between its values `y` at the rising points `x`."""

    x: tuple[float, ...]
    y: tuple[tuple[float, ...], ...]


class Answer(Part):
    """A value or a class's chance, with its 90% range."""

    value: float
    lower: float
    upper: float


class WorkedCase(Part):
    """`values` are numbers, or positions in an input's levels. Of over two classes, each has an answer."""

    values: tuple[float, ...]
    answers: tuple[Answer, ...]


class Calculator(Part):
    """The scores are `intercepts` plus each input's effects.

    `outcomes` turns a single score into a number with its limits, or into the classes' chances; without it the scores
    go through a softmax. `chance_limits` gives the range of a chance. `cases` are low, middling and high. `error` is
    the mean absolute error or the share misclassified on `rows` held-out rows, beside that of the best model and of
    guessing on the same rows.
    """

    inputs: tuple[CalculatorInput, ...]
    intercepts: tuple[float, ...]
    outcomes: Lookup | None
    chance_limits: Lookup | None
    rare: tuple[RareCombination, ...]
    support: Support | None = None
    cases: tuple[WorkedCase, ...] = ()
    rows: int
    error: Number
    best_error: Number
    baseline_error: Number
