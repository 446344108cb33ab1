"""Each arm against its control, by least squares on the arms, the blocks and the columns fixed beforehand."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np
from scipy.special import fdtrc, stdtrit

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import Predictor, find_predictors
from reporter.analyses.associations.regressions import with_tails_logged
from reporter.analyses.associations.variance import Variance
from reporter.analyses.effects.allocation import Allocation, Covariate, check_allocation
from reporter.analyses.effects.baseline import after_baseline, find_baseline
from reporter.models.inference.contrasts import interval
from reporter.models.inference.estimates import Wald
from reporter.models.inference.fitting import fit_regression
from reporter.models.inference.layout import Units, find_layout
from reporter.models.inference.regression import Regression, Scenario
from reporter.results.associations import Balance
from reporter.results.base import Interval
from reporter.results.effects import Effect, Experiment, Heterogeneity, SegmentEffect, Shortfall
from reporter.stats.bands import Partition
from reporter.stats.multiplicity import dunnett_level
from reporter.study.control import arms
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.kinds import Quantity
from reporter.study.roles.traits import yes_and_no
from reporter.study.study import Study

_MOST_SEGMENTS, _MOST_TESTED, _SEGMENT_LEVEL = 6, 6, 0.05
# Dunnett's limits have spent the usual 5%, so gaps between other arms get little. This adds about half a point.
_BETWEEN_ARMS = 0.01
# Each covariate's terms need so many assigned units, or allowing for it costs more than it gains.
_UNITS_PER_TERM = 8
# Allowing for the covariates hardly moved an effect if it moved by under this share of its margin.
_HARDLY = 0.15
_MOST_LOG, _HEAD = 50, 10_000
# Robust errors from fewer rows of an arm in a segment are too unsteady to compare.
_FEWEST_IN_SEGMENT = 8


@dataclass(frozen=True, eq=False)
class Trial:
    """`groups` are the arms, from the control on. `units` were assigned to them whole, if rows were not.

    `study` lacks the rows that the column `baseline` marks as before the treatment. `start` is its covariate for them.
    """

    study: Study
    treatment: Predictor
    groups: Partition
    units: Units | None
    others: list[Predictor]
    declared: bool
    baseline: str | None = None
    start: str | None = None

    @classmethod
    def of(cls, study: Study, name: str, declared: bool) -> "Trial | None":
        """None without a control. Of two arms either will do, but doses are a curve unless a control is declared."""
        baseline, given, start = find_baseline(study), study.table.column(name).values, None
        if baseline and np.array_equal(np.unique(given[baseline.rows]), np.unique(given[~baseline.rows])):
            study, start = after_baseline(study, baseline.rows, name)
        else:
            baseline = None
        predictors, roles = find_predictors(study), study.roles
        treatment, named = next((p for p in predictors if p.name == name), None), arms(study.table.column(name))
        if treatment is None or not named or (roles.is_diagnosis(name) and not declared):
            return None
        codes = np.searchsorted(list(named.values()), np.nan_to_num(treatment.values, nan=np.inf))
        bounds = tuple({"level": level} if treatment.levels else {"value": value} for level, value in named.items())
        whole = Partition(np.where(codes < len(named), codes, -1).astype(np.int32), bounds)
        level = roles.control(name) or (yes_and_no(treatment.levels) or (None, None))[1]
        control = list(named).index(level) if level in named else None
        if control is None and len(named) > 2:
            return None
        usable = (whole.counts >= treatment.fewest) & [level != OTHER_LEVEL for level in named]
        order = sorted(np.flatnonzero(usable).tolist(), key=lambda k: k != (control or 0))
        if len(order) < 2 or order[0] != (control or 0):
            return None
        stratum = study.design.level(name)
        units = Units(stratum.columns, stratum.labels) if stratum else None
        others = [p for p in predictors if p is not treatment and p.form != "location" and not roles.is_later(p.column)]
        marker = baseline.columns[0] if baseline else None
        trial = cls(study, treatment, whole.keeping(order), units, others, declared, marker, start)
        return replace(trial, others=[p for p in others if not trial._restates(p)])

    def _restates(self, other: Predictor) -> bool:
        """Whether a column is the arms or a part of their definition, or names the units that were assigned."""
        inside = self.groups.codes >= 0
        values = np.nan_to_num(other.values[inside], nan=np.inf)
        if all(
            len(np.unique(values[self.groups.codes[inside] == arm][:_HEAD])) == 1 for arm in range(len(self.groups))
        ):
            return True
        return bool(self.units and other.levels and self.units.is_named_by(other.values))

    def by_unit(self, values: np.ndarray) -> np.ndarray:
        """One value for each assigned unit: that of its first row."""
        rows = np.flatnonzero(self.groups.codes >= 0)
        return values[rows[np.unique(self.units.labels[rows], return_index=True)[1]] if self.units else rows]

    def allocation(self) -> Allocation:
        """A gap at the baseline is allowed for, and so is no reason to pool it with the rest."""
        others = (p for p in self.others if p.name != self.start)
        covariates = {p.name: Covariate(self.by_unit(p.values), not p.is_ordered or p.form == "flag") for p in others}
        return check_allocation(self.by_unit(self.groups.codes).astype(np.intp), covariates)

    def is_crossed_with(self, other: Predictor) -> bool:
        """Whether every combination with the arms has the same number of rows, as in a factorial design."""
        cells = np.column_stack([self.groups.codes, other.values])[self.groups.codes >= 0][:100_000]
        counts, levels = np.unique(cells, axis=0, return_counts=True)[1], len(np.unique(cells[:, 1]))
        return bool(levels > 1 and len(counts) == len(self.groups) * levels and not np.ptp(counts))


def analyse_experiment(trial: Trial, seed: int) -> tuple[Experiment, tuple[Effect, ...]] | None:
    """None unless it was declared or its arms balance."""
    study, name = trial.study, trial.treatment.name
    allocation = trial.allocation()
    if not (allocation.balanced or trial.declared):
        return None
    observed, assigned = Observed.of(study), np.bincount(trial.by_unit(trial.groups.codes))
    factors = [p for p in trial.others if len(p.partition) <= 2 * _MOST_SEGMENTS and trial.is_crossed_with(p)]
    covariates = _covariates(trial, allocation, factors, int(assigned.sum()))
    model = _Model(trial, observed, covariates, seed)
    fit = model.fit()
    if fit is None or model.key not in fit.included:
        return None
    groups = observed.groups(trial.groups, 0, trial.units.labels if trial.units else np.arange(len(study.sample)))
    level, labels, effects = (
        dunnett_level(assigned),
        [g.level or f"{g.value:g}" for g in groups],
        [],
    )
    for arm in range(1, len(groups)):
        difference, relative = model.sizes(arm, model.contrast(fit, arm), level)
        if difference is None or difference.lower == difference.upper:
            return None
        clear = (difference.lower or 0) > 0 or (difference.upper or 0) < 0
        sizes = {"difference": difference, "relative": relative}
        effects.append(
            Effect(name=name, level=labels[arm], against=labels[0], design="experiment", clear=clear, **sizes)
        )
    lead = max(
        range(1, len(groups)),
        key=lambda k: (k != allocation.short, effects[k - 1].clear, abs(effects[k - 1].difference.estimate or 0)),
    )
    tested, heterogeneity = model.heterogeneity(lead)
    rival, between = 0, None
    if not (heterogeneity or any(e.clear for e in effects)) and (apart := model.apart(fit, allocation.short)):
        (lead, rival, gap), tested = apart, []
        between = Effect(
            name=name, level=labels[lead], against=labels[rival], design="experiment", difference=gap, clear=True
        )
    estimate, lower, upper = (between or effects[lead - 1]).difference.model_dump().values()
    moved = estimate - np.diff(observed.means(trial.groups)[[rival, lead], 0])[0]
    as_observed = abs(moved) <= _HARDLY * (upper - lower) / 2
    record = Experiment(
        name=name,
        form=trial.treatment.form,
        declared=trial.declared,
        arms=groups,
        assigned=assigned.tolist(),
        unit=trial.units and trial.units.columns[-1],
        lead=lead,
        short=allocation.short,
        shortfall=allocation.segment and _shortfall(trial, *allocation.segment),
        covariates=[
            p.name for p in covariates if p.keys[0] in fit.included and p not in factors and p.name != trial.start
        ],
        blocks=[u.columns[0] for u in find_layout(study).fixed if u.times is None and not u.holds(model.codes[None])],
        as_observed=as_observed,
        imbalance=None if as_observed else _imbalance(model, (rival, lead), moved),
        tested=tested,
        heterogeneity=heterogeneity,
        factors=[p.name for p in factors],
        between=between,
        rival=rival,
        baseline=trial.baseline,
        from_baseline=any(p.name == trial.start for p in covariates),
    )
    return record, tuple(effects)


def _covariates(trial: Trial, allocation: Allocation, factors: list[Predictor], units: int) -> list[Predictor]:
    """The design's own factors, the segment that lost rows, and as many traits and baselines as the units can bear."""
    roles, lost = trial.study.roles, allocation.segment and allocation.segment[0]
    chosen, room = [p for p in trial.others if p in factors or p.name == lost], units / _UNITS_PER_TERM
    for other in sorted(trial.others, key=lambda p: (p.name != trial.start, not p.is_number)):
        width = 1 if other.is_number else len(other.partition) - 1
        fixed = roles.is_fixed(other.column) or (roles.is_planned(other.column) and other.column == other.name)
        if fixed and other not in chosen and other.form != "dates" and width <= room:
            chosen.append(other)
            room -= width
    return chosen


