"""Series and panels: the rule of thumb to beat, how forecasts fared from past origins, and the forecast itself."""

from typing import Literal

from reporter.results.base import ColumnName, LevelMention, Number, Part

PeriodUnit = Literal["year", "quarter", "month", "week", "day", "workday", "hour", "step"]
Rule = Literal["last", "season", "long_season", "average"]
Lead = Literal["throughout", "partly", "none"]


class StepAhead(Part):
    """Mean absolute errors, and the share of 90% intervals that held, so many periods ahead."""

    ahead: int
    error: Number
    yardstick_error: Number
    coverage: Number


class Point(Part):
    """`time` is a number, or days since 1970. A forecast has 90% limits."""

    time: float
    value: float
    lower: Number = None
    upper: Number = None


class SeriesForecast(Part):
    """One series of a panel, with its figures as in `Projection`. Only the largest have `points` and `history`.

    `error` is its mean absolute error in the test, as a share of its mean.
    """

    key: tuple[LevelMention, ...]
    total: Point
    year_before: Number = None
    error: Number = None
    points: tuple[Point, ...] = ()
    history: tuple[Point, ...] = ()


class Projection(Part):
    """The forecast. Points are sums over the series where `summed`, and else their means.

    `total` is likewise the sum or the mean of all that was forecast, with 90% limits, and `year_before` the same for
    the periods a year earlier. A stock is instead told `at_end`: its points are sums, and `total` is the last of them.
    `by_series` runs from the largest, and is empty where series are people.

    Each point of `history` averages `run` periods. `ended` counts series that had stopped,
    and `unplaced` the new rows of unknown series or past periods.
    """

    source: str | None
    rows: int
    series: int
    summed: bool
    points: tuple[Point, ...]
    total: Point
    year_before: Number = None
    history: tuple[Point, ...] = ()
    run: int = 1
    ended: int = 0
    unplaced: int = 0
    at_end: bool = False
    by_series: tuple[SeriesForecast, ...] = ()


class Forecast(Part):
    """`yardstick` is the rule that serves as the baseline, and `method` the key of the model that forecasts.

    `rules` and `members` have cross-validated mean absolute errors. `error`, `yardstick_error` and `coverage` are
    measured on the latest `tested` periods, from up to `horizon` periods before; `origins` of them check the coverage.
    `calibration` says how that coverage compares with 90%. `predictors` are those of the dynamic regression.
    `lead` says at which `steps` the method beat the rule, and `size` is a panel's mean value in the tested periods.
    The table's years begin with `first_month`.
    """

    time: str
    keys: tuple[ColumnName, ...]
    unit: PeriodUnit
    is_date: bool
    season: int
    series: int
    periods: int
    horizon: int
    logarithmic: bool
    yardstick: Rule
    rules: dict[Rule, float]
    members: dict[str, float] = {}
    predictors: tuple[str, ...] = ()
    method: str
    tested: int
    error: float
    yardstick_error: float
    origins: int
    coverage: Number
    calibration: Literal["held", "too_narrow", "unmeasured"]
    steps: tuple[StepAhead, ...]
    projection: Projection | None = None
    lead: Lead | None = None
    size: Number = None
    first_month: int = 1
