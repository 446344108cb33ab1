"""The result as it may be forwarded."""

from typing import Any

import numpy as np

from reporter.analyses.disclosure.levels import without_levels
from reporter.analyses.disclosure.provenance import shareable, without_values
from reporter.results.course import Course
from reporter.results.data import ColumnRecord
from reporter.results.linear import LinearResult, PenalisedResult
from reporter.results.model import ModelResult
from reporter.results.result import Result
from reporter.results.trees import CubistResult, TreeNode, TreeResult
from reporter.settings import Modelling
from reporter.study.disclosure.headcount import find_headcount
from reporter.study.disclosure.messages import without_numbers
from reporter.study.disclosure.pooling import joined_level
from reporter.study.disclosure.rounding import blurred, outward
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.sample import Sample
from reporter.study.study import Study
from reporter.tables.table import Table


def withhold(result: Result, table: Table, study: Study, settings: Modelling) -> Result:
    """`table` is as read. The analyses have used exact figures until now, and `reporter inspect` shows them."""
    least, hidden = settings.min_count, _hidden_levels(table, study, settings.min_count)
    people = find_headcount(study.table, study.response.name, study.sample, study.roles)
    # A value that this many rows share is no one's own.
    shared = people.rows_for(least) if people and people.are_subjects else least
    columns = tuple(_described(record, table, study, least, shared) for record in result.data.columns)
    # In a report on one or two people, any condition describes them.
    alone = people and people.are_subjects and people.labels.max() + 1 < least
    masked = {c.name for c in study.table.columns if alone or _names_people(c.name, study)}
    notes = without_values(result.data.notes, table, least, hidden, masked)
    update = {
        "data": result.data.model_copy(update={"columns": columns, "notes": notes, "min_count": least}),
        "provenance": shareable(result.provenance, notes, table.secret),
    }
    result = result.model_copy(update=update)
    if result.response.minimum is not None:
        ends = dict(zip(("minimum", "maximum"), outward(study.observed, shared), strict=True))
        result = result.model_copy(update={"response": result.response.model_copy(update=ends)})
    if result.course and not result.course.is_date:
        result = result.model_copy(update={"course": _on_round_times(result.course, study)})
    if not settings.follows_r:
        trained = _thin_levels(study.training.sample, least)
        models = {key: _without_thin_terms(model, trained, least) for key, model in result.models.items()}
        result = result.model_copy(update={"models": models})
    return without_levels(without_small_leaves(result, study.sample.min_count), hidden)


def withhold_changes(result: Result, previous: Result | None, table: Table, study: Study) -> Result:
    """Runs are compared on the table as read, and the last may have listed names that it did not know for names."""
    if not (result.changes and previous and previous.profile):
        return result
    hidden = _hidden_levels(table, study, result.data.min_count)
    for column in previous.profile.columns:
        if column.name in hidden and _names_people(column.name, study):
            hidden[column.name] |= set(column.levels)
    return result.model_copy(update={"changes": without_levels(result.changes, hidden)})


def _names_people(name: str, study: Study) -> bool:
    return study.roles.of(name).role == "person" or bool(study.table.column(name).noted("stand_ins"))


def _hidden_levels(table: Table, study: Study, min_count: int) -> dict[str, set[str]]:
    """Those that are too thin, and those of the table as read that were pooled or have a stand-in."""
    hidden, pooled = _thin_levels(study.sample, min_count), {c.name for c in study.data.columns if c.pooled}
    for column in table.columns:
        used = study.table.column(column.name)
        if column.name in pooled or used.noted("stand_ins"):
            shown = set(used.levels)
            gone = {level for level in column.levels if shown.isdisjoint((level, joined_level(level)))}
            hidden[column.name] = hidden.get(column.name, set()) | gone
    return hidden


def left_out(record: ColumnRecord) -> ColumnRecord:
    """A column that is not used keeps its name, its kind, the reason, and counts that the reason may rest on."""
    notes = tuple(note for note in record.notes if note.code == record.reason)
    return record.model_copy(update={"levels": (), "minimum": None, "median": None, "maximum": None, "notes": notes})


