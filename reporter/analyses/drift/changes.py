"""This result against the one before it. A change is material when it is beyond chance and large enough to matter.

The two runs are treated as independent. They share rows more often than not, so this errs towards calling it noise.
"""

import math
from dataclasses import replace

import numpy as np

from reporter.analyses.drift.arrivals import find_arrival
from reporter.analyses.drift.faults import LOST_ROWS, find_faults
from reporter.analyses.drift.latest import Moved, examine_latest, examine_replacement, still
from reporter.analyses.drift.renames import find_renames, under_new_names
from reporter.analyses.drift.shifts import Drift, find_drift
from reporter.results.base import Interval
from reporter.results.changes import AccuracyChange, Changes, ColumnChange, DriverChange, Fault, ModelChange, TrendPoint
from reporter.results.comparison import Standing
from reporter.results.drivers import EffectCurve, Importance
from reporter.results.findings import Finding
from reporter.results.result import Result
from reporter.settings import Modelling, Reading, flag_names
from reporter.study.study import Study
from reporter.tables.table import Table

# Standard errors of a difference: 2.8 for a chance of 1 in 200, and a tenth more because cross-validated error varies
# that much more between tables than its interval says.
ACCURACY_Z = 3.1
# Importance is about the effect as fitted times the effect in the held-out rows. Its interval covers the second only,
# and both come from one table, so from table to table it varies twice as much as the interval says.
DRIVER_Z = 2 * 2.8
SMALLEST_ERROR_CHANGE = 0.05
# Factors by which the error may move: and still be said to have held, and before it needs no test.
HELD_WITHIN = 1.2
EVIDENT_FACTOR = 2
# Of the baseline's loss.
SMALLEST_IMPORTANCE = 0.03
REPLACED_ROWS = 0.02
SMALLEST_QUOTED = 0.0005
MOST_SHIFTS = 30
MOST_RUNS = 200
MOST_FAULTS = 10
PEAK_RUNS = 24
_OPPOSITE = {"up": "down", "down": "up", "hump": "dip", "dip": "hump"}


def compare_runs(before: Result, after: Result, table: Table, study: Study | None = None) -> Changes | None:
    """What changed, where `after` is the result for `table` and its `study`. None if the responses differ."""
    if before.response.name != after.response.name:
        return None
    renames = find_renames(before, table)
    before = under_new_names(before, renames)
    drift = find_drift(before.profile, table, after.data.min_count) if before.profile else Drift([], [], 0, None)
    alike = (before.response.kind, before.response.transform) == (after.response.kind, after.response.transform)
    accuracy = _accuracy(before, after) if alike else None
    model = _model(before, after) if before.best_model != after.best_model else None
    columns = _columns(before, after)
    drivers = _drivers(_for_event(before, after.response.event), after) if before.task == after.task else []
    settings = _settings(before, after)
    same_data = before.data.source.sha256 == after.data.source.sha256
    # Rows that the user has just chosen otherwise are no accident of the export.
    reselected = not set(flag_names(Reading).values()).isdisjoint(settings) or "by" in settings
    peak = after.data.rows_read if reselected else _peak(before)
    rows_lost = before.data.rows_read > after.data.rows_read and (
        after.data.rows_read <= (1 - LOST_ROWS) * max(peak, before.data.rows_read)
    )
    if reselected or same_data:
        faults = list(before.changes.faults) if before.changes and not reselected else []
    else:
        faults = find_faults(before, after, table, renames, drift.common, peak)[:MOST_FAULTS]
    drift = _beyond(drift, faults)
    latest = Moved()
    if study and before.profile:
        kept = not reselected and (before.task, before.response.event) == (after.task, after.response.event)
        last, arrival = before.changes if kept else None, find_arrival(before, after, table, drift.common)
        if same_data and last and not settings:
            latest = still(last)
        elif not _spoil(faults, after.response.name):
            replaced = arrival.fresh and kept and not same_data
            latest = (
                examine_replacement(before, after, last)
                if replaced
                else examine_latest(study, after, table, arrival, last)
            )
    verdicts = [
        any(move.status != "lasting" for move in (*latest.moved, *latest.ended)),
        bool(faults),
        rows_lost,
        bool(drift.shifts),
        accuracy is None or accuracy.verdict in ("better", "worse"),
        bool(model and model.material),
        *(change.material for changes in (columns, drift.levels, drivers) for change in changes),
    ]
    earlier = (before.changes.trend if before.changes else (_point(before),)) if alike else ()
    new_rows = None if drift.common is None else len(table) - drift.common
    return Changes(
        previous=before.provenance.created,
        material=any(verdicts),
        same_data=same_data,
        rows_before=before.data.rows_read,
        rows_after=after.data.rows_read,
        rows_peak=peak,
        rows_lost=rows_lost,
        faults=faults,
        new_rows=new_rows,
        rows_replaced=rows_replaced(new_rows, before.data.rows_read, after.data.rows_read),
        columns=columns,
        compared=drift.compared,
        shifted=len({shift.name for shift in drift.shifts}),
        shifts=drift.shifts[:MOST_SHIFTS],
        levels=sorted(drift.levels, key=lambda change: not change.material)[:MOST_SHIFTS],
        accuracy=accuracy,
        model=model,
        drivers=drivers,
        settings=settings,
        trend=(*earlier, _point(after))[-MOST_RUNS:],
        **latest._asdict(),
    )


