"""The explanatory regression: one additive model of all rows, with errors that respect how the rows are related."""