def _described(record: ColumnRecord, table: Table, study: Study, least: int, shared: int) -> ColumnRecord:
    if record.role == "excluded":
        return left_out(record)
    if record.levels:
        used = study.table.column(record.name)
        named = (level for level, rows in zip(used.levels, used.counts(), strict=True) if rows >= least)
        levels = tuple(level for level in named if level != OTHER_LEVEL)
        return record.model_copy(update={"levels": levels})
    if record.minimum is None or record.median is None:
        return record
    put_together = any(note.code in ("time_between", "survivors") for note in record.notes)
    as_read = table if not put_together and any(c.name == record.name for c in table.columns) else study.table
    values = as_read.column(record.name).numbers()
    low, high = outward(values, shared, record.kind == "date")
    median = float(np.clip(blurred(record.median, values, shared)[0], low, high))
    return record.model_copy(update={"minimum": low, "median": median, "maximum": high})


def _on_round_times(course: Course, study: Study) -> Course:
    """A measured time, unlike a year or a step, is one row's own."""
    times = study.table.column(course.name).numbers()
    if course.unit != "step" or not (times % 1 > 0).any():
        return course

    def blur(*points: float) -> list[float]:
        return blurred(points, times, study.sample.min_count).tolist()

    def rounded(part: Any, field: str = "stretches") -> Any:
        ends = ((own, blur(own.start, own.end)) for own in getattr(part, field))
        stretches = tuple(own.model_copy(update={"start": start, "end": end}) for own, (start, end) in ends)
        return part.model_copy(update={field: stretches})

    first, last = blur(course.first, course.last)
    update = {
        "first": first,
        "last": last,
        "by": course.by and course.by.model_copy(update={"tracks": tuple(map(rounded, course.by.tracks))}),
        "bend": course.bend and course.bend.model_copy(update={"time": blur(course.bend.time)[0]}),
        "outline": tuple((blur(time)[0], figure) for time, figure in course.outline),
    }
    return rounded(rounded(course), "landmarks").model_copy(update=update)


def _thin_levels(sample: Sample, min_count: int) -> dict[str, set[str]]:
    """By variable, the levels with too few rows that pooling has left."""
    thin = {}
    for j, variable in enumerate(sample.variables):
        if variable.levels:
            codes = sample.x[:, j]
            counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(variable.levels))
            thin[variable.name] = {variable.levels[code] for code in np.flatnonzero(counts < min_count)}
    return {name: levels for name, levels in thin.items() if levels}


def _without_thin_terms(model: ModelResult, trained: dict[str, set[str]], min_count: int) -> ModelResult:
    """A level with enough rows in the table may have too few among those that a coefficient rests on."""
    if isinstance(model, PenalisedResult):
        return without_levels(model, trained)
    thin: dict[str, set[str]] = {}
    for effect in model.effects if isinstance(model, LinearResult) else ():
        for contrast in effect.contrasts:
            if contrast.level and 0 < (contrast.rows or 0) < min_count:
                thin.setdefault(effect.variable, set()).add(contrast.level)
    return without_levels(model, thin)


def without_small_leaves(result: Result, min_count: int) -> Result:
    """No node or rule of too few rows is described, and no library's message quotes a cell. The fits do not change."""

    def safe(model: ModelResult) -> ModelResult:
        update: dict[str, object] = {"detail": model.detail and without_numbers(model.detail)}
        if isinstance(model, TreeResult) and model.nodes:
            update["nodes"] = _cut_back(model.nodes, min_count)
        elif isinstance(model, CubistResult):
            update["rules"] = tuple(rule for rule in model.rules if rule.rows >= min_count)
        return model.model_copy(update=update)

    return result.model_copy(update={"models": {key: safe(model) for key, model in result.models.items()}})


def _cut_back(nodes: tuple[TreeNode, ...], min_count: int) -> tuple[TreeNode, ...]:
    """A split with a small child goes whole, since the other child and the parent would give the small one away."""
    kept, closed = {0}, set()
    for at, node in enumerate(nodes):
        if at in kept and all(nodes[child].rows >= min_count for child in node.children):
            kept.update(node.children)
        else:
            closed.add(at)
    position = {at: new for new, at in enumerate(sorted(kept))}
    return tuple(
        nodes[at].model_copy(
            update={"children": () if at in closed else tuple(position[c] for c in nodes[at].children)}
        )
        for at in position
    )
