"""The first look: descriptions of the rows used. Nothing here feeds a model."""

from functools import partial

import numpy as np
from scipy.special import stdtr

from reporter.analyses.first_look.correlation import STRONG, correlated_pairs, correlations, relationships
from reporter.analyses.first_look.pictures import distribution, panels
from reporter.analyses.first_look.verdicts import is_substantial
from reporter.parallel.tasks import seed_for
from reporter.results.overview import Missingness, Overview, PairAxis, Preview
from reporter.settings import Modelling
from reporter.study.encodings.features import columns_of, date_parts
from reporter.study.encodings.filling import MAX_LEVELS, OTHER_LEVEL
from reporter.study.kinds import Classes
from reporter.study.roles import is_private
from reporter.study.sample import Sample, Variable
from reporter.study.study import Study
from reporter.tables.table import Column

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LEVELS, _PREVIEW_CHARACTERS = 5, 7, 30, 96
_POINTS, _PLOTTED, _PLOTTED_LEVELS = 20_000, 3, 6
_MOST_CELLS, _FEWEST_ROWS = 3_000_000, 2_000


def describe(study: Study, settings: Modelling) -> Overview:
    sample = study.sample
    shuffled = np.random.default_rng(seed_for(settings.seed, "overview")).permutation(len(sample))
    most = max(_FEWEST_ROWS, _MOST_CELLS // max(len(sample.variables), 1))
    looked_at = sample.take(shuffled[:most]) if len(sample) > most else sample
    related = relationships(looked_at, grouped=study.plan.record.scheme == "group")
    correlated, count = correlated_pairs(looked_at)
    missing = np.isnan(sample.x)
    plotted = _pairs(study, [item.name for item in related], np.sort(shuffled[:_POINTS]))
    axes = [axis for axis, _ in plotted]
    return Overview(
        preview=_preview(study) if settings.preview else None,
        distribution=None
        if isinstance(sample.kind, Classes)
        else distribution(_shown(study), sample.min_count, sample.weights),
        transformed=distribution(sample.y, sample.min_count, sample.weights) if study.response.transform else None,
        relationships=related[:200],
        pairs=axes,
        panels=panels(axes, [values for _, values in plotted], sample.min_count) if axes else (),
        correlated=correlated,
        correlated_count=count,
        correlation_limit=STRONG,
        numeric_count=sum(variable.kind == "numeric" for variable in sample.variables),
        gaps=_gaps(study, missing),
        complete_rows=int(np.count_nonzero(~missing.any(axis=1))),
        date_parts=date_parts(sample.variables),
        most_levels=MAX_LEVELS,
        sampled_rows=most if len(sample) > most else None,
    )


def _shown(study: Study) -> np.ndarray:
    return study.observed * (study.response.exposure.per if study.response.exposure else 1)


def _preview(study: Study) -> Preview:
    """The response and the first predictors. A factor with very many levels may hold names, and is passed over."""
    columns, width = [study.table.column(study.response.name)], 0
    for name in columns_of(study.sample):
        column = study.table.column(name)
        fits = len(columns) < _PREVIEW_COLUMNS and width + _width(column) + _width(columns[0]) <= _PREVIEW_CHARACTERS
        if fits and len(column.levels) <= _PREVIEW_LEVELS and not is_private(column):
            columns.append(column)
            width += _width(column)
    cells = [_cells(column.take(np.arange(min(_PREVIEW_ROWS, len(study.table))))) for column in columns]
    return Preview(columns=tuple(column.name for column in columns), rows=tuple(zip(*cells, strict=True)))


def _width(column: Column) -> int:
    """About how many characters wide a column prints, with its margin."""
    texts = (column.label or column.name, *column.levels)
    return 3 + min(40, max(17 if column.kind == "date" else 7, *map(len, texts)))


def _cells(column: Column) -> list[str | float | None]:
    return [None if np.isnan(x) else column.levels[int(x)] if column.levels else float(x) for x in column.numbers()]


def _pairs(study: Study, ranked: list[str], rows: np.ndarray) -> list[tuple[PairAxis, np.ndarray]]:
    sample, name = study.sample.take(rows), study.response.name
    position = {variable.name: j for j, variable in enumerate(sample.variables) if variable.name == variable.column}
    candidates = [position[item] for item in ranked[:20] if item in position]
    candidates = [j for j in candidates if not is_private(study.table.column(sample.variables[j].column))]
    shown = _unlike(sample, candidates)
    response = Variable(name, name, "categorical" if isinstance(sample.kind, Classes) else "numeric", sample.classes)
    y = sample.y if study.response.transform else _shown(study)[rows]
    return [_plotted(response, y), *(_plotted(sample.variables[j], sample.x[:, j]) for j in shown)] if shown else []


def _unlike(sample: Sample, candidates: list[int]) -> list[int]:
    """The first few candidates, passing over any that is strongly correlated with one already taken."""
    numeric = np.array([sample.variables[j].kind == "numeric" for j in candidates], bool)
    alike = (np.abs(correlations(sample.x[:, candidates])) >= STRONG) & np.outer(numeric, numeric)
    taken: list[int] = []
    for i in range(len(candidates)):
        if len(taken) < _PLOTTED and not alike[i, taken].any():
            taken.append(i)
    return [candidates[i] for i in taken]


def _plotted(variable: Variable, values: np.ndarray) -> tuple[PairAxis, np.ndarray]:
    """Only the commonest levels of an unordered factor keep their names."""
    levels = variable.levels
    if variable.kind == "categorical" and len(levels) > _PLOTTED_LEVELS + 1:
        present = ~np.isnan(values)
        codes = values[present].astype(np.intp)
        counts = np.bincount(codes, minlength=len(levels)) * [level != OTHER_LEVEL for level in levels]
        kept = np.sort(np.argsort(-counts, kind="stable")[:_PLOTTED_LEVELS])
        positions = np.full(len(levels), len(kept))
        positions[kept] = np.arange(len(kept))
        values, levels = values.copy(), (*(levels[code] for code in kept), OTHER_LEVEL)
        values[present] = positions[codes]
    seen = values[~np.isnan(values)]
    logarithmic = not levels and len(seen) > 0 and seen.min() > 0 and seen.max() > 20 * np.median(seen)
    return PairAxis(name=variable.name, levels=levels, is_date=variable.is_date, logarithmic=bool(logarithmic)), values


def _gaps(study: Study, missing: np.ndarray) -> tuple[Missingness, ...]:
    """Each incomplete column, the emptiest first."""
    sample, counts = study.sample, missing.sum(axis=0)
    incomplete = [
        j
        for j in np.argsort(-counts, kind="stable")
        if counts[j] and sample.variables[j].name == sample.variables[j].column
    ]
    y = study.observed if study.response.transform else sample.y
    return tuple(_gap(sample, j, missing[:, j], y, len(incomplete)) for j in incomplete)


def _gap(sample: Sample, j: int, missing: np.ndarray, y: np.ndarray, tests: int) -> Missingness:
    """The two means are compared by a t test at 1%, shared among the incomplete columns."""
    name, count, rows = sample.variables[j].name, int(missing.sum()), len(missing)
    gap = partial(Missingness, name=name, count=count, substantial=is_substantial(count, rows))
    has_mean = sample.kind.pick({"regression": True, "binary": True, "multiclass": False})
    if not has_mean or min(count, rows - count) < max(10, sample.min_count):
        return gap()
    without, present = sample.mean(y[missing], missing), sample.mean(y[~missing], ~missing)
    t = abs(without - present) / (y.std() * np.sqrt(1 / count + 1 / (rows - count)))
    informative = bool(2 * stdtr(rows - 2, -t) < 0.01 / tests)
    return gap(mean_missing=without, mean_present=present, informative=informative)
