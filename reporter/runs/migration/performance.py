"""Schema 1 stored neither the kind of response nor the verdicts on performance."""

from typing import Any

from reporter.analyses.performance.verdicts import judge as complete

__all__ = ["complete", "reshape"]


def reshape(stored: dict[str, Any]) -> None:
    stored["response"]["kind"] = "quantity" if stored["task"] == "regression" else stored["task"]
