"""Rows that are not independent: groups, space and time."""
