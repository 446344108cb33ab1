"""Each family tested and described, as an association."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reporter.analyses.associations.comparison import LEVEL, Comparison
from reporter.analyses.associations.design import Design
from reporter.analyses.associations.evidence import FAMILY_LEVEL, FINDINGS, Tests, allow_for_multiplicity, weigh
from reporter.analyses.associations.families import Families
from reporter.analyses.associations.months import with_whole_swing
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.patterns import Pattern, class_fields, find_pattern
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.regressions import Regressions
from reporter.analyses.associations.variance import Variance
from reporter.models.inference.contrasts import GroupContrasts
from reporter.models.inference.regression import Regression
from reporter.models.inference.terms import Key
from reporter.results.associations import Association, Holding

# A raw gap with this p-value, as if rows were independent, is one that any reader of the table would see.
_PLAIN_GAP = 0.001
_MASKED = 2
# A gap is not put down to other findings while this much of it is left beside them, however unsure that is.
_MOSTLY_KEPT = 0.65
# A smaller part of it is still its own at this level.
_OWN_LEVEL = 0.005
# One column absorbs another if it leaves it no more than this part of its share.
_ABSORBED = 0.2
# Where covariates were selected, so many of the other suggestive columns get a like-for-like fit of their own.
_MOST_REFITTED = 12


@dataclass(frozen=True, eq=False)
class Assessed:
    pattern: Pattern
    association: Association

    @property
    def predictor(self) -> Predictor:
        return self.pattern.predictor

    @property
    def is_finding(self) -> bool:
        return self.association.clear and self.association.holds in FINDINGS

    def updated(self, **fields: Any) -> "Assessed":
        fields |= {"clear": fields["evidence"] == "clear"} if "evidence" in fields else {}
        return replace(self, association=self.association.model_copy(update=fields))


@dataclass(frozen=True, eq=False)
class Assessor:
    """`principals` are tested, from the largest share, and allowed for the `covariates`. `focus` pays no penalty.

    `timed` holds the regressions for the trend and the season, which may be of the response's logarithm.
    `tested` holds those for the principals' tests, which may be of its ranks. Sizes come from `regressions`.
    """

    observed: Observed
    design: Design
    variance: Variance
    families: Families
    regressions: Regressions
    timed: Regressions
    tested: Regressions
    principals: list[Predictor]
    covariates: list[Predictor]
    focus: Predictor | None
    untested: int

    @cached_property
    def names(self) -> dict[Key, str]:
        """What each key of a regression is called."""
        named = {key: p.name for p in (*self.principals, *self.design.timed) for key in p.keys}
        return named | {units.key: units.columns[0] for units in self.design.units if units.columns}

    @cached_property
    def cointegrated(self) -> dict[Predictor, float]:
        """The numbers that a series follows in the long run, though not clearly step by step, with their p-values."""
        unsure = (p for p, p_value in self._p_alone.items() if not p_value < FAMILY_LEVEL)
        found = {p: self.design.cointegration(p, self.observed) for p in unsure}
        return {p: min(2 * p_value, 1) for p, p_value in found.items() if p_value < LEVEL}

    @cached_property
    def _p_alone(self) -> dict[Predictor, float]:
        return {p: self.p_value(p, []) for p in self.principals}

    def p_value(self, predictor: Predictor, others: list[Predictor] | None = None) -> float:
        tested = self._tested(predictor)
        return tested.p_value(self.fit(predictor, others, tested), predictor)

    def _tested(self, predictor: Predictor) -> Regressions:
        """A question that was set beforehand is about averages, and its verdict has to be that of its interval."""
        return self.regressions if predictor is self.focus or predictor in self.design.timed else self.tested

    @cached_property
    def tests(self) -> dict[Predictor, Tests]:
        alone = dict(self._p_alone)
        # Where units are too small for terms of their own, that they differ is shown by the analysis of variance.
        alone |= {p: self.variance.p_value(p) for p in alone if np.isnan(alone[p]) and self.design.names_units(p)}
        alone |= self.cointegrated
        outside = [p for p in self.principals if p not in self.covariates and (alone[p] < LEVEL or p is self.focus)]
        refitted = [*self.covariates, *outside[:_MOST_REFITTED]]
        adjusted = {p: self.p_value(p) if p in refitted else np.nan for p in self.principals}
        alone |= {p: self.timed.p_value(self.timed.on([]), p) for p in self.design.timed}
        # Selected covariates were chosen for their p-values, which then cannot show what a column alone does not.
        selected = any(p not in self.covariates and not self.families.stands_apart(p) for p in self.principals)
        adjusted = {
            p: np.nan if selected and not alone[p] < LEVEL and p is not self.focus else adjusted.get(p, np.nan)
            for p in alone
        }
        candidates = {p for p in self.principals if selected and not np.isnan(alone[p])}
        return allow_for_multiplicity(alone, adjusted, candidates, [self.focus] if self.focus else [], self.untested)

    def others(self, predictor: Predictor) -> list[Predictor]:
        """What it is allowed for. A long list of units is not compared like for like, nor is time."""
        if self.families.stands_apart(predictor) or predictor in self.design.timed:
            return []
        return [p for p in self.covariates if p not in (predictor, self.families.amounts.get(predictor))]

    def fit(
        self, predictor: Predictor, others: list[Predictor] | None = None, among: Regressions | None = None
    ) -> Regression | None:
        others = self.others(predictor) if others is None else others
        together = self.covariates if {predictor, *others} == set(self.covariates) else [predictor, *others]
        return (among or self.regressions).on(together)

    def _contrasts(self, predictor: Predictor, others: list[Predictor]) -> GroupContrasts | None:
        return self.regressions.contrasts(self.fit(predictor, others), predictor)

    def _alone(self, predictor: Predictor) -> GroupContrasts | None:
        """Only where the design or censoring sets it apart from the observed figures."""
        apart = self.design.trend or self.design.units or self.observed.study.sample.censored is not None
        return self._contrasts(predictor, []) if apart else None

    def _comparison(self, pattern: Pattern, others: list[Predictor]) -> Comparison | None:
        predictor, tested = pattern.predictor, self._tested(pattern.predictor)
        adjusted = self._contrasts(predictor, others)
        ranked = (
            None if tested is self.regressions else tested.contrasts(self.fit(predictor, others, tested), predictor)
        )
        alone = self._alone(predictor)
        return Comparison(pattern, self.observed, alone, adjusted, self.names, ranked) if adjusted else None

    def assess_all(self) -> list[Assessed]:
        """Each principal's association, and then those of the columns that they speak for."""
        found = {p: self.assess(p, self.tests[p]) for p in (*self.principals, *self.design.timed)}
        for predictor, own in found.items():
            if own.association.holds == "unsure":
                found[predictor] = self._settled(own, found)
        spoken_for = [(p, head) for p, head in self.families.principal.items() if head in found]
        spoken_for += [
            (p, self.design.trend)
            for p in self.design.clocks
            if self.design.trend and all(p.name != t.name for t in self.design.timed)
        ]
        rest = [
            self._aside(p, "companion", through=head.name, nested=p in self.families.nested)
            for p, head in spoken_for
            if len(p.partition) > 1
        ]
        rest += [
            self._aside(p, "derived", together=[q.name for q in parts]) for p, parts in self.families.derived.items()
        ]
        rest += [self._aside(p, "sister") for p in sorted(self.families.sisters, key=lambda p: p.positions)]
        return [*found.values(), *rest]

    def assess(self, predictor: Predictor, tests: Tests, others: list[Predictor] | None = None) -> Assessed:
        """`others` are the covariates, if not the usual ones."""
        allowed = self.others(predictor) if others is None else others
        in_logs = predictor is self.design.season and self.timed is not self.regressions
        shown = self.timed.contrasts(self.timed.on([]), predictor) if in_logs else self._alone(predictor)
        # Series that are tied in the long run are compared as they are.
        shown = None if predictor in self.cointegrated else shown
        shown = shown and with_whole_swing(shown, predictor, self.observed, self.design, in_logs)
        fitted = not np.isnan(tests.adjusted) or predictor in self.covariates or not allowed
        adjusted = self._contrasts(predictor, allowed) if fitted else None
        hidden = adjusted if tests.clear_adjusted and not tests.alone < LEVEL and allowed else None
        tested = tests.is_suggestive or predictor is self.focus
        ranked = predictor is not self.focus and predictor.name not in self.design.study.roles.having("time")
        pattern = find_pattern(predictor, self.observed, self.design, shown, hidden, tested, in_logs, ranked)
        comparison = self._comparison(pattern, allowed) if adjusted else None
        fields = comparison.fields(predictor is self.focus) if comparison else {}
        evidence, holds = weigh(tests, comparison if allowed and fields else None)
        chosen_as_observed = tests.clear_adjusted and not hidden and allowed
        if comparison and chosen_as_observed and (holds == "hidden" or _is_masked(comparison)):
            return self.assess(predictor, replace(tests, alone=1, clear_alone=False), others).updated(
                p_alone=tests.alone
            )
        if evidence == "none" and comparison and comparison.is_sure:
            evidence = "possible"
        if holds == "unclear":
            holds = self._without_finding(pattern, fields)
            if holds == "between_units" and (unit := self.design.unit_of(predictor)):
                fields["explained_by"] = unit.columns[0]
        elif predictor is self.focus and holds == "unsure":
            evidence = "possible"
        groups = list(pattern.groups)
        for at, level in zip(
            pattern.shown, adjusted.levels(pattern.shown, pattern.output) if adjusted else (), strict=False
        ):
            groups[at] = groups[at].model_copy(update={"adjusted": level})
        seen = pattern.gap.value
        gap = (
            comparison.estimate
            if comparison and fields and (holds in ("reversed", "hidden") or pattern.within)
            else seen
        )
        companions = [p.name for p in self.families.companions(predictor)]
        association = _association(
            replace(pattern, groups=groups),
            self.observed,
            gap,
            **fields,
            evidence=evidence,
            holds=holds,
            p_alone=tests.alone,
            p_value=tests.alone if not allowed else tests.adjusted,
            share=self.variance.share(predictor),
            companions=companions,
            together=companions,
            nested=bool(companions) and self.families.nested.issuperset(self.families.companions(predictor)),
        )
        return Assessed(pattern, association)

    def _without_finding(self, pattern: Pattern, fields: dict[str, Any]) -> Holding:
        """A plain raw gap may be only the trend's or the units'. One is negligible if both intervals show it."""
        predictor, gap = pattern.predictor, pattern.gap
        if (
            self.variance.p_value(predictor) < _PLAIN_GAP
            and predictor.form != "months"
            and predictor not in self.design.timed
            and not fields.get("units")
        ):
            unit = self.design.unit_of(predictor)
            if unit or self.design.trend:
                return "between_units" if unit else "trending"
        margin = self.observed.margin(pattern.output)
        ends = [
            end
            for found in (gap.interval(), fields.get("difference"))
            for end in (dict(found).values() if found else [None])
        ]
        figures = [group.observed or 0 for group in pattern.groups]
        small = all(end is not None and abs(end) < margin for end in ends) and np.ptp(figures) < margin
        return "negligible" if small else "unclear"

    def _settled(self, own: Assessed, found: dict[Predictor, Assessed]) -> Assessed:
        """A clear gap whose like-for-like interval holds both nothing and much: is it there beside the findings so far?

        If not, it only shadows one of them. If so it is a finding, perhaps shared with the one column that blurs it.
        """
        predictor = own.predictor
        if predictor is self.focus:
            return own
        earlier = self.principals[: self.principals.index(predictor)]
        settled = [
            p
            for p in self.principals
            if found[p].is_finding and (found[p].association.holds != "unsure" or p in earlier)
        ]
        # What was set by design is no reflection of what was measured afterwards.
        is_planned = self.design.study.roles.is_planned
        settled = [
            p for p in settled if not self.families.stands_apart(p) and is_planned(p.name) >= is_planned(predictor.name)
        ]
        # The largest gap is not put down to lesser ones because together they could stand in for it.
        share = self.variance.gain(predictor)
        stands = not earlier and all(self.variance.gain(predictor, [p]) > _ABSORBED * share for p in settled)
        if settled and not stands and (comparison := self._comparison(own.pattern, settled)):
            p_value, kept = self.p_value(predictor, settled), comparison.kept[0] if comparison.kept else 0
            if kept < _MOSTLY_KEPT and not (p_value < (LEVEL if kept >= 0.5 else _OWN_LEVEL) and kept > 0):
                named = (name for name in comparison.confounders if any(p.name == name for p in settled))
                by = None if p_value < LEVEL and kept > 0 else next(named, None)
                return own.updated(evidence="possible", holds="shadowed" if by else "unclear", explained_by=by)
        others = self.others(predictor)
        rival = next((p for p in others if p.name == own.association.explained_by), None)
        if rival and self.p_value(predictor, [p for p in others if p is not rival]) < LEVEL:
            return own.updated(holds="entangled", shared=True, together=(rival.name, *own.association.together))
        return own

    def _aside(self, predictor: Predictor, holds: Holding, **fields: Any) -> Assessed:
        """A column that another speaks for is described, and not tested."""
        pattern = find_pattern(predictor, self.observed, self.design, tested=self.variance.p_value(predictor) < LEVEL)
        fields |= {"evidence": "none", "holds": holds, "share": self.variance.gain(predictor)}
        return Assessed(pattern, _association(pattern, self.observed, pattern.gap.value, **fields))


def _is_masked(comparison: Comparison) -> bool:
    """Whether a bend in the observed figures is slight beside the like-for-like pattern, and so mostly confounding."""
    bent = comparison.pattern.shape in ("hump", "dip", "uneven")
    return bent and bool(comparison.kept and abs(comparison.kept[0]) > _MASKED)


def _association(pattern: Pattern, observed: Observed, gap: float, /, **fields: Any) -> Association:
    """`gap` gives the direction. A higher hazard is a shorter time."""
    predictor = pattern.predictor
    direction = pattern.direction(-gap if observed.measure == "event_rate" else gap)
    return Association(
        name=predictor.name,
        column=predictor.column,
        form=predictor.form,
        is_flag=observed.study.roles.is_flag(predictor.name),
        clear=fields["evidence"] == "clear",
        groups=[pattern.groups[at] for at in pattern.pair],
        unadjusted=pattern.gap.interval(),
        direction=direction if observed.totals.shape[1] == 1 else "mixed",
        shape=pattern.shape,
        profile=[pattern.groups[at] for at in pattern.shown],
        levels=len(pattern.groups),
        within=pattern.within,
        **class_fields(pattern, observed),
        **fields,
    )
