"""Which predictors are needed: forward selection, and named sets side by side."""
