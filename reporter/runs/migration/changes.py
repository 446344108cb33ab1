"""The verdicts on what changed since the run before."""

from reporter.analyses.drift.changes import is_unmoved, rows_replaced
from reporter.results.result import Result


def complete(result: Result) -> Result:
    if not (changes := result.changes):
        return result
    update = {
        "rows_replaced": rows_replaced(changes.new_rows, changes.rows_before, changes.rows_after),
        "accuracy": changes.accuracy
        and changes.accuracy.model_copy(update={"unmoved": is_unmoved(changes.accuracy.change)}),
    }
    return result.model_copy(update={"changes": changes.model_copy(update=update)})
