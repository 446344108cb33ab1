"""One folder for each part of the Result, with the verdicts on it."""
