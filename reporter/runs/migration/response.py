"""Schema 1 did not store the kind of response, and named the classes that were too rare to use."""

from typing import Any


def reshape(stored: dict[str, Any]) -> None:
    stored["response"]["kind"] = "quantity" if stored["task"] == "regression" else stored["task"]
    for note in stored["response"].get("notes", ()):
        if note["code"] == "classes_left_out":
            note["values"] = {"count": len(note["values"]["classes"])}
