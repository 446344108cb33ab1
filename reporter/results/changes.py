"""What changed since the last report."""

from reporter.results.base import Part


class Changes(Part):
    """This run against the previous one, and the trend over all runs."""


class Profile(Part):
    """What a later run needs in order to tell whether the data has shifted."""
