"""How the documents look."""

from reporter.results.base import Part


class Style(Part):
    """The house style, stored so that a result renders alike anywhere."""
