"""What groups, time and place do to the results, and which predictors are needed."""

from reporter.results.base import Part


class StructureResults(Part):
    """Random against structured folds, maps, sweeps, forward selection and named predictor sets."""
