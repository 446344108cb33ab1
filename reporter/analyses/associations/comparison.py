"""The like-for-like gap between a pattern's two groups, and which covariates set it apart from the observed one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern
from reporter.models.inference.contrasts import GroupContrasts, interval, limits, ratio
from reporter.models.inference.terms import Key
from reporter.results.associations import Gap
from reporter.results.base import Interval

LEVEL = 0.05
# Two gaps are the same within this share of the larger.
_MATERIAL = 0.25
# A confounder is worth naming as a possible mediator if it moves the gap by this share.
_MEDIATOR_SHARE = 0.2
_MOST_MEDIATORS = 2
# Ratios in this range read better as percentages.
_AS_PERCENT = (0, 2)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`adjusted` allows for the covariates, and `alone` only for the design. `names` says what each key is called.

    `ranked` is `adjusted` on normal scores, if the column was tested on those.
    """

    pattern: Pattern
    observed: Observed
    alone: GroupContrasts | None
    adjusted: GroupContrasts
    names: dict[Key, str]
    ranked: GroupContrasts | None = None

    @cached_property
    def is_sure(self) -> bool:
        """Whether the like-for-like interval leaves out zero, or that of the ranks does so on the same side."""
        found = self._gap(self.adjusted)
        return bool(found and (found.lower or 0) * (found.upper or 0) > 0) or self._ranks_agree > 0

    @property
    def is_whole(self) -> bool:
        """Whether the column has one coefficient, so that its test and this gap's interval ask the same question."""
        return sum(self.adjusted.fit.coefficients(key).size for key in self.adjusted.keys) == 1

    @property
    def is_contradicted(self) -> bool:
        """Whether the ranks clearly go one way, and the averages that would be quoted lean the other."""
        return self._ranks_agree < 0 and not self.is_sure

    @cached_property
    def _ranks_agree(self) -> float:
        found = self.ranked and self.ranked.contrast(*self.pattern.pair, 0)
        return float(found.estimate[0] * self.estimate) if found and found.p_value[0] < LEVEL else 0

    @cached_property
    def kept(self) -> tuple[float, float, float] | None:
        """The like-for-like gap and its limits, as shares of the gap that is quoted."""
        found, quoted = self._gap(self.adjusted), self._quoted
        if found is None or not quoted:
            return None
        estimate, *ends = ((value or 0) / quoted for value in (found.estimate, found.lower, found.upper))
        return estimate, min(ends), max(ends)

    @property
    def estimate(self) -> float:
        return float(self.adjusted.contrast(*self.pattern.pair, self.pattern.output).estimate[0])

    @cached_property
    def confounders(self) -> list[str]:
        """Covariates with a notable part in the distance from the observed gap, by Gelbach's decomposition."""
        pattern, fit, kept = self.pattern, self.adjusted.fit, self.kept
        mix, key = self.adjusted.outputs(pattern.output), pattern.predictor.keys[0]
        parts: dict[str, float] = {}
        for other, part in fit.shares(key, pattern.rows(0), pattern.rows(1), mix).items():
            by_design = pattern.within and not isinstance(other, int)
            if other not in pattern.predictor.keys and other in self.names and not by_design:
                parts[self.names[other]] = parts.get(self.names[other], 0) + float(part)
        way = np.sign(self._quoted) * (np.sign(1 - kept[0]) if kept else 1)
        order = sorted((name for name in parts if way * parts[name] > 0), key=lambda name: -way * parts[name])
        least = _MEDIATOR_SHARE * max(abs(self.estimate), abs(self.estimate + sum(parts.values())))
        return [name for at, name in enumerate(order) if way * parts[name] > (least if at else least / 2)]

    def fields(self, is_exposure: bool) -> dict[str, Any]:
        """Those of the association."""
        pattern, (a, b) = self.pattern, self.pattern.pair
        if not np.isfinite(self.estimate):
            return {}
        difference = self.adjusted.difference(a, b, pattern.output)
        times = ratio(self.adjusted.contrast(a, b, pattern.output)) if self.observed.ratio_of else None
        relative = self._relative(times, difference)
        gap = self._verdict()
        by = self.confounders[0] if gap != "same" else None
        count, columns = self.adjusted.fit.units(pattern.predictor.keys[0])
        results = [name for name in self.confounders if by and self._may_follow(name, is_exposure)]
        return {
            "difference": difference,
            "ratio": times,
            "relative": relative,
            "told": self._best_scale(times, difference, relative),
            "gap": gap,
            "explained_by": by,
            "reversed_by": by if gap == "reversed" else None,
            "mediators": tuple(results[:_MOST_MEDIATORS]),
            "units": count if columns else None,
            "unit_columns": columns,
        }

    def _gap(self, contrasts: GroupContrasts) -> Interval | None:
        """On the scale of the observed figures or, for censored values, of the link."""
        a, b = self.pattern.pair
        if self.observed.study.sample.censored is None:
            return contrasts.difference(a, b, self.pattern.output)
        return interval(limits(contrasts.contrast(a, b, self.pattern.output)))

    @cached_property
    def _quoted(self) -> float:
        if self.alone and (self.pattern.within or self.observed.study.sample.censored is not None):
            found = self._gap(self.alone)
            return (found and found.estimate) or 0
        return self.pattern.gap.value

    def _verdict(self) -> Gap:
        if self.kept is None or not self.confounders:
            return "same"
        kept, seen = self.kept[0], abs(self.pattern.gap.value) > 2 * self.pattern.gap.error or self.pattern.within
        if abs(1 - kept) <= _MATERIAL * max(1, abs(kept)):
            return "same"
        if not self.is_sure:
            return "same" if not seen or abs(kept) > 1 else "gone" if kept < 0.5 else "smaller"
        return "reversed" if kept < 0 else "smaller" if kept < 1 else "larger"

    def _may_follow(self, name: str, is_exposure: bool) -> bool:
        """Whether the covariate `name` could be a mediator. Design, time, place and baselines are not."""
        study, predictor = self.observed.study, self.pattern.predictor
        roles, units = study.roles, (column for stratum in study.design.strata for column in stratum.columns)
        given = {
            *units,
            *study.plan.record.columns,
            *roles.having("time"),
            *filter(roles.is_earlier, [name]),
            *(study.series.keys if study.series else ()),
        }
        if (
            roles.is_fixed(name)
            or (roles.is_planned(name) and not roles.is_later(name))
            or name in given
            or all(c.name != name for c in study.table.columns)
        ):
            return False
        if is_exposure or (roles.is_fixed(predictor.name) and not predictor.is_number):
            return True
        return roles.is_later(name) and not roles.is_later(predictor.name) and not predictor.is_ordered

    def _relative(self, times: Interval | None, difference: Interval | None) -> Interval | None:
        if times and self.observed.ratio_of in ("means", "rates"):
            return scaled(times, 1, -1)
        positive = self.observed.measure == "mean" and (self.observed.study.response.minimum or 0) > 0
        if not (positive and self.observed.has_true_zero) or times or not difference:
            return None
        (base,) = self.adjusted.levels([self.pattern.pair[0]], self.pattern.output)
        return scaled(difference, 1 / (base.estimate or 1)) if base and (base.lower or 0) > 0 else None

    def _best_scale(self, times: Interval | None, gap: Interval | None, relative: Interval | None) -> str:
        observed = self.observed
        if times and gap is None:
            return "ratio"
        if times and observed.ratio_of in ("means", "rates"):
            return "percent" if _AS_PERCENT[0] < (times.estimate or 0) < _AS_PERCENT[1] else "ratio"
        logged = observed.study.response.transform in ("log", "log10")
        return "percent" if relative and (observed.skewed or logged) else "difference"


def scaled(found: Interval, factor: float, shift: float = 0) -> Interval:
    """For a positive factor."""
    return Interval(**{end: None if value is None else (value + shift) * factor for end, value in found})