def with_changes(result: Result, before: Result | None, table: Table, study: Study | None = None) -> Result:
    """The result with what changed since `before`. A suspect update comes ahead of every other finding."""
    changes = before and compare_runs(before, result, table, study)
    findings = result.findings
    if changes and changes.faults:
        columns = tuple(dict.fromkeys(name for fault in changes.faults for name in fault.columns))
        values = {"kinds": [fault.kind for fault in changes.faults]}
        findings = (Finding(code="suspect_update", severity="critical", columns=columns, values=values), *findings)
    return result.model_copy(update={"changes": changes, "findings": findings})


def _spoil(faults: list[Fault], response: str) -> bool:
    """Whether they bear on the rows or the response. What a broken export does to those is no news."""
    return any(not fault.kind.endswith("renamed") and response in (fault.columns or [response]) for fault in faults)


def _settings(before: Result, after: Result) -> list[str]:
    return [
        flag
        for flag in flag_names(Reading, Modelling).values()
        if flag not in ("data", "response", "timeout", "predict", "preview", "dictionary")
        and before.provenance.settings.get(flag) != after.provenance.settings.get(flag)
    ]


def _peak(before: Result) -> int:
    """The most rows in the last few runs. A loss that is small at every step shows only against that."""
    earlier = before.changes
    if earlier is None:
        return before.data.rows_read
    recent = (
        round(max(point.rows for point in earlier.trend[-PEAK_RUNS:]) * before.data.rows_read / before.data.rows_used)
        if earlier.trend
        else 0
    )
    return max(before.data.rows_read, min(earlier.rows_peak or recent, recent))


def _beyond(drift: Drift, faults: list[Fault]) -> Drift:
    """Without the shifts that a fault accounts for, which would pass it off as a change in the world."""
    faulty = {name for fault in faults if fault.kind != "column_renamed" for name in fault.columns}
    shifts = [shift for shift in drift.shifts if shift.name not in faulty]
    return replace(drift, shifts=shifts, levels=[change for change in drift.levels if change.name not in faulty])


def rows_replaced(new_rows: int | None, before: int, after: int) -> bool:
    return new_rows is not None and new_rows > after - before and new_rows >= REPLACED_ROWS * after


def is_unmoved(change: float | None) -> bool:
    return change is not None and abs(change) < SMALLEST_QUOTED


def _standing(result: Result, model: str) -> Standing | None:
    return next((standing for standing in result.comparison.ranking if standing.model == model), None)


def _error(result: Result, model: str) -> Interval:
    standing = _standing(result, model)
    return standing.cv if standing else Interval(estimate=None, lower=None, upper=None)


def _point(result: Result) -> TrendPoint:
    return TrendPoint(
        created=result.provenance.created,
        rows=result.data.rows_used,
        model=result.best_model,
        error=_error(result, result.best_model),
        baseline_error=_error(result, "baseline").estimate,
    )


def _z(before: Interval, after: Interval) -> float:
    """The difference in standard errors, each taken from the side of its 95% interval that faces the other."""
    if before.estimate is None or after.estimate is None:
        return 0
    low, high = (before, after) if before.estimate <= after.estimate else (after, before)
    if low.upper is None or high.lower is None or low.estimate is None or high.estimate is None:
        return 0
    error = math.hypot(low.upper - low.estimate, high.estimate - high.lower) / 1.96
    return (high.estimate - low.estimate) / max(error, 1e-300)


def _accuracy(before: Result, after: Result) -> AccuracyChange:
    old, new = before.comparison.headline.error, after.comparison.headline.error
    change = new.estimate / old.estimate - 1 if old.estimate and new.estimate is not None else None
    factor = np.inf if change is None or change <= -1 else max(1 + change, 1 / (1 + change))
    # A few periods with huge errors widen the interval as much as they raise the error.
    beyond = factor >= EVIDENT_FACTOR and not (old.lower or 0) <= (new.estimate or 0) <= (old.upper or np.inf)
    # Cross-validation scores more rows than page 1's test does, and so can vouch for a change in the same direction.
    then, now = _error(before, before.best_model), _error(after, after.best_model)
    vouched = _z(then, now) > ACCURACY_Z and ((now.estimate or 0) - (then.estimate or 0)) * (change or 0) > 0
    real = (beyond or vouched or _z(old, new) > ACCURACY_Z) and factor >= 1 + SMALLEST_ERROR_CHANGE
    verdict = "unsure" if change is not None and factor > HELD_WITHIN else "same"
    verdict = verdict if not real else "worse" if (new.estimate or 0) > (old.estimate or 0) else "better"
    return AccuracyChange(before=old, after=new, change=change, verdict=verdict, unmoved=is_unmoved(change))


