"""The response as its kind is usually shown."""
