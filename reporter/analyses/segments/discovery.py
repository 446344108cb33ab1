"""Subgroup discovery by beam search on half of the units, with each find tested on the other half.

Segments are made only of the predictors that the summary names, so they cannot name what the findings do not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.parallel import tasks
from reporter.results.drivers import Driver
from reporter.results.segments import Segment, Segments
from reporter.results.trees import Condition
from reporter.stats.bands import by_band, by_level
from reporter.stats.clustered import Estimate
from reporter.study.identity import mix
from reporter.study.sample import Variable
from reporter.study.study import Study

FEWEST_ROWS = 100
FEWEST_UNITS = 20
# The least size of a segment: a share and a number of the rows that choose it, and a number of those that confirm it.
SMALLEST_SHARE = 0.04
SMALLEST = 15
SMALLEST_CONFIRMING = 10
MOST_PER_SIDE = 3
MOST_CONDITIONS = 3
MOST_VARIABLES = 8
MOST_LEVELS = 25
MOST_CHOOSING = 10_000
BEAM = 6
# Standard errors: taken off a segment's mean to rank it, and by which a further condition must move it.
CAUTION = 2
WORTH_A_CONDITION = 2.5
# A condition must also add this share to the segment's distance from the overall mean.
SMALLEST_GAIN = 0.15
# One-sided, for all segments together by Bonferroni's correction.
LEVEL = 0.025

_Rule = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class _Selector:
    """A condition on the variable at `position`."""

    position: int
    condition: Condition
    codes: tuple[int, ...] = ()

    def meets(self, x: np.ndarray) -> np.ndarray:
        values, condition = x[:, self.position], self.condition
        if self.codes:
            return np.isin(values, self.codes)
        return values < condition.upper if condition.lower is None else values >= condition.lower


def find_segments(study: Study, drivers: Sequence[Driver], seed: int) -> Segments | None:
    """None for classes in no order, for a small table, and where the drivers are too few to combine."""
    sample, observed = study.sample, Observed.of(study)
    positions, units = _variables(study, drivers)
    if observed.totals.shape[1] > 1 or len(sample) < FEWEST_ROWS or len(np.unique(units)) < FEWEST_UNITS:
        return None
    selectors = [s for j in positions for s in _selectors(j, sample.variables[j], sample.x[:, j], sample.min_count)]
    if len({selector.position for selector in selectors}) < 2:
        return None
    order = np.argsort(np.argsort(mix(np.arange(units.max() + 1), tasks.seed_for(seed, "segments"))))
    held = order[units] % 2 == 1
    choosing = np.flatnonzero(~held)[:: np.count_nonzero(~held) // MOST_CHOOSING + 1]
    x, totals, sizes = sample.x[choosing], observed.totals[:, 0], observed.sizes
    meets = np.array([selector.meets(x) for selector in selectors])
    search = _Search(meets, np.array([s.position for s in selectors]), sizes[choosing], sample.min_count)
    rules = [(sign, rule) for sign in (1, -1) for rule in search.covering(sign * totals[choosing])]

    found, overall = [], observed.overall[0]
    for sign, rule in rules:
        inside = np.logical_and.reduce([selectors[k].meets(sample.x) for k in rule])
        confirming = inside & held
        if min(confirming.sum(), (held & ~inside).sum()) < max(SMALLEST_CONFIRMING, sample.min_count):
            continue
        figure, confirmed = (totals[rows].sum() / sizes[rows].sum() for rows in (inside, confirming))
        if sign * (figure - overall) > 0 and _p_beyond(observed, sign, inside, held, units) < LEVEL / len(rules):
            segment = Segment(
                side="highest" if sign > 0 else "lowest",
                conditions=[selectors[k].condition for k in rule],
                rows=inside.sum(),
                observed=figure,
                confirming_rows=confirming.sum(),
                confirmed=confirmed,
            )
            found.append(segment)
    if not any(len(segment.conditions) > 1 for segment in found):
        return None
    return Segments(overall=overall, segments=sorted(found, key=lambda segment: -segment.observed))


def _variables(study: Study, drivers: Sequence[Driver]) -> tuple[list[int], np.ndarray]:
    """The drivers' variables, and the units at which the coarsest of them varies.

    Time, place and whatever varies only between a few units cannot be confirmed on other rows, and are left out.
    """
    record, design = study.plan.record, study.design
    barred = design.labels | set(record.columns if record.related_by in ("time", "spatial") else ())
    levels = {driver.name: design.level(driver.name) for driver in drivers}
    names = [name for name, level in levels.items() if not level or level.count >= FEWEST_UNITS][:MOST_VARIABLES]
    positions = [
        j
        for name in names
        for j, variable in enumerate(study.sample.variables)
        if variable.column == name and variable.name not in barred and not variable.is_date
    ]
    strata = [level.labels for name in names if (level := levels[name])]
    return positions, min([study.sample.units, *strata], key=lambda labels: len(np.unique(labels)))


def _selectors(position: int, variable: Variable, values: np.ndarray, fewest: int) -> Iterator[_Selector]:
    name, levels = variable.name, variable.levels
    if variable.kind == "numeric":
        for band in by_band(values, fewest).bounds[1:]:
            yield _Selector(position, Condition(variable=name, lower=band["start"]))
            yield _Selector(position, Condition(variable=name, upper=band["start"]))
        return
    counts = by_level(values, levels, 0).counts
    common = np.flatnonzero(counts >= fewest).tolist()
    ordered = variable.kind == "ordered"
    sets = [[k] for k in sorted(common, key=lambda k: -counts[k])[:MOST_LEVELS]]
    if ordered:
        sets = [part for at in range(1, len(common)) for part in (common[:at], common[at:])]
    for codes in sets:
        condition = Condition(variable=name, levels=[levels[k] for k in codes], ordered=ordered)
        yield _Selector(position, condition, tuple(codes))


@dataclass(frozen=True, eq=False)
class _Search:
    """`meets` has a row for each selector, whose variable is in `positions`. A figure is a total over its `weights`."""

    meets: np.ndarray
    positions: np.ndarray
    weights: np.ndarray
    min_count: int

    def covering(self, totals: np.ndarray) -> Iterator[_Rule]:
        """The best rules for a high figure, each mostly of rows that no earlier one holds, and half as extreme."""
        y = totals - self.weights * totals.sum() / self.weights.sum()
        taken, first = np.zeros(len(y), bool), 0.0
        for _ in range(MOST_PER_SIDE):
            quality, rule = self._best(y, taken)
            if quality <= first / 2:
                return
            first = first or quality
            taken |= self.meets[list(rule)].all(axis=0)
            yield rule

    def _best(self, y: np.ndarray, taken: np.ndarray) -> tuple[float, _Rule]:
        smallest, sd = max(SMALLEST, self.min_count, SMALLEST_SHARE * len(y)), y.std() / self.weights.mean()
        columns = np.column_stack([np.ones(len(y)), self.weights, y, taken])
        best: tuple[float, _Rule] = (0, ())
        beam: list[_Rule] = [()]
        for _ in range(MOST_CONDITIONS):
            scored: dict[frozenset[int], tuple[float, _Rule]] = {}
            for rule in beam:
                parent = self.meets[list(rule)].all(axis=0)
                rows, weight, total, shared = (self.meets[:, parent] @ columns[parent]).T
                mean, before = (
                    total / np.where(weight > 0, weight, np.inf),
                    y[parent].sum() / self.weights[parent].sum(),
                )
                error = sd * np.sqrt(np.maximum(1 / np.maximum(rows, 1) - 1 / parent.sum(), 0))
                worthwhile = mean - before > np.maximum(WORTH_A_CONDITION * error, SMALLEST_GAIN * before)
                for k in np.flatnonzero(
                    worthwhile & (rows >= smallest) & ~np.isin(self.positions, self.positions[list(rule)])
                ):
                    quality = float(mean[k] - CAUTION * sd / np.sqrt(rows[k]))
                    longer, fresh = (*rule, int(k)), shared[k] <= rows[k] / 4
                    scored[frozenset(longer)] = quality * (1 - shared[k] / rows[k]), longer
                    best = max(best, (quality, longer)) if fresh else best
            beam = [rule for _, rule in sorted(scored.values(), reverse=True)[:BEAM]]
        return best


def _p_beyond(observed: Observed, sign: int, inside: np.ndarray, held: np.ndarray, units: np.ndarray) -> float:
    """The one-sided p-value, on the `held` rows, for the figure inside lying on that side of the other rows'."""
    gap = observed.gap(held & ~inside, held & inside, 0, units)
    # A segment with no events shows no spread of its own, so the error under no difference is the least allowed.
    deviations = observed.totals[:, 0] - observed.overall[0] * observed.sizes
    parts = [
        deviations.var() * part.sum() / observed.sizes[part].sum() ** 2 for part in (held & inside, held & ~inside)
    ]
    error = max(gap.error, float(np.sqrt(sum(parts))) * (not np.ptp(observed.totals[held & inside, 0])))
    return Estimate(sign * gap.value, error, max(1, len(np.unique(units[held & inside])) - 1)).p_positive
