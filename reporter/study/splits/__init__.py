"""Test rows and cross-validation folds."""
