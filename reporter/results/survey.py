"""Families of a survey's questions, and the net promoter score."""

from reporter.results.base import Interval, Part


class Family(Part):
    """Questions on one scale that move together, from the one that speaks for them. `theme` is the dictionary's.

    Their score is their mean, with those that run against the first `reversed`, and `alpha` is Cronbach's.
    `slope` is the change in the response for each point of it, given the other families and columns.
    """

    items: tuple[str, ...]
    theme: str | None = None
    reversed: tuple[str, ...] = ()
    alpha: float
    slope: Interval
    clear: bool


class NetPromoter(Part):
    """The shares that gave 9 or 10, and 6 or less. `score` is the first less the second, out of 100."""

    promoters: float
    detractors: float
    score: Interval


class Survey(Part):
    """`families` run from the clear one whose slope is largest."""

    families: tuple[Family, ...] = ()
    net_promoter: NetPromoter | None = None
