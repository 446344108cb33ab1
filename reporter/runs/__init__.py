"""Output folders, freshness, history and watching."""
