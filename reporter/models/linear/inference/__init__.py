"""What the linear model says: coefficient tables, tests, sizes and diagnostics that stay valid with missing values."""
