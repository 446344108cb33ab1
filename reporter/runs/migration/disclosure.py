"""Schema 1 stored rows, exact extremes, rare levels and paths. They are binned, rounded or left behind on reading."""

from typing import Any

import numpy as np

from reporter.analyses.disclosure.levels import without_levels
from reporter.analyses.disclosure.provenance import shareable
from reporter.analyses.disclosure.withholding import left_out, without_small_leaves
from reporter.analyses.first_look.pictures import bars, panels
from reporter.analyses.structure.timeline import run_means
from reporter.models.linear.inference.diagnostics import residual_panels
from reporter.results.data import MIN_COUNT
from reporter.results.overview import PairAxis
from reporter.results.result import Result
from reporter.study.disclosure.cells import bin_points
from reporter.study.disclosure.identifiers import holds_remarks, is_contact, names_people
from reporter.study.disclosure.rounding import blurred, outward

Stored = dict[str, Any]

_PROFILE_CUTS = 19
# The keys under which reading notes quoted the file.
_QUOTES = ("example", "examples", "first", "label", "levels", "level", "date")


def reshape(stored: Stored) -> None:
    _ranges(stored)
    _first_look(stored["overview"])
    _quoted_values(stored)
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


def _ranges(stored: Stored) -> None:
    """How many rows share an extreme was not stored, so it counts as one row's unless the column has few values."""
    columns = {column["name"]: column for column in stored["data"]["columns"]}
    for column in columns.values():
        if column.get("minimum") is not None and column["distinct"] > 12:
            values = np.array([column["minimum"], column["median"], column["maximum"]])
            column["minimum"], column["maximum"] = outward(values, MIN_COUNT, column["kind"] == "date")
            column["median"] = blurred(values[1], values, MIN_COUNT)[0]
    response = stored["response"]
    if response.get("minimum") is not None and columns[response["name"]]["distinct"] > 12:
        response["minimum"], response["maximum"] = outward(
            np.array([response["minimum"], response["maximum"]]), MIN_COUNT
        )
    for note in response.get("notes", ()):
        if note["code"] == "classes_left_out" and "classes" in note["values"]:
            note["values"] = {"count": len(note["values"]["classes"])}
    for part in (stored["data"], *columns.values()):
        for note in part.get("notes", ()):
            quotes = _QUOTES + ("value",) * (note["code"] != "suspect_code")
            note["values"] = {key: value for key, value in note["values"].items() if key not in quotes}
    for curve in (stored.get("explanation") or {}).get("effects", ()):
        if not curve["levels"]:
            curve["grid"] = blurred(curve["grid"], np.array(curve["grid"], float), MIN_COUNT).tolist()


def _quoted_values(stored: Stored) -> None:
    """The checks and the comparison of runs quoted quantiles, and levels however rare. New rows were listed."""
    for note in (*stored.get("checks", ()), *stored.get("findings", ())):
        values = note["values"]
        for key in ("above", "high") if "above" in values else ():
            values[key] = values[key] and float(f"{values[key]:.3g}")
    for column in (stored.get("profile") or {}).get("columns", ()):
        # Quantiles that never coincide come from a measurement, whose values rows seldom share.
        if len(cuts := np.array(column.get("cuts", ()))) == _PROFILE_CUTS:
            column["cuts"] = blurred(cuts, cuts, MIN_COUNT).tolist()
    if predictions := stored.get("predictions"):
        predictions |= {"first": [], "by_model": {}}
    if changes := stored.get("changes"):
        changes["levels"] = [change for change in changes["levels"] if change["rows"] >= MIN_COUNT * change["count"]]


def _first_look(overview: Stored) -> None:
    overview["preview"] = None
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


def complete(result: Result) -> Result:
    columns = tuple(left_out(column) if column.role == "excluded" else column for column in result.data.columns)
    update = {"data": result.data.model_copy(update={"columns": columns}), "provenance": shareable(result.provenance)}
    return without_levels(without_small_leaves(result.model_copy(update=update), MIN_COUNT), _hidden(result))


def _hidden(result: Result) -> dict[str, set[str]]:
    """The profile counted the commonest levels of each column that was used."""
    profiles = {profile.name: profile for profile in result.profile.columns} if result.profile else {}
    hidden = {}
    for column in result.data.columns:
        if not (profile := profiles.get(column.name)) or not profile.levels:
            continue
        counts = dict(zip(profile.levels, profile.counts, strict=True))
        levels = {*column.levels, *counts}
        personal = column.role == "predictor" and (
            names_people(column.name, profile.levels)
            or holds_remarks(column.name, profile.levels, np.array(profile.counts))
        )
        hidden[column.name] = {v for v in levels if personal or counts.get(v, 0) < MIN_COUNT or is_contact(v)}
    return {name: levels for name, levels in hidden.items() if levels}
