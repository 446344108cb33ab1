"""What names and values say about the response: its kind, and its exposure, event and weight columns."""
