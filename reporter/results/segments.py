"""The segments of rows in which the response is highest and lowest."""

from typing import Literal

from reporter.results.base import Part
from reporter.results.trees import Condition


class Segment(Part):
    """The rows that meet every condition, with their plain mean, share or rate.

    `confirming_rows` of them had no part in choosing the segment, and `confirmed` is the same figure on those alone.
    """

    side: Literal["highest", "lowest"]
    conditions: tuple[Condition, ...]
    rows: int
    observed: float
    confirming_rows: int
    confirmed: float


class Segments(Part):
    """From the highest to the lowest. Figures are in the measure of the associations."""

    overall: float
    segments: tuple[Segment, ...]
