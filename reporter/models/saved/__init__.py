"""Fitted models as versioned data: the archive, each family's schema, and the way there and back."""
