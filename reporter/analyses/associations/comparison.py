"""One subject's association: which two groups to set side by side, their gap, and why it differs like for like."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from reporter.analyses.associations import naming
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.subjects import Subject
from reporter.analyses.drivers.shapes import read_curve
from reporter.models.inference.contrasts import GroupContrasts, ratio
from reporter.models.inference.regression import Regression
from reporter.models.inference.terms import Key
from reporter.results.associations import Association, Gap, Slope
from reporter.results.base import Interval
from reporter.results.drivers import Shape
from reporter.stats.clustered import Estimate

LEVEL = 0.05
# An observed gap this many standard errors from zero needs accounting for, whatever the number of columns.
PLAIN_GAP = 3.5
_MOST_SHOWN = 12
_ROWS_TO_LEAD = 10
# The like-for-like gap differs from the observed one when it moves by this share of the larger.
_MATERIAL = 0.25
_RIVAL_SHARE = 0.6
_SURE = 0.001
_LEAST_SEEN = 0.25
_MEDIATOR_SHARE = 0.15
_MOST_MEDIATORS = 2
_STRAIGHT = 0.12
# Ratios within these limits read better as percentages.
_AS_PERCENT = (0.75, 1.5)


@dataclass(frozen=True, eq=False)
class Compared:
    """`strength` is the spread of the groups' like-for-like figures, and `pair` has A's and B's place among them."""

    subject: Subject
    association: Association
    strength: float
    pair: tuple[int, int]
    output: int
    plain: bool

    def updated(self, **fields: Any) -> "Compared":
        association = self.association.model_copy(update=fields)
        return Compared(self.subject, association, self.strength, self.pair, self.output, self.plain)


