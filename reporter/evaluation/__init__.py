"""Metrics, intervals, comparison, importance, effects and predictor selection."""
