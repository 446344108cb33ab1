"""Linear and penalised models."""

from typing import Literal

from reporter.results.model import ModelResult


class LinearResult(ModelResult):
    family: Literal["linear"] = "linear"


LinearFamilies = LinearResult
