"""Descriptions of the rows used, before any model."""
