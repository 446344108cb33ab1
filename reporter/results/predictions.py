"""Predictions for new rows."""

from reporter.results.base import Part


class PredictionSummary(Part):
    """What the report says about predictions.csv."""
