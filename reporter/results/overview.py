"""A first look at the data, before any model."""

from typing import Literal

from reporter.results.base import ColumnName, LevelMention, Number, Part
from reporter.results.cells import Cells

Skew = Literal["none", "some", "strong"]
End = Literal["lowest", "highest"]


class Preview(Part):
    """The first rows of a few columns. A date is in days since 1970."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | float | None, ...], ...]


class Distribution(Part):
    """A histogram of the response, with one more edge than counts. `piles` has the ends at which many rows lie.

    Bins with too few rows are joined, and `spans` says how many equal bins each count covers.
    """

    edges: tuple[float, ...]
    counts: tuple[int, ...]
    spans: tuple[int, ...] = ()
    quartiles: tuple[float, float, float]
    skewness: float
    at_minimum: int = 1
    at_maximum: int = 1
    skew: Skew = "none"
    piles: tuple[End, ...] = ()


class Relationship(Part):
    """One predictor against the response, ignoring all others.

    `share` is the share of the response's variation that it accounts for, and `clear` says that chance alone would
    hardly give as much to any of the predictors. `correlation` is Pearson's, where both sides have an order.
    """

    name: str
    rows: int
    share: float
    clear: bool
    correlation: Number = None
    shape: Literal["rising", "falling", "curved", "differs"] = "differs"


class PairAxis(Part):
    """A variable of the pairs plot. A factor is plotted at positions in `levels`.

    `logarithmic` marks values so skewed that a plain axis would crowd them into its corner: their log10 is plotted.
    """

    name: ColumnName
    levels: tuple[LevelMention, ...] = ()
    is_date: bool = False
    logarithmic: bool = False


class CorrelatedPair(Part):
    first: str
    second: str
    correlation: float


class Missingness(Part):
    """A predictor's missing values among the rows used, and the response's mean or event rate with and without them.

    `informative` says that those two differ by more than chance would give, and `substantial` that the gaps are many.
    """

    name: str
    count: int
    mean_missing: Number = None
    mean_present: Number = None
    informative: bool = False
    substantial: bool = False


class Overview(Part):
    """The response's distribution, its strongest relationships, correlated predictors and missingness.

    `transformed` is the distribution on the modelled scale. `pairs` starts with the response, and `panels` is their
    lower triangle by rows, with the response along the bottom. `sampled_rows` is set when relationships and
    correlations rest on a sample. `date_parts` gives the calendar parts that each date adds, and `most_levels` how
    many levels a factor keeps. In the distribution and the panels, a rate is for the exposure's `per` units.
    """

    preview: Preview | None = None
    distribution: Distribution | None = None
    transformed: Distribution | None = None
    relationships: tuple[Relationship, ...] = ()
    pairs: tuple[PairAxis, ...] = ()
    panels: tuple[Cells, ...] = ()
    correlated: tuple[CorrelatedPair, ...] = ()
    correlated_count: int = 0
    correlation_limit: float = 0.8
    numeric_count: int = 0
    gaps: tuple[Missingness, ...] = ()
    complete_rows: int = 0
    date_parts: dict[str, tuple[str, ...]] = {}
    most_levels: int = 50
    sampled_rows: int | None = None
