"""What there is to compare: each predictor, coordinates as one, and the trend and season of a series."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.models.inference.terms import Key
from reporter.results.associations import Form
from reporter.stats.bands import Partition, by_area, by_band, by_level
from reporter.study.encodings.features import build_features
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.roles import is_private
from reporter.study.sample import Variable
from reporter.study.study import Study

LOCATION = "location"
# A category with so many levels, and so few rows in each, tells rows apart and does not group them.
_THIN_LEVELS = 30
_ROWS_PER_LEVEL = 8
# With more levels than a chart holds, a category is a list of places or products and not a handful of kinds.
MANY_LEVELS = 12
_MOST_VALUES, _ROWS_PER_VALUE = 8, 4
# Bands of whole numbers up to this size end in their last value: 5 to 9, and not 5 to 10.
_COUNTED = 100


@dataclass(frozen=True, eq=False)
class Predictor:
    """`values` divide the rows into groups, and the regression's terms under `keys` carry their difference.

    `borrowed` levels are another column's under a second name, as "no internet" is. `parts` limits a number's bands.
    """

    name: str
    column: str
    form: Form
    keys: tuple[Key, ...]
    values: np.ndarray
    fewest: int
    levels: tuple[str, ...] = ()
    borrowed: tuple[str, ...] = ()
    parts: int | None = None

    @property
    def is_ordered(self) -> bool:
        return self.form in ("ordered", "bands", "flag", "dates")

    @property
    def is_number(self) -> bool:
        return self.form in ("bands", "dates")

    @property
    def is_listing(self) -> bool:
        return self.form == "levels" and len(self.partition) > MANY_LEVELS

    @property
    def positions(self) -> tuple[int, ...]:
        """Its variables in the sample. The regression adds the trend and the season itself."""
        return tuple(key for key in self.keys if isinstance(key, int))

    @cached_property
    def partition(self) -> Partition:
        return self.divided(self.parts)

    def divided(self, parts: int | None = None) -> Partition:
        """`parts` asks for fewer bands than usual."""
        if self.form == "location":
            return by_area(self.values[:, 0], self.values[:, 1], self.fewest)
        if not self.levels:
            # Rare values join their neighbours, so a count with a thin tail may still get a band for each value.
            affordable = len(self.values) // _ROWS_PER_VALUE
            for most in (parts,) if parts else (min(2 * _MOST_VALUES, affordable // 4), min(_MOST_VALUES, affordable)):
                found = by_band(self.values, self.fewest, self.form == "dates", parts, most)
                if len(found) <= _MOST_VALUES and most > _MOST_VALUES:
                    break
            if self.form == "dates" or (self.values % 1 > 0).any():
                return found
            ends = ({"last": b["stop"] - 1} if b["stop"] in range(-_COUNTED, _COUNTED) else {} for b in found.bounds)
            return replace(found, bounds=tuple(bounds | end for bounds, end in zip(found.bounds, ends, strict=True)))
        found = by_level(self.values, self.levels, self.fewest)
        apart = (OTHER_LEVEL, *self.borrowed)
        return found.keeping([k for k, bounds in enumerate(found.bounds) if bounds["level"] not in apart])


def unit_labels(study: Study) -> frozenset[str]:
    """Columns that only name units or blocks. A panel's series are worth comparing, unless they are people."""
    keys = set(study.series.keys if study.series else ())
    private = {name for name in keys | study.design.labels if is_private(study.table.column(name))}
    sample = study.sample
    thin = {
        variable.column
        for variable in sample.variables
        if variable.kind == "categorical" and len(variable.levels) > max(_THIN_LEVELS, len(sample) / _ROWS_PER_LEVEL)
    }
    # Varieties that each come once in every block are what a trial compares, however many they are.
    blocks = {len(np.unique(study.table.column(name).values)) for name in study.design.labels}
    thin -= {name for name in thin if len(sizes := set(study.table.column(name).counts())) == 1 and sizes & blocks}
    return frozenset((study.design.labels - keys) | private | (thin - keys))


def with_named_groups(study: Study) -> Study:
    """With the few named sites or firms that validation holds out, which no model may use but a reader would compare.

    Where a treatment was given to whole groups, they are only its replicates.
    """
    sample, record, roles = study.sample, study.plan.record, study.roles
    (name, *_) = record.columns or ("",)
    if not any(c.name == name and c.reason == "group" for c in study.data.columns) or roles.anonymous.get(name, True):
        return study
    column = study.table.column(name)
    if not 1 < len(column.levels) <= MANY_LEVELS or any(map(study.design.level, roles.having("treatment"))):
        return study
    x, variables = build_features(study.table, [name])
    return replace(study, sample=replace(sample, x=np.hstack([sample.x, x]), variables=sample.variables + variables))


def find_predictors(study: Study) -> list[Predictor]:
    """In the table's order."""
    sample, record, hidden = study.sample, study.plan.record, unit_labels(study)
    found = [
        Predictor(v.name, v.column, _form(study, v), (j,), sample.x[:, j], sample.min_count, v.levels)
        for j, v in enumerate(sample.variables)
        if v.column not in hidden
    ]
    place = [p for name in record.columns for p in found if p.name == name and record.related_by == "spatial"]
    if len(place) == 2:
        name = LOCATION if all(c.name != LOCATION for c in study.table.columns) else " and ".join(record.columns)
        values, keys = np.column_stack([p.values for p in place]), place[0].keys + place[1].keys
        found = [p for p in found if p not in place]
        found.append(Predictor(name, name, "location", keys, values, sample.min_count))
    return _with_borrowed_levels(found, {name for stratum in study.design.strata for name in stratum.columns})


def _form(study: Study, variable: Variable) -> Form:
    if variable.kind == "numeric":
        return "dates" if variable.is_date else "flag" if study.roles.is_flag(variable.name) else "bands"
    return "months" if study.roles.is_cyclic(variable.name) else "ordered" if variable.kind == "ordered" else "levels"


def _with_borrowed_levels(predictors: list[Predictor], units: set[str]) -> list[Predictor]:
    """A level can recur in several columns, with the same rows. Only the first compares it, but `units` keep theirs."""
    marks = np.random.default_rng(0).random(len(predictors[0].values)) if predictors else np.empty(0)
    seen: set[float] = set()
    found = []
    for predictor in predictors:
        if 2 < len(predictor.levels) <= MANY_LEVELS and predictor.column not in units:
            levels = dict(zip(predictor.partition.sums(marks).tolist(), predictor.partition.bounds, strict=True))
            borrowed = [bounds["level"] for total, bounds in levels.items() if total in seen]
            seen.update(levels)
            predictor = replace(predictor, borrowed=tuple(borrowed)) if len(borrowed) == 1 else predictor
        found.append(predictor)
    return found
