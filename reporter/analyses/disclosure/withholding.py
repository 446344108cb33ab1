"""The result as it may be forwarded."""

import numpy as np

from reporter.analyses.disclosure.levels import without_levels
from reporter.analyses.disclosure.provenance import shareable, without_values
from reporter.results.data import ColumnRecord
from reporter.results.linear import LinearResult, PenalisedResult
from reporter.results.model import ModelResult
from reporter.results.result import Result
from reporter.results.trees import CubistResult, TreeNode, TreeResult
from reporter.study.disclosure.messages import without_numbers
from reporter.study.disclosure.pooling import follows_r
from reporter.study.disclosure.rounding import blurred, outward
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.sample import Sample
from reporter.study.study import Study
from reporter.tables.table import Table


def withhold(result: Result, table: Table, study: Study) -> Result:
    """`table` is as read. The analyses have used exact figures until now, and `reporter inspect` shows them."""
    least = study.sample.min_count
    columns = tuple(_described(record, table, study) for record in result.data.columns)
    notes = without_values(result.data.notes, table, least)
    update = {
        "data": result.data.model_copy(update={"columns": columns, "notes": notes, "min_count": least}),
        "provenance": shareable(result.provenance, notes),
    }
    result = result.model_copy(update=update)
    if result.response.minimum is not None:
        ends = dict(zip(("minimum", "maximum"), outward(study.observed, least), strict=True))
        result = result.model_copy(update={"response": result.response.model_copy(update=ends)})
    if not follows_r(result.provenance.settings.get("models") or (), study.plan.record.test_column):
        trained = _thin_levels(study.training.sample)
        models = {key: _without_thin_terms(model, trained, least) for key, model in result.models.items()}
        result = result.model_copy(update={"models": models})
    return without_levels(without_small_leaves(result, least), _thin_levels(study.sample))


def left_out(record: ColumnRecord) -> ColumnRecord:
    """A column that is not used keeps its name, its kind, the reason, and counts that the reason may rest on."""
    notes = tuple(note for note in record.notes if note.code == record.reason)
    return record.model_copy(update={"levels": (), "minimum": None, "median": None, "maximum": None, "notes": notes})


def _described(record: ColumnRecord, table: Table, study: Study) -> ColumnRecord:
    if record.role == "excluded":
        return left_out(record)
    least = study.sample.min_count
    if record.levels:
        used = study.table.column(record.name)
        named = {level for level, rows in zip(used.levels, used.counts(), strict=True) if rows >= least}
        levels = tuple(level for level in record.levels if level in named - {OTHER_LEVEL})
        return record.model_copy(update={"levels": levels})
    if record.minimum is None or record.median is None:
        return record
    put_together = any(note.code in ("time_between", "survivors") for note in record.notes)
    as_read = table if not put_together and any(c.name == record.name for c in table.columns) else study.table
    values = as_read.column(record.name).numbers()
    low, high = outward(values, least, record.kind == "date")
    median = float(np.clip(blurred(record.median, values, least)[0], low, high))
    return record.model_copy(update={"minimum": low, "median": median, "maximum": high})


def _thin_levels(sample: Sample) -> dict[str, set[str]]:
    """By variable, the levels with too few rows that are left after pooling: ordered ones, and a small pool."""
    thin = {}
    for j, variable in enumerate(sample.variables):
        if variable.levels:
            codes = sample.x[:, j]
            counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(variable.levels))
            thin[variable.name] = {variable.levels[code] for code in np.flatnonzero(counts < sample.min_count)}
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
