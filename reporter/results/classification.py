"""How well a model tells classes apart."""

from reporter.results.base import Part


class Classification(Part):
    """Confusion matrices, curves and thresholds for one model."""
