"""The last step before a result is stored: taking out what would give away a row, a rare level or a place."""
