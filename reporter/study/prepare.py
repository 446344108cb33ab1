"""From a table to a study: choose the columns, then the rows, then how they are split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.errors import InputError, Public
from reporter.results.base import Note
from reporter.results.data import Data
from reporter.results.findings import Finding
from reporter.results.response import Response
from reporter.results.result import Result
from reporter.settings import Settings
from reporter.study.control import with_control
from reporter.study.disclosure.pooling import pool_rare_levels, standing_out
from reporter.study.disclosure.stand_ins import with_stand_ins
from reporter.study.encodings.features import build_features
from reporter.study.extremes import without_wild
from reporter.study.follow_up import with_cohorts
from reporter.study.leaks.search import find_leaks
from reporter.study.observing import expanded, observe, repeats
from reporter.study.response import in_rare_class
from reporter.study.roles.columns import read_columns
from reporter.study.roles.conclusion import conclude, row_noun
from reporter.study.roles.decided import Roles
from reporter.study.roles.declared import Declared, as_before, declare
from reporter.study.roles.recognition.contingency import as_cases
from reporter.study.roles.recognition.reading import ResponseReading, read_response
from reporter.study.roles.recognition.stacking import find_stacking
from reporter.study.roles.screening import describe_columns
from reporter.study.roles.structure import Structure
from reporter.study.sample import Sample
from reporter.study.splits.plan import make_plan
from reporter.study.study import Study
from reporter.tables.table import Column, Table

MIN_ROWS = 15
MAX_SIZE = 1e60


@dataclass(frozen=True, eq=False)
class Screened:
    """The columns' roles, decided on the rows that have a usable response; `table` and `sample` hold those rows."""

    table: Table
    sample: Sample
    response: Response
    reading: ResponseReading
    excluded: dict[str, Note]
    structure: Structure
    findings: tuple[Finding, ...]
    data: Data
    roles: Roles


def prepare(table: Table, settings: Settings, previous: Result | None = None) -> Study:
    """`previous` is the last run's result, whose readings are kept."""
    screened = screen(table, settings, previous)
    if settings.predict or settings.save_model or settings.horizon:
        _require_predictors(screened)
    table, sample, response, reading = screened.table, screened.sample, screened.response, screened.reading
    unusable = screened.structure.unusable(table)
    if settings.missing == "drop":
        unusable = {**unusable, "incomplete": np.isnan(sample.x).any(axis=1)}
    unusable = {**unusable, "rare_level": standing_out(table, response.name, sample, screened.roles, settings)}
    rows, left_out = _remaining(len(table), unusable)
    counts = repeats(table.take(rows), reading) if reading.weights else None
    if left_out or counts is not None:
        _require_rows(rows, table, reading, left_out)
        table = table.take(rows)
        kept = np.flatnonzero(~in_rare_class(table.column(response.name), settings, reading.frequencies(table)))
        if len(kept) < len(table):
            left_out["rare_class"] = screened.data.rows_left_out.get("rare_class", 0) + len(table) - len(kept)
        table, cells = table.take(kept), None
        if counts is not None:
            table, cells, kept = expanded(table, reading, counts[kept]), len(kept), np.repeat(kept, counts[kept])
        remaining, observed = observe(table, reading, _with_event(settings, response), cells)
        response = remaining.model_copy(update={"notes": response.notes})
        sample = replace(observed, x=sample.x[rows[kept]], variables=sample.variables)
    response, sample = with_cohorts(response, sample)
    plan = make_plan(table, sample, screened.structure, settings, copies=counts is None)
    data = screened.data.model_copy(
        update={"rows_used": len(table), "rows_left_out": screened.data.rows_left_out | left_out}
    )
    study = Study(table, replace(sample, units=plan.units), plan, response, data, screened.findings, screened.roles)
    return pool_rare_levels(with_stand_ins(with_control(study, settings), settings), settings)


def screen(table: Table, settings: Settings, previous: Result | None = None) -> Screened:
    """Decide what each column is for. Fits no model, so `reporter inspect` can show it."""
    if not settings.response:
        raise InputError("Name the column to predict with --response.")
    table, settings = as_cases(table, settings)
    declared = declare(table, settings, refresh=previous is not None)
    fresh = _screen(table, declared)
    kept = as_before(declared, previous, table, fresh.data, fresh.response) if previous else None
    return _screen(table, kept) if kept else fresh


