"""A first look at the data, before any model."""

from reporter.results.base import Part


class Overview(Part):
    """The response's distribution, its strongest relationships, correlated predictors and missingness."""