def _model(before: Result, after: Result) -> ModelChange:
    """Material when each model was clearly behind the other in its turn, or when all skill was clearly won or lost."""
    old, new = before.best_model, after.best_model
    if "baseline" in (old, new):
        then, now = _standing(before, "baseline"), _standing(after, "baseline")
        material = bool(then and now and _z(then.gap, now.gap) > ACCURACY_Z)
    else:
        material = not any(standing and standing.ties for standing in (_standing(before, new), _standing(after, old)))
    return ModelChange(before=old, after=new, material=material)


def _columns(before: Result, after: Result) -> list[ColumnChange]:
    old, new = ({record.name: record for record in result.data.columns} for result in (before, after))
    changes = []
    for name in old | new:
        used = [side[name].role != "excluded" for side in (old, new) if name in side]
        if name not in old or name not in new:
            change = "added" if name in new else "removed"
        elif used[0] != used[1]:
            change = "now_used" if used[1] else "now_left_out"
        elif old[name].kind != new[name].kind:
            change = "retyped"
        else:
            continue
        changes.append(ColumnChange(name=name, change=change, material=any(used)))
    return changes


def _for_event(result: Result, event: str | None) -> Result:
    """The drivers as they bear on `event`. By default that is the rarer class, which can differ between two runs."""
    if event == result.response.event or event not in result.response.classes:
        return result
    effects = [
        effect.model_copy(
            update={
                "response_class": event,
                "direction": _OPPOSITE.get(effect.direction, effect.direction),
                "shape": _OPPOSITE.get(effect.shape, effect.shape),
                "values": tuple(1 - chance for chance in effect.values),
            }
        )
        for effect in (result.explanation.effects if result.explanation else ())
    ]
    drivers = [d.model_copy(update={"direction": _OPPOSITE.get(d.direction, d.direction)}) for d in result.drivers]
    explanation = result.explanation and result.explanation.model_copy(update={"effects": effects})
    return result.model_copy(update={"drivers": drivers, "explanation": explanation})


def _drivers(before: Result, after: Result) -> list[DriverChange]:
    old, new = ({driver.name: driver.direction for driver in result.drivers} for result in (before, after))
    changes = []
    for name in new | old:
        then, now = _importance(before, name), _importance(after, name)
        if name not in old or name not in new:
            change = "entered" if name in new else "left"
            material = _clearly_above(now, then) if name in new else _clearly_above(then, now)
        elif _reversed(_effect(before, name), _effect(after, name), {old[name], new[name]}):
            change, material = "reversed", True
        else:
            continue
        changes.append(
            DriverChange(
                name=name,
                change=change,
                direction_before=old.get(name),
                direction_after=new.get(name),
                share_before=then and then.share.estimate,
                share_after=now and now.share.estimate,
                material=material,
            )
        )
    return sorted(changes, key=lambda change: (not change.material, change.change != "reversed"))


def _importance(result: Result, name: str) -> Importance | None:
    """That of the column's whole group, so that correlated columns trading places is no change."""
    entries = result.explanation.importance if result.explanation else ()
    return next((entry for entry in entries if name in entry.columns), None)


def _clearly_above(named: Importance | None, unnamed: Importance | None) -> bool:
    """Whether a predictor mattered far more in the run that named it.

    In the other run it counts for the most that any model made of it, since two models that tie can lean on different
    columns. If that run did not measure it, it counts as zero with the same uncertainty.
    """
    if named is None or named.share.estimate is None or named.share.lower is None:
        return False
    share, reach = named.share.estimate, named.share.estimate - named.share.lower
    other = unnamed.share if unnamed else Interval(estimate=0, lower=-reach, upper=reach)
    most = max([other.estimate or 0, *(unnamed.other_models.values() if unnamed else ())])
    return share - most >= max(SMALLEST_IMPORTANCE, share / 2) and _z(other, named.share) > DRIVER_Z


def _effect(result: Result, name: str) -> EffectCurve | None:
    effects = result.explanation.effects if result.explanation else ()
    return next((effect for effect in effects if effect.name == name), None)


def _reversed(before: EffectCurve | None, after: EffectCurve | None, directions: set[str]) -> bool:
    """Whether a driver of both runs now goes the other way. A driver without a curve is judged by its direction."""
    if before is None or after is None:
        return directions == {"up", "down"}
    if (before.variable, before.response_class) != (after.variable, after.response_class):
        return False
    if before.levels and after.levels:
        old, new = (dict(zip(effect.levels, effect.values, strict=True)) for effect in (before, after))
        values = np.array([[old[level], new[level]] for level in old if level in new])
        return len(values) > 1 and bool(np.ptp(values, axis=0).all() and np.corrcoef(values.T)[0, 1] < -0.5)
    return {before.direction, after.direction} == {"up", "down"} or {before.shape, after.shape} == {"hump", "dip"}
