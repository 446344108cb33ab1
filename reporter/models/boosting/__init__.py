"""Gradient boosting with XGBoost: its inputs, one fit, and the search for settings."""
