"""The response as its kind is usually shown: survival curves, rates, shares at zero, shares by class."""

from reporter.results.base import ColumnName, Level, Number, Part


class Subset(Part):
    """All rows, those of a `level`, or those of the band `start` <= x < `stop`. Every figure but `rows` is weighted.

    `share` is that censored, detected, at zero, or at either bound. `total` and `exposure` are the two sides of a rate.
    `shares` are by class. `survival` is read at even steps from 0 to `reach`, and stops where too few are left.
    """

    level: Level | None = None
    start: Number = None
    stop: Number = None
    rows: int
    mean: Number = None
    median: Number = None
    share: Number = None
    total: Number = None
    exposure: Number = None
    shares: tuple[float, ...] = ()
    survival: tuple[float, ...] = ()
    reach: Number = None


class KindBreakdown(Part):
    """The subsets of one predictor."""

    column: ColumnName
    subsets: tuple[Subset, ...]


class KindSummary(Part):
    """Over all rows, and by the leading predictors. `cut` is the ordinal class that best halves the rows."""

    overall: Subset
    splits: tuple[KindBreakdown, ...] = ()
    cut: int | None = None
