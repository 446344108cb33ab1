"""Losses, metrics, ranks and clustered means, on numpy and scipy alone."""
