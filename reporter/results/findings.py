"""What the checks found."""

from typing import Literal

from reporter.results.base import Note

Severity = Literal["critical", "warning", "info"]


class Finding(Note):
    """A `critical` finding would change a decision, and so reaches page 1."""

    severity: Severity


class Check(Note):
    """A check that failed is also a finding, under the same code and with this severity."""

    outcome: Literal["passed", "failed", "not_applicable"]
    severity: Severity = "info"