def _imbalance(model: "_Model", arms: tuple[int, int], moved: float) -> Balance | None:
    """The number whose gap between the arms, times its slope within them, is most of what the estimate `moved`."""
    found, y = [], model.observed.values
    for other in (p for p in model.covariates if p.form == "bands" and p.name != model.trial.start):
        sides = [(model.codes == arm) & ~np.isnan(other.values) for arm in arms]
        if min(side.sum() for side in sides) < other.fewest:
            continue
        means = [other.values[side].mean() for side in sides]
        x = np.concatenate([other.values[side] - mean for side, mean in zip(sides, means, strict=True)])
        slope = x @ np.concatenate([y[side] for side in sides]) / (x @ x or np.inf)
        found.append((slope * (means[0] - means[1]) / moved, Balance(name=other.name, values=means)))
    return max((own for own in found if own[0] > 1 / 2), key=lambda own: own[0], default=(0, None))[1]


def _shortfall(trial: Trial, name: str, code: int) -> Shortfall:
    levels = next(p.levels for p in trial.others if p.name == name)
    return Shortfall(name=name, level=levels[code] if levels else str(code))


@dataclass(frozen=True, eq=False)
class _Model:
    """Least squares estimates the mean effect of an assigned treatment whatever the response's kind (Lin, 2013).

    Counts move in proportion and have long tails, so they keep their log link, as rates keep their own likelihood.
    """

    trial: Trial
    observed: Observed
    covariates: list[Predictor]
    seed: int

    @property
    def key(self) -> int:
        return self.trial.treatment.positions[0]

    @cached_property
    def in_logs(self) -> bool:
        return self.observed.ratio_of == "rates" and self.observed.means(self.trial.groups).min() > 0

    @cached_property
    def _study(self) -> Study:
        study = self.trial.study
        return with_tails_logged(study, self.covariates, Variance.of(study, self.seed)) if self.in_logs else study

    @property
    def codes(self) -> np.ndarray:
        """Rows in no arm are a level of their own, so that none is imputed to one."""
        codes = self.trial.groups.codes
        return np.where(codes < 0, len(self.trial.groups), codes).astype(float)

    def fit(self, segment: tuple[int, Partition] | None = None) -> Regression | None:
        """With a `segment`, that variable is cut into these groups."""
        study, sample = self._study, self._study.sample
        recoded = {self.key: self.codes}
        recoded |= {segment[0]: np.where(segment[1].codes < 0, np.nan, segment[1].codes)} if segment else {}
        x, variables = sample.x.copy(), list(sample.variables)
        for j, codes in recoded.items():
            x[:, j] = codes
            variables[j] = replace(variables[j], kind="categorical")
        sample = replace(sample, x=x, variables=tuple(variables))
        if sample.exposure is None and not self.in_logs:
            sample = replace(sample, y=self.observed.values, kind=Quantity())
        others = [p.positions[0] for p in self.covariates]
        return fit_regression(study.recoded(sample), self.seed, [*recoded, *others], (), straight=others)

    def contrast(self, fit: Regression, arm: int, within: Scenario | None = None, against: int = 0) -> Wald:
        """The arm less the control or, `in_logs`, the logarithm of their ratio."""
        scenarios = [{self.key: terms, **(within or {})} for terms in fit.basis(self.key, np.array([against, arm]))]
        return fit.compare(scenarios, [-1, 1], mix=np.ones(1) if self.in_logs else None)

    def apart(self, fit: Regression, short: int | None) -> tuple[int, int, Interval] | None:
        """The higher and the lower of two arms besides the control, and their gap, if it is clear among such pairs."""
        pairs = list(combinations((arm for arm in range(1, len(self.trial.groups)) if arm != short), 2))
        walds = {pair: self.contrast(fit, pair[0], against=pair[1]) for pair in pairs}
        scores = {pair: own.estimate[0] / own.std_error[0] for pair, own in walds.items() if own.std_error[0] > 0}
        if not scores:
            return None
        best = max(scores, key=lambda pair: abs(scores[pair]))
        high, low = best if scores[best] > 0 else best[::-1]
        level = _BETWEEN_ARMS / len(pairs)
        gap = self.sizes(high, self.contrast(fit, high, against=low), level, against=low)[0]
        return (high, low, gap) if gap and (gap.lower or 0) > 0 else None

    def sizes(
        self, arm: int, contrast: Wald, level: float = 0.05, among: np.ndarray | bool = True, against: int = 0
    ) -> tuple[Interval | None, Interval | None]:
        """The difference, and the same as a share of what the rows of both groups would average under control."""
        estimate, margin = contrast.estimate[0], stdtrit(contrast.df[0], 1 - level / 2) * contrast.std_error[0]
        reach, values = np.array([0, -1, 1]), self.observed.values
        sides = [(self.trial.groups.codes == k) & among for k in (against, arm)]
        sizes = np.array([self.observed.sizes[side].sum() for side in sides])
        pooled, share = self.observed.totals[sides[0] | sides[1], 0].sum() / sizes.sum(), sizes[1] / sizes.sum()
        if self.in_logs:
            relative = np.expm1(np.minimum(estimate + margin * reach, _MOST_LOG))
            return interval(pooled / (1 + share * relative[0]) * relative), interval(relative)
        most = 1 if self.observed.is_share else np.inf
        difference = interval(np.clip(estimate + margin * reach, -most, most))
        means = pooled + estimate * np.array([-share, 1 - share])
        if not self.observed.has_true_zero or means.min() <= 1e-9 * pooled:
            return difference, None
        variances = np.array([values[side].var() / side.sum() for side in sides]) + 1e-300
        log_ratio, spread = np.log(means[1] / means[0]), margin * np.sqrt(variances / variances.sum() @ means**-2.0)
        if (abs(log_ratio) > spread) != (abs(estimate) > margin):
            # The two scales can part at the very edge. Miettinen's test-based limits cannot.
            spread = abs(log_ratio / estimate) * margin
        return difference, interval(np.expm1(np.minimum(log_ratio + spread * reach, _MOST_LOG)))

    def heterogeneity(self, arm: int) -> tuple[list[str], Heterogeneity | None]:
        """The columns by which this arm's effect was tested to differ, and the clearest by Bonferroni's rule."""
        others = (p for p in self.trial.others if p.name != self.trial.start)
        candidates = sorted(others, key=lambda p: p not in self.covariates)[: 4 * _MOST_TESTED]
        tried = (self._by_segment(arm, other) for other in candidates if other.form not in ("dates", "months"))
        tests = list(islice(filter(None, tried), _MOST_TESTED))
        clear = (found for found in tests if found.p_value * len(tests) < _SEGMENT_LEVEL)
        return [found.name for found in tests], min(clear, key=lambda found: found.p_value, default=None)

    def _by_segment(self, arm: int, other: Predictor) -> Heterogeneity | None:
        """The effect in each group of another column, and Cochran's test that they are all one."""
        groups, j = self.trial.groups, other.positions[0]
        parts = other.partition if other.levels or other.form == "flag" else other.divided(3)
        cells = np.array([parts.sums(groups.codes == k) for k in (0, arm)])
        if not 1 < len(parts) <= _MOST_SEGMENTS or cells.min() < max(other.fewest, _FEWEST_IN_SEGMENT):
            return None
        fit = self.fit((j, parts))
        if not (fit and j in fit.included and (crossed := fit.with_interaction(self.key, j))):
            return None
        walds = [self.contrast(crossed, arm, {j: row}) for row in crossed.basis(j, np.arange(len(parts)))]
        estimates, errors, df = np.array([(w.estimate[0], w.std_error[0], w.df[0]) for w in walds]).T
        if not (errors > 0).all():
            return None
        spread = np.sum(((estimates - np.average(estimates, weights=errors**-2.0)) / errors) ** 2)
        gaps = (self.sizes(arm, wald, among=parts.codes == k)[0] for k, wald in enumerate(walds))
        pairs = zip(self.observed.groups(parts), gaps, strict=True)
        segments = [SegmentEffect(group=group, difference=gap) for group, gap in pairs if gap]
        p_value = fdtrc(len(parts) - 1, df.min(), spread / (len(parts) - 1))
        if self.trial.units and len(groups) == 2 and other.name in self.trial.study.roles.having("time"):
            # The same units are in every segment, so the change in their gap is known far better than the gap is.
            p_value = np.nan_to_num(fit.interaction(self.key, j), nan=p_value)
        return Heterogeneity(name=other.name, form=other.form, p_value=p_value, segments=segments)