@dataclass(frozen=True, eq=False)
class Comparer:
    """`names` says what each of the regression's keys is called."""

    observed: Observed
    fit: Regression | None
    names: dict[Key, str]
    focus: str | None

    def terms(self, subject: Subject) -> GroupContrasts | None:
        if self.fit and subject.keys and all(k in self.fit.included or k in self.fit.added for k in subject.keys):
            return GroupContrasts(self.fit, subject.keys, subject.partition.codes, self.observed.classes)
        return None

    def compare(self, subject: Subject, p_value: float, passed: bool) -> Compared:
        """A subject that `passed` its test is clear if the interval of the two groups that show it excludes zero."""
        partition, observed, terms = subject.partition, self.observed, self.terms(subject)
        means = observed.means(partition)
        effects = terms.effects if terms else means
        output = int((np.ptp(means, axis=0) * np.ptp(effects, axis=0)).argmax())
        a, b, shape = self._pair(subject, terms if passed else None, means[:, output], output)
        in_a, in_b = partition.codes == a, partition.codes == b
        gap = observed.gap(in_a, in_b, output, self._units(subject))
        groups = observed.groups(partition, output)
        shown = _shown(subject, means[:, output], a, b)
        for at, level in zip(shown, terms.levels(shown, output) if terms else (), strict=False):
            groups[at] = groups[at].model_copy(update={"adjusted": level})
        pair = [groups[at].model_copy(update=observed.typical(rows)) for at, rows in ((a, in_a), (b, in_b))]
        if any(group.median is None for group in pair):
            pair = [group.model_copy(update={"median": None}) for group in pair]
        fields: dict[str, Any] = {"clear": False}
        if terms:
            fields = self._like_for_like(subject, terms, a, b, output, gap, passed, pair[0].adjusted)
            fields["slope"] = self._slope(subject, terms, a, b, fields["difference"]) if shape == "steady" else None
        rising = (effects[b, output] - effects[a, output]) * (b - a) > 0
        # A higher hazard is a shorter time.
        rising ^= observed.measure == "event_rate"
        one_way = shape not in ("hump", "dip") and (len(partition) == 2 or shape != "levels") and means.shape[1] == 1
        doubtful = fields.get("gap") == "reversed" and any(map(naming.is_measured_later, fields["mediators"]))
        association = Association(
            **{name: getattr(subject, name) for name in ("name", "column", "form", "together", "through", "nested")},
            **fields,
            groups=pair,
            unadjusted=gap.interval(),
            p_value=p_value,
            direction=("up" if rising else "down") if one_way and not doubtful else "mixed",
            shape=shape,
            response_class=observed.study.sample.classes[output] if means.shape[1] > 1 else None,
            profile=[groups[at] for at in shown],
            levels=len(partition),
        )
        weights = partition.counts / partition.counts.sum()
        strength = np.sqrt((weights @ (effects - weights @ effects) ** 2).sum()) if terms else 0
        if association.difference and association.difference.estimate:
            # Columns that offset each other have large terms, of which little is ever seen.
            strength *= np.clip(abs(gap.value / association.difference.estimate), _LEAST_SEEN, 1)
        return Compared(subject, association, strength, (a, b), output, abs(gap.value) > PLAIN_GAP * gap.error)

    def _pair(
        self, subject: Subject, terms: GroupContrasts | None, means: np.ndarray, output: int
    ) -> tuple[int, int, Shape]:
        """The response chooses the groups only if their gap is plain or a test has passed, when `terms` are given."""
        partition = subject.partition
        counts, last = partition.counts, len(partition) - 1
        if last == 1:
            first, second = (naming.is_reference(bounds.get("level", "")) for bounds in partition.bounds)
            return (
                (1, 0, "levels") if second and not first else (0, 1, "steady" if subject.form == "bands" else "levels")
            )
        large = np.flatnonzero(counts >= min(_ROWS_TO_LEAD, np.sort(counts)[-2], np.median(counts) / 2))
        if subject.is_ordered:
            return _along(terms, large, output) if terms else (int(large[0]), int(large[-1]), "steady")
        a, b = int(large[means[large].argmin()]), int(large[means[large].argmax()])
        if terms is None:
            gap = self.observed.gap(partition.codes == a, partition.codes == b, output, self._units(subject))
            if not gap.value > (PLAIN_GAP + np.log(len(large))) * gap.error:
                a, b = sorted(np.argsort(-counts, kind="stable")[:2].tolist())
            return a, b, "levels"
        effects = terms.effects[:, output]
        told = abs(effects[b] - effects[a]) >= np.ptp(effects[large]) / 3
        if a == b or not (told and terms.contrast(a, b, output).p_value[0] < LEVEL):
            a, b = large[np.argsort(effects[large])[[0, -1]]].tolist()
        if len(large) <= _MOST_SHOWN and not terms.contrast(a, b, output).p_value[0] < LEVEL:
            pairs = combinations(large[np.argsort(effects[large])].tolist(), 2)
            a, b = min(
                pairs, key=lambda pair: np.nan_to_num(terms.contrast(pair[0], pair[1], output).p_value[0], nan=1)
            )
        return a, b, "levels"

    def _units(self, subject: Subject) -> np.ndarray:
        study = self.observed.study
        stratum = study.design.level(subject.column) if subject.form != "location" else None
        return stratum.labels if stratum else study.sample.units

    def _like_for_like(
        self,
        subject: Subject,
        terms: GroupContrasts,
        a: int,
        b: int,
        output: int,
        gap: Estimate,
        passed: bool,
        base: Interval | None,
    ) -> dict[str, Any]:
        fit, observed = terms.fit, self.observed
        contrast = terms.contrast(a, b, output)
        own, error = float(contrast.estimate[0]), float(contrast.std_error[0])
        if not np.isfinite(own):
            return {"clear": False, "difference": None}
        difference = terms.difference(a, b, output)
        times = ratio(contrast) if observed.ratio_of else None
        sure = bool(contrast.p_value[0] < LEVEL)
        shares = self._shares(subject, terms, a, b, output)
        rest = sum(shares.values())
        sizes = (gap.value, difference.estimate or 0) if difference else (np.sign(gap.value) * abs(own + rest), own)
        largest = sorted(shares, key=lambda name: -shares[name] * np.sign(sizes[0] - sizes[1]))
        verdict = _verdict(sizes[0], sizes[1], passed and sure, abs(gap.value) > 2 * gap.error) if largest else "same"
        if verdict != "reversed" and largest and shares[largest[0]] * np.sign(sizes[0] - sizes[1]) < error / 2:
            verdict = "same"
        by = None if verdict == "same" else self._surest(largest, shares, fit)
        notable = max(error, _MEDIATOR_SHARE * max(abs(own), abs(own + rest)))
        results = [name for name in largest if abs(shares[name]) > notable and self._may_follow(name, subject, verdict)]
        relative = self._relative(times, difference, base)
        count, columns = fit.units(subject.keys[0])
        return {
            "clear": passed and (sure or (len(subject.partition) == 2 and subject.keys[0] in fit.separated)),
            "difference": difference,
            "ratio": times,
            "relative": relative,
            "told": self._told(subject, times, difference, relative),
            "gap": verdict,
            "explained_by": by,
            "reversed_by": by if verdict == "reversed" else None,
            "mediators": results[:_MOST_MEDIATORS] if by else (),
            "units": count if columns else None,
            "unit_columns": columns,
        }

    def _shares(self, subject: Subject, terms: GroupContrasts, a: int, b: int, output: int) -> dict[str, float]:
        """Gelbach's decomposition: each other column's part in the observed gap, on the scale of the link."""
        codes = subject.partition.codes
        shares: dict[str, float] = {}
        for key, share in terms.fit.shares(subject.keys[0], codes == a, codes == b, terms.outputs(output)).items():
            if key not in subject.keys and key in self.names:
                shares[self.names[key]] = shares.get(self.names[key], 0) + float(share)
        return shares

    def _surest(self, largest: list[str], shares: dict[str, float], fit: Regression) -> str:
        """The largest share, unless it may be noise and one nearly as large belongs to a column with a clear part."""
        keys = {name: key for key, name in self.names.items() if key in fit.included}
        rivals = (name for name in largest[:3] if shares[name] / (shares[largest[0]] or 1) > _RIVAL_SHARE)
        return next((name for name in rivals if name not in keys or fit.test(keys[name]) < _SURE), largest[0])

    def _may_follow(self, name: str, subject: Subject, gap: Gap) -> bool:
        """Whether the column `name` could be a result of the subject. Design, time and place are not."""
        study = self.observed.study
        given = {*study.design.labels, *study.plan.record.columns}
        if naming.is_fixed_beforehand(name) or name in given or all(c.name != name for c in study.table.columns):
            return False
        if subject.name == self.focus or (naming.is_treatment(subject.name) and gap in ("reversed", "gone")):
            return True
        return naming.is_measured_later(name) and not naming.is_measured_later(subject.name) and not subject.is_ordered

    def _relative(self, times: Interval | None, difference: Interval | None, base: Interval | None) -> Interval | None:
        if times and self.observed.ratio_of in ("means", "rates"):
            return _mapped(times, -1, 1)
        positive = self.observed.measure == "mean" and (self.observed.study.response.minimum or 0) > 0
        if positive and not times and difference and base and (base.lower or 0) > 0:
            return _mapped(difference, 0, 1 / (base.estimate or 1))
        return None

    def _told(self, subject: Subject, times: Interval | None, gap: Interval | None, relative: Interval | None) -> str:
        observed, study = self.observed, self.observed.study
        if times and (gap is None or observed.measure == "upper_share"):
            return "ratio"
        calendar = subject.form == "months" or subject.name != subject.column
        seasonal = calendar and study.series and study.series.count > 1
        if times and observed.ratio_of in ("means", "rates"):
            return "percent" if seasonal or _AS_PERCENT[0] < (times.estimate or 0) < _AS_PERCENT[1] else "ratio"
        logged = study.response.transform in ("log", "log10")
        return "percent" if relative and (observed.skewed or seasonal or logged) else "difference"

    def _slope(self, subject: Subject, terms: GroupContrasts, a: int, b: int, gap: Interval | None) -> Slope | None:
        study, partition = self.observed.study, subject.partition
        plain = study.sample.kind.name == "quantity" and not study.response.transform and not self.observed.skewed
        if not plain or gap is None or subject.form != "bands" or subject.through or len(partition) < 3:
            return None
        places = partition.sums(np.nan_to_num(subject.values) * self.observed.sizes) / partition.sums(
            self.observed.sizes
        )
        effects = terms.effects[:, 0]
        line = effects[a] + (places - places[a]) / (places[b] - places[a]) * (effects[b] - effects[a])
        if np.abs(effects - line).max() > _STRAIGHT * np.ptp(effects):
            return None
        step = 10.0 ** round(np.log10(np.nanstd(subject.values)))
        step = step if (subject.values % 1 > 0).any() else max(step, 1)
        alone = _mapped(self.observed.slope(subject.values, self._units(subject)), 0, step)
        return Slope(step=step, observed=alone, adjusted=_mapped(gap, 0, step / (places[b] - places[a])))


