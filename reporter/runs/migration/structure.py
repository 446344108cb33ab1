"""The verdicts on groups, time, place and sets of predictors."""

from typing import Any

from reporter.analyses.structure import verdicts
from reporter.results.base import Interval


def reshape(stored: dict[str, Any]) -> None:
    parts = stored.get("structure") or {}
    if contrast := parts.get("contrast"):
        contrast["shows_skill"] = verdicts.shows_skill(contrast["structured_skill"])
    if space := parts.get("space"):
        space["outreaches"] = verdicts.outreaches(space["reach"], space["gap"])
    if sweep := parts.get("sweep"):
        counts = {point["clusters"] for point in sweep["points"]} - {0}
        sweep["can_lengthen"] = verdicts.can_lengthen(len(counts), sweep["rows"])
    if timeline := parts.get("timeline"):
        timeline["level_moved"] = verdicts.is_biased(timeline["periods"][-1]["bias"], timeline["periods"][-1]["error"])
    forest, selection = parts.get("spatial_forest") or {}, parts.get("selection") or {}
    comparisons = (parts.get("sets"), selection.get("comparison"), forest.get("comparison"), forest.get("random"))
    for comparison in filter(None, comparisons):
        for one in comparison["sets"]:
            one["verdict"] = verdicts.set_verdict(Interval(**one["gap"]))
            one["test_verdict"] = one.get("test_gap") and verdicts.set_verdict(Interval(**one["test_gap"]))
