"""What groups, time and place do to the scores."""
