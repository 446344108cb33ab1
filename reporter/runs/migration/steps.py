"""The migration, in order."""

from typing import Any

from reporter.analyses.performance.verdicts import judge
from reporter.results.result import SCHEMA_VERSION, Result
from reporter.runs.migration import changes, checks, first_look, linear, models, points, response, structure


def migrate(stored: dict[str, Any]) -> Result:
    """The parsed JSON is reshaped in place until it validates, and then gets the verdicts that it did not store."""
    for part in (response, first_look, points, models, structure, checks, changes):
        part.reshape(stored)
    result = Result.model_validate(stored | {"schema_version": SCHEMA_VERSION, "withheld": False})
    for complete in (linear.complete, models.complete, judge, changes.complete):
        result = complete(result)
    return result
