"""What the checks found."""

from typing import Literal

from reporter.results.base import Note


class Finding(Note):
    """A `critical` finding would change a decision, and so reaches page 1."""

    severity: Literal["critical", "warning", "info"]


class Check(Note):
    outcome: Literal["passed", "failed", "not_applicable"]
