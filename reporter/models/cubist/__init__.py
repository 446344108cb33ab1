"""Quinlan's Cubist, an optional extra."""