def _along(terms: GroupContrasts, groups: np.ndarray, output: int) -> tuple[int, int, Shape]:
    """The two ends, unless some group between them lies clearly above or below both."""
    effects = terms.effects[groups, output]
    first, last = int(groups[0]), int(groups[-1])
    reading = read_curve(np.arange(len(groups), dtype=float), effects)
    if reading.direction != "mixed":
        return first, last, reading.shape
    start, turn = int(groups[reading.start]), int(groups[reading.end])
    turns = all(terms.contrast(end, turn, output).p_value[0] < LEVEL for end in {first, last} - {turn})
    if reading.shape in ("hump", "dip") and turns:
        return start, turn, reading.shape
    if terms.contrast(first, last, output).p_value[0] < LEVEL:
        return first, last, "wavering"
    return start, turn, "levels"


def _shown(subject: Subject, means: np.ndarray, a: int, b: int) -> list[int]:
    """Every group, or of very many the highest and lowest. Those in no order of their own run from the highest."""
    everyone = list(range(len(means)))
    natural = subject.is_ordered or subject.form == "months" or subject.name != subject.column
    order = everyone if natural or len(means) == 2 else np.argsort(-means, kind="stable").tolist()
    if len(order) <= _MOST_SHOWN:
        return order
    if natural:
        kept = np.linspace(0, len(order) - 1, _MOST_SHOWN - 2).round().astype(int).tolist()
    else:
        kept = order[: _MOST_SHOWN // 2 - 1] + order[1 - _MOST_SHOWN // 2 :]
    return [at for at in order if at in {*kept, a, b}]


def _verdict(observed: float, adjusted: float, sure: bool, seen: bool) -> Gap:
    """`sure` says that the like-for-like gap is clear of zero, and `seen` that the observed one is."""
    if abs(observed - adjusted) <= _MATERIAL * max(abs(observed), abs(adjusted)):
        return "same"
    if not sure:
        return (
            "same" if not seen or abs(adjusted) > abs(observed) else "gone" if adjusted / observed < 0.5 else "smaller"
        )
    if observed * adjusted < 0:
        return "reversed"
    return "smaller" if abs(adjusted) < abs(observed) else "larger"


def _mapped(found: Interval, shift: float, factor: float) -> Interval:
    return Interval(**{end: None if value is None else (value + shift) * factor for end, value in found})
