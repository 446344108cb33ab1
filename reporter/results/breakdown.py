"""The whole of overview.json: which report of a `--by` run is for which level, or of several for which response."""

from typing import Literal

from pydantic import Field

from reporter.results.base import Part


class Level(Part):
    """`name` is None for the rows that have no level. Without a `folder`, `refusal` says why there is no report."""

    name: str | None
    rows: int
    folder: str | None = Field(default=None, pattern=r"^[^./\\:][^/\\:]*$")
    refusal: str | None = None


class Breakdown(Part):
    """`unnamed` counts the levels that have too few rows to be listed.

    With `of_responses`, each level is a response and `column` is the first.
    """

    schema_version: Literal[1] = 1
    column: str
    levels: tuple[Level, ...]
    unnamed: int = 0
    of_responses: bool = False
