"""The verdicts of the first look."""

from typing import Any

from reporter.analyses.first_look.verdicts import is_substantial, piles, skew


def reshape(stored: dict[str, Any]) -> None:
    overview, rows = stored["overview"], stored["data"]["rows_used"]
    for spread in filter(None, (overview["distribution"], overview["transformed"])):
        spread |= {"skew": skew(spread["skewness"]), "piles": piles(spread["at_minimum"], spread["at_maximum"], rows)}
    for gap in overview["gaps"]:
        gap["substantial"] = is_substantial(gap["count"], rows)
