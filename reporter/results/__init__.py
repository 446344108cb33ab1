"""Frozen, JSON-serialisable types: everything that a report says. Imports nothing else of ours."""
