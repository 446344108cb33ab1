"""A weighted average of the other models."""
