"""Schema 1 stored neither the kind of response nor the verdicts on performance, and named rare classes."""

from typing import Any

from reporter.analyses.performance.verdicts import judge as complete

__all__ = ["complete", "reshape"]


def reshape(stored: dict[str, Any]) -> None:
    stored["response"]["kind"] = "quantity" if stored["task"] == "regression" else stored["task"]
    for note in stored["response"].get("notes", ()):
        if note["code"] == "classes_left_out":
            note["values"] = {"count": len(note["values"]["classes"])}
