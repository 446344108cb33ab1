"""Checks that turn results into coded findings."""
