"""Schema 1 stored the points of its pictures, a row each. The present schema holds binned cells."""

from typing import Any

import numpy as np

from reporter.analyses.first_look.pictures import bars, panels
from reporter.analyses.structure.timeline import run_means
from reporter.models.linear.tabulation.diagnostics import residual_panels
from reporter.results.data import MIN_COUNT
from reporter.results.overview import PairAxis
from reporter.study.disclosure.cells import bin_points
from reporter.study.disclosure.rounding import blurred, outward

Stored = dict[str, Any]


def reshape(stored: Stored) -> None:
    _first_look(stored["overview"])
    if scatter := stored["comparison"].get("scatter"):
        x, y = _take(scatter, "predicted", "observed")
        stored["comparison"]["scatter"] = bin_points(x, y, MIN_COUNT)
    for model in stored["models"].values():
        _model(model)
    structure = stored.get("structure") or {}
    if space := structure.get("space"):
        x, y, response, fold, residual = _take(space["map"], "x", "y", "response", "fold", "residual")
        means, modes = {"residual": residual}, {"fold": fold}
        (modes if stored["task"] == "multiclass" else means)["response"] = response
        space["map"] = bin_points(x, y, MIN_COUNT, means, modes)
    if (timeline := structure.get("timeline")) and MIN_COUNT * len(timeline["times"]) > stored["data"]["rows_used"]:
        keys = ("times", "observed", "predicted")
        timeline |= dict(zip(keys, run_means(_take(timeline, *keys), MIN_COUNT), strict=True))


def _take(part: Stored, *keys: str) -> list[np.ndarray]:
    return [np.array(part.pop(key), float) for key in keys]


def _first_look(overview: Stored) -> None:
    for spread in filter(None, (overview.get("distribution"), overview.get("transformed"))):
        edges, counts = _take(spread, "edges", "counts")
        spread["quartiles"] = blurred(spread["quartiles"], edges, MIN_COUNT).tolist()
        spread |= bars(blurred(edges, edges, MIN_COUNT), counts, outward(edges, MIN_COUNT), MIN_COUNT)
    if pairs := overview.get("pairs"):
        values = [_take(points, "values")[0] for points in pairs]
        overview["panels"] = panels([PairAxis(**points) for points in pairs], values, MIN_COUNT)


def _model(model: Stored) -> None:
    if found := (model.get("diagnostics") or {}).get("residuals"):
        fitted, raw, scaled, leverage, _ = _take(
            found, "fitted", "residual", "standardised", "leverage", "normal_quantile"
        )
        binned = residual_panels(fitted, raw, scaled, leverage, MIN_COUNT)
        found |= binned.model_dump(exclude={"bin_fitted", "bin_residual"})
    if steps := model.get("steps"):
        x, y = _take(steps, "x", "y")
        steps["cells"] = bin_points(x, y, MIN_COUNT)
        edges = np.array(steps["edges"])
        ends = outward(edges, MIN_COUNT)
        slope = np.diff(steps["line"])[0] / np.ptp(edges)
        steps["line"] = [steps["line"][0] + slope * (end - edges[0]) for end in ends]
        steps["edges"] = [ends[0], *edges[1:-1], ends[1]]
    if regions := model.get("regions"):
        x, y, classes = _take(regions, "x", "y", "classes")
        regions["cells"] = bin_points(x, y, MIN_COUNT, groups=classes)
        for axis in ("x", "y"):
            sides = np.array([region[axis] for region in regions["regions"]])
            wider = dict(zip((sides.min(), sides.max()), outward(np.unique(sides), MIN_COUNT), strict=True))
            for region in regions["regions"]:
                region[axis] = [wider.get(side, side) for side in region[axis]]
