"""What a scatter plot or a map is drawn from, in place of rows."""

from reporter.results.base import Number, Part


class Cells(Part):
    """About `x[i]` and `y[i]` lie `rows[i]` rows, never fewer than the minimum count.

    `values` has further figures of each cell, and `groups` its class, if any. `hidden` rows were too far from others.
    """

    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    rows: tuple[int, ...] = ()
    values: dict[str, tuple[Number, ...]] = {}
    groups: tuple[int, ...] = ()
    hidden: int = 0

    @property
    def total(self) -> int:
        return sum(self.rows) + self.hidden
