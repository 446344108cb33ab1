"""R's summary of the linear model: its coefficients, sizes and diagnostics. Only the findings say what is clear."""
