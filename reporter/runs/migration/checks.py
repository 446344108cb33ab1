"""The verdicts of the checks."""

from typing import Any

from reporter.analyses.checks.fit import NEAR_PERFECT
from reporter.analyses.checks.subgroups import error_ratio


def reshape(stored: dict[str, Any]) -> None:
    for entry in (*stored.get("checks", ()), *stored.get("findings", ())):
        values = entry["values"]
        if entry["code"] == "near_perfect" and "skill" in values:
            values["high"] = values["skill"] >= NEAR_PERFECT
        elif entry["code"] == "subgroup" and "error" in values:
            values["ratio"] = error_ratio(values["error"], values["others"])
        elif entry["code"] == "outliers":
            values.pop("observed", None)
        elif entry["code"] in ("influence", "collinearity") and "largest" in values:
            values["limit"] = 1 if entry["code"] == "influence" else 10
