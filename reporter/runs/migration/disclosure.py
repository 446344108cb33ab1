"""Schema 1 stored a preview, exact extremes, rare levels and paths. They load, but reach nothing that is written."""

from typing import Any

import numpy as np

from reporter.analyses.disclosure.levels import without_levels
from reporter.analyses.disclosure.provenance import shareable
from reporter.analyses.disclosure.withholding import left_out, without_small_leaves
from reporter.results.data import MIN_COUNT
from reporter.results.result import Result
from reporter.study.disclosure.rounding import blurred, outward
from reporter.study.roles.people import holds_remarks, is_contact, names_people

Stored = dict[str, Any]

_PROFILE_CUTS = 19
# The keys under which reading notes quoted the file.
_QUOTES = ("example", "examples", "first", "label", "levels", "level", "date")


def withhold_stored(result: Result) -> Result:
    """The result without what an analysis withholds today."""
    stored = result.model_dump(mode="json")
    stored["overview"]["preview"] = None
    _ranges(stored)
    _quoted_values(stored)
    result = Result.model_validate(stored | {"withheld": True})
    columns = tuple(left_out(column) if column.role == "excluded" else column for column in result.data.columns)
    update = {"data": result.data.model_copy(update={"columns": columns}), "provenance": shareable(result.provenance)}
    return without_levels(without_small_leaves(result.model_copy(update=update), MIN_COUNT), _hidden(result))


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
