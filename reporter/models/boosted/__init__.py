"""What boosting needs around XGBoost: its inputs, one fit, and the search for settings."""
