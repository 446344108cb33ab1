"""What a change did: against the units that did not change, or else against the earlier trend."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.effects.interrupted import Interrupted
from reporter.analyses.effects.panel import Panel
from reporter.analyses.effects.switches import FEWEST_PANEL_BEFORE, Change
from reporter.results.associations import Form
from reporter.results.base import Interval
from reporter.results.course import Stretch
from reporter.results.effects import Effect, Intervention
from reporter.results.forecast import PeriodUnit
from reporter.stats.clustered import Estimate
from reporter.study.disclosure.headcount import find_headcount

_MOST_STRETCHES = 80
# Logarithms are taken if they raise the likelihood by this much: Box and Cox's test at about 1%.
_BETTER_IN_LOGS = 3
# The groups diverged before if a pretended change passes this one-sided level, and is this share of the real one.
_DIVERGED_LEVEL, _DIVERGED_SHARE = 0.0125, 0.1


def analyse_change(change: Change, observed: Observed) -> tuple[Intervention, Effect] | None:
    """None if the rows cannot say how sure the effect is."""
    grid = _Grid(change, observed)
    found = _controlled(grid) if change.units else _interrupted(grid)
    if found is None:
        return None
    estimate, fields = found
    level, limits = fields["observed"], np.array(list(estimate.interval().model_dump().values()), float)
    if fields["in_logs"]:
        expected = level / np.exp(estimate.value)
        relative = np.expm1(np.minimum(limits, 50))
        difference = expected * relative
    else:
        expected, difference = level - estimate.value, limits
        relative = limits / expected if expected > 0 and observed.has_true_zero else None
    against, own = change.levels or (None, None)
    effect = Effect(
        name=change.columns[0] if change.columns else change.time.name,
        level=own,
        against=against,
        design="controlled_change" if change.units else "interrupted_series",
        difference=_interval(difference),
        relative=None if relative is None else _interval(relative),
        clear=bool(limits[1] > 0 or limits[2] < 0),
    )
    record = Intervention(
        columns=change.columns,
        form=_form(change, observed),
        time=change.time.name,
        is_date=change.time.kind == "date",
        period=grid.period_unit,
        first=change.times[0],
        start=change.times[fields["before"]],
        last=change.times[-1],
        expected=expected,
        dated=change.dated,
        **fields,
    )
    return record, effect


@dataclass(frozen=True, eq=False)
class _Grid:
    """The response's figure in each unit and period."""

    change: Change
    observed: Observed

    def _sums(self, values: np.ndarray) -> np.ndarray:
        change, inside = self.change, self.change.period >= 0
        cells = change.period + (len(change.times) * change.units.labels if change.units else 0)
        sums = np.bincount(cells[inside], values[inside], len(change.starts) * len(change.times))
        return sums.reshape(len(change.starts), -1)

    @cached_property
    def rows(self) -> np.ndarray:
        return self._sums(np.ones(len(self.observed.sizes)))

    @cached_property
    def y(self) -> np.ndarray:
        sizes = self._sums(self.observed.sizes)
        return self._sums(self.observed.totals[:, 0]) / np.where(sizes > 0, sizes, np.nan)

    @property
    def may_take_logs(self) -> bool:
        amounts = self.observed.ratio_of != "odds" and not self.observed.is_share and self.observed.has_true_zero
        return bool(amounts and np.nanmin(self.y) > 0)

    @property
    def is_two_by_two(self) -> bool:
        return self.y.shape == (2, 2)

    def by_rows(self, value: float) -> Estimate | None:
        """With other rows in each of four cells, their means are independent: Welch and Satterthwaite's test."""
        change, observed = self.change, self.observed
        assert change.units
        if self.rows.min() < max(observed.study.sample.min_count, 2):
            return None
        gaps = observed.totals[:, 0] - self.y[change.units.labels, change.period] * observed.sizes
        variances = self._sums(gaps**2) / self._sums(observed.sizes) ** 2 * self.rows / (self.rows - 1)
        if not (total := variances.sum()) > 0:
            return None
        return Estimate(value, np.sqrt(total), round(total**2 / np.sum(variances**2 / (self.rows - 1))))

    @property
    def period_unit(self) -> PeriodUnit:
        change = self.change
        if calendar := change.calendar:
            return calendar.unit
        if change.time.kind != "date":
            return "year" if self.observed.study.roles.is_year(change.time.name) else "step"
        gap = np.diff(change.times).min()
        return "year" if gap >= 365 else "quarter" if gap >= 89 else "month" if gap >= 28 else "day"

    @cached_property
    def fewest_units(self) -> int:
        """Where the units are people, no figure may be that of one or two."""
        study = self.observed.study
        people = find_headcount(study.table, study.response.name, study.sample, study.roles)
        return study.sample.min_count if self.change.units and people and people.are_subjects else 1

    def stretches(self, y: np.ndarray, cells: np.ndarray, start: int) -> list[Stretch]:
        """The mean of these cells in runs of periods that hold enough rows. No run crosses the `start`."""
        rows, fewest, times = (self.rows * cells).sum(axis=0), self.observed.study.sample.min_count, self.change.times
        filled, found = np.flatnonzero(rows), []
        for side in (filled[filled < start], filled[filled >= start]):
            length = max(-(-len(times) // _MOST_STRETCHES), np.ceil(fewest / np.median(rows[filled])))
            for run in np.array_split(side, max(len(side) // int(length), 1)):
                own = cells[:, run]
                if rows[run].sum() >= fewest and own.any(axis=1).sum() >= self.fewest_units:
                    ends = {"start": times[run[0]], "end": times[run[-1]]}
                    found.append(Stretch(**ends, rows=round(rows[run].sum()), observed=y[:, run][own].mean()))
        return found


def _controlled(grid: _Grid) -> tuple[Estimate, dict[str, Any]] | None:
    units, panel = grid.change.units, Panel(grid.y, grid.change.starts)
    assert units
    logged = replace(panel, y=np.log(panel.y)) if grid.may_take_logs and not grid.is_two_by_two else None
    fitted = logged if logged and _fits_better(logged.residuals, panel.residuals, panel.y[panel.untreated]) else panel
    fewest = grid.observed.study.sample.min_count
    if panel.changed.sum() < grid.fewest_units or grid.rows[panel.treated].sum() < fewest:
        return None
    found: tuple[Estimate, str] | None = fitted.effect()
    if grid.is_two_by_two and (own := grid.by_rows((panel.y - panel.expected)[panel.treated].mean())):
        found = own, "rows"
    if found is None:
        return None
    (estimate, errors), starts = found, np.unique(panel.starts[panel.changed])
    start, seen = int(starts[0]), ~np.isnan(panel.y)
    pretended = fitted.pretended().effect() if starts[-1] >= FEWEST_PANEL_BEFORE - 1 else None
    parallel = "unchecked" if not pretended else "diverged" if diverged(pretended[0], estimate) else "held"
    course, comparison = (
        grid.stretches(panel.y, seen & group[:, None], start) for group in (panel.changed, panel.controls)
    )
    # An estimate over time allows for drift, so the line is drawn at the height that leaves that gap.
    path = fitted.expected + (fitted.y - fitted.expected)[panel.treated].mean() - estimate.value
    expected = np.where(panel.treated, np.exp(path) if fitted is logged else path, panel.y)
    compared = panel.changed[:, None] & (panel.treated | panel.untreated) & panel.treated.any(axis=0)
    earlier = [[own.observed for own in line if own.end < grid.change.times[start]] for line in (course, comparison)]
    return estimate, {
        "staggered": len(starts) > 1,
        "unit": units.columns[-1],
        "changed": int(panel.changed.sum()),
        "unchanged": int(panel.controls.sum()),
        "before": start,
        "after": int(panel.treated.any(axis=0).sum()),
        "observed": panel.y[panel.treated].mean(),
        "errors": errors,
        "in_logs": fitted is logged,
        "parallel": parallel,
        "drift": pretended and pretended[0].interval(),
        "gap_before": np.mean(earlier[0]) - np.mean(earlier[1]) if all(earlier) else None,
        "course": course,
        "comparison": comparison,
        "counterfactual": grid.stretches(expected, compared, start),
    }


def _interrupted(grid: _Grid) -> tuple[Estimate, dict[str, Any]] | None:
    change, calendar, start = grid.change, grid.change.calendar, int(grid.change.starts[0])
    seen = ~np.isnan(grid.y[0])
    steps = change.times / np.median(np.diff(change.times))
    periods, after = calendar.locate(change.times) if calendar else steps - steps[0], np.arange(len(seen)) >= start
    if grid.rows[0, after].sum() < grid.observed.study.sample.min_count:
        return None
    series = Interrupted(grid.y[0, seen], periods[seen], after[seen], calendar)
    logged = replace(series, y=np.log(series.y)) if grid.may_take_logs else None
    fitted = logged if logged and _fits_better(logged.residuals, series.residuals, series.y) else series
    if (estimate := fitted.effect()) is None:
        return None
    expected = grid.y.copy()
    expected[0, seen] = (np.exp if fitted is logged else np.asarray)(fitted.expected(estimate.value))
    return estimate, {
        "before": start,
        "after": int(series.after.sum()),
        "observed": series.y[series.after].mean(),
        "errors": "time",
        "in_logs": fitted is logged,
        "seasonal": bool(len(series.season)),
        "course": grid.stretches(grid.y, seen[None], start),
        "counterfactual": grid.stretches(expected, (seen & after)[None], start),
    }


def _form(change: Change, observed: Observed) -> Form | None:
    if not change.levels:
        return None
    name = change.columns[0]
    if observed.study.table.column(name).levels:
        return "levels" if change.grouped or observed.study.roles.is_flag(name) else None
    return "flag" if observed.study.roles.is_flag(name) else "bands"


def _fits_better(logged: np.ndarray, plain: np.ndarray, y: np.ndarray) -> bool:
    """By the normal likelihood of each fit's residuals, with the Jacobian of the logarithm."""
    gain = len(y) / 2 * np.log((plain @ plain + 1e-300) / (logged @ logged + 1e-300)) - np.log(y).sum()
    return bool(gain > _BETTER_IN_LOGS)


def diverged(drift: Estimate, effect: Estimate) -> bool:
    chance = min(drift.p_positive, 1 - drift.p_positive)
    return chance < _DIVERGED_LEVEL and abs(drift.value) >= _DIVERGED_SHARE * abs(effect.value)


def _interval(values: np.ndarray) -> Interval:
    return Interval(estimate=values[0], lower=values[1], upper=values[2])
