"""Fitting linear models for prediction: standardised problems, penalty paths, and their cross-validation."""