def _screen(table: Table, declared: Declared) -> Screened:
    settings = declared.settings
    as_read = table.column(settings.response or "")
    stacking = find_stacking(table, as_read, settings)
    # What the response is, and which of its values are wild, is judged without the rows that are not of it.
    table = stacking.applied(table, as_read)
    as_read = table.column(as_read.name)
    table, wild = without_wild(table, [as_read.name], settings, "response")
    wild_rows = table.column(as_read.name).missing & ~as_read.missing
    reading = read_response(table, as_read.name, settings, declared.refresh)
    column, whole = reading.column, reading.applied(table)
    unusable = stacking.rows | {"extreme_value": wild_rows} | reading.unusable(whole)
    usable, frequencies = ~np.logical_or.reduce(list(unusable.values())), reading.frequencies(whole)
    rare = usable & in_rare_class(column, settings, usable if frequencies is None else usable * frequencies)
    if rare.any():
        note = Note(code="classes_left_out", values={"count": len(np.unique(column.values[rare]))})
        reading = replace(reading, notes=(*reading.notes, note))
    rows, left_out = _remaining(len(whole), unusable | {"rare_class": rare})
    _require_rows(rows, whole, reading, left_out)
    table = whole.take(rows) if left_out else whole
    _require_scale(table.column(column.name))
    response, sample = observe(table, reading, settings)

    columns = read_columns(whole, table, reading, settings)
    whole, excluded, structure = columns.whole, columns.excluded, columns.structure
    table = whole.take(rows) if left_out else whole
    predictors = [other.name for other in table.columns if other.name not in {response.name, *excluded}]
    for name in predictors:
        _require_scale(table.column(name))
    free = [name for name in predictors if structure.relation == "group" or name not in structure.columns]
    whole, wild_cells = without_wild(whole, free, settings, "predictor")
    if wild_cells:
        table = whole.take(rows) if left_out else whole
    x, variables = build_features(table, predictors)
    sample = replace(sample, x=x, variables=variables)
    leaks = find_leaks(table, response.name, predictors, sample, settings, columns.layout.times)
    if leaks.excluded:
        excluded = excluded | leaks.excluded
        sample = sample.select([j for j, variable in enumerate(variables) if variable.column not in excluded])

    findings = stacking.findings + wild + wild_cells + columns.findings + leaks.findings
    roles = conclude(table, sample, declared, reading, columns, excluded, findings)
    noun, nouns = row_noun(whole)
    data = Data(
        source=whole.source,
        rows_read=len(whole),
        rows_used=len(table),
        columns=describe_columns(whole, response.name, excluded, roles),
        rows_left_out=left_out,
        notes=whole.notes,
        row_noun=noun,
        row_noun_plural=nouns,
    )
    return Screened(table, sample, response, reading, excluded, structure, findings, data, roles)


def as_settings(screened: Screened) -> dict[str, Any]:
    """The settings under which part of a table is read as the whole was."""
    response, reading = screened.response, screened.reading
    task = {"quantity": "regression", "binary": "classification", "multiclass": "classification"}
    derived = {column.name for column in reading.derived}
    parts = {g.name: g.role for g in reading.guesses if g.certain and g.role in ("failures", "start", "end")}
    outcomes = {name: "outcome" for name, why in screened.excluded.items() if why.code in ("outcome", "ending")}
    event = reading.event if response.kind == "duration" else None
    return {
        "task": task.get(response.kind, response.kind),
        "positive": response.event,
        "exposure": None if reading.exposure in derived else reading.exposure or False,
        "event": f"{event.column}={event.level}"
        if event and event.column not in derived
        else None
        if event or response.kind != "duration"
        else False,
        "weights": response.weights.column if response.weights else False,
        "weight_kind": response.weights.kind if response.weights else None,
        "roles": parts | outcomes,
    }


def _require_scale(column: Column) -> None:
    """Beyond these sizes, sums of squares overflow or vanish, and every model would seem to find nothing."""
    size = np.fmax.reduce(np.abs(column.values)) if column.kind == "numeric" else 1
    if size > MAX_SIZE or 0 < size < 1 / MAX_SIZE:
        raise InputError(
            f"Column {column.name!r} has values of size {size:.3g}, too {'large' if size > 1 else 'small'} to compute "
            "with. Give it in other units or as logarithms, or leave it out with --drop."
        )


def _with_event(settings: Settings, response: Response) -> Settings:
    """Leaving rows out must not change which class is the event."""
    return settings.model_copy(update={"positive": response.event})


def _remaining(count: int, unusable: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """The rows that no mask names, and how many each reason removed. A row counts under its first reason."""
    gone = np.zeros(count, dtype=bool)
    left_out = {}
    for reason, mask in unusable.items():
        if removed := int(np.count_nonzero(mask & ~gone)):
            left_out[reason] = removed
        gone |= mask
    return np.flatnonzero(~gone), left_out


def _require_rows(rows: np.ndarray, table: Table, reading: ResponseReading, left_out: dict[str, int]) -> None:
    remaining, before, counts = len(rows), len(table), repeats(table, reading)
    if (remaining if counts is None else counts[rows].sum()) >= MIN_ROWS:
        return
    if "incomplete" in left_out:
        raise InputError(
            Public(
                f"Too few rows: --missing drop leaves {remaining} of {before:,}, and a report needs at least "
                f"{MIN_ROWS}. Leave that option out to keep the incomplete rows, or --drop the emptiest columns."
            )
        )
    usable = f"only {remaining} of the {before:,} can be used" if left_out else f"the table has {before}"
    cause = f" ({left_out['no_response']:,} have no response)" if "no_response" in left_out else ""
    if stacked := left_out.get("other_measure", 0) + left_out.get("total_row", 0):
        cause = f" ({stacked:,} hold other measures or totals, which --keep with their column puts back)"
    raise InputError(Public(f"Too few rows: {usable}{cause}, and a report needs at least {MIN_ROWS}."))


def _require_predictors(screened: Screened) -> None:
    if screened.sample.variables:
        return
    # What the user left out comes last, since that is no news.
    excluded = sorted(screened.excluded.items(), key=lambda item: item[1].code in ("dropped", "not_chosen"))
    reasons = [f"{name!r} ({note.code.replace('_', ' ')})" for name, note in excluded]
    if not reasons:
        raise InputError(Public(f"{screened.response.name!r} is the table's only column, so nothing can predict it."))
    listed = ", ".join(reasons[:8]) + (", ..." if len(reasons) > 8 else "")
    raise InputError(
        Public(f"No predictor is left. Left out: {listed}. To use one of them anyway, name it with --keep.")
    )
