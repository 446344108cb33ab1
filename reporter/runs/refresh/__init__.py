"""Keeping configured reports up to date: reporter.toml, freshness, watching, schedules and the index."""
