"""The verdicts on what changed since the run before."""

from typing import Any

from reporter.analyses.drift.changes import is_unmoved, rows_replaced
from reporter.results.result import Result


def reshape(stored: dict[str, Any]) -> None:
    """Hashes of single rows would let someone who knows the rest of a row test guesses of a value."""
    if profile := stored.get("profile"):
        # Only a table with next to no equal rows had them.
        profile["repeated"] = 0 if profile.pop("sketch", None) else None


def complete(result: Result) -> Result:
    if not (changes := result.changes):
        return result
    update = {
        "rows_replaced": rows_replaced(changes.new_rows, changes.rows_before, changes.rows_after),
        "accuracy": changes.accuracy
        and changes.accuracy.model_copy(update={"unmoved": is_unmoved(changes.accuracy.change), "measure": "cv"}),
    }
    return result.model_copy(update={"changes": changes.model_copy(update=update)})
