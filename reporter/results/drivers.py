"""Which predictors matter, and how."""

from typing import Literal

from reporter.results.base import Part


class Driver(Part):
    name: str
    direction: Literal["up", "down", "mixed"]


class Explanation(Part):
    """Importance of every predictor, with the drivers' effect curves."""
