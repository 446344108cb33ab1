"""What a predictor's groups show: their figures, the shape that they make, and the two that are quoted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.analyses.associations.design import Design
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import MANY_LEVELS, Predictor
from reporter.analyses.associations.variance import Variance
from reporter.models.inference.contrasts import GroupContrasts
from reporter.results.associations import Agreement, ClassGap, Group, Within
from reporter.results.drivers import Direction, Shape
from reporter.stats.bands import Partition, by_level
from reporter.stats.clustered import Estimate
from reporter.study.encodings.filling import NO_FLAG_LEVEL, OTHER_LEVEL

# A group of this many rows is large enough to quote, and one of the fewer if it stands this many errors apart.
_ROWS_TO_QUOTE = 30
_FEWER_TO_QUOTE, _FAR = 10, 4
_SHARE_AT_END = 0.03
# A turn lies beyond both ends by this many standard errors, and by this share of the whole range.
_TURN_ERRORS, _TURN_SHARE = 2.5, 0.35
# One move is a step if it makes this share of the whole; a move the other way is a waver if it makes this much.
_STEP_SHARE, _WAVER_SHARE = 0.75, 0.1
_SHORT, _SHORT_ERRORS = 0.2, 1.5
# The raw gaps mislead if the tested ones are outside this multiple of them.
_FAITHFUL = (0.5, 2)
_SIDES = ("below", "usual", "above")
_OPPOSITE_SHARE = 0.5
_RARE_CLASS = 0.03
_CLASSES_APART, _FEW_CLASSES = 0.25, 4
_STRAIGHT, _CLOSE = 0.05, 0.8
_THIRDS, _FIFTHS = 3, 5


@dataclass(frozen=True, eq=False)
class Pattern:
    """`pair` has the places of groups A and B among `groups`, and `gap` is B less A as observed.

    `output` is the column of the observed figures that is told. `within` replaces the raw figures where they mislead.
    `untold` groups lack the figure that is told: too few rows for a median, or none that was followed long enough.
    """

    predictor: Predictor
    groups: list[Group]
    pair: tuple[int, int]
    output: int
    shape: Shape
    gap: Estimate
    within: Within | None = None
    untold: frozenset[int] = frozenset()

    def rows(self, side: int) -> np.ndarray:
        return self.predictor.partition.codes == self.pair[side]

    @property
    def shown(self) -> list[int]:
        return [at for at in _shown(self.predictor, self.groups, self.pair) if at not in self.untold]

    def direction(self, gap: float) -> Direction:
        """Of a gap from A to B. Levels in no order have none, unless there are two."""
        a, b = self.pair
        if self.shape in ("hump", "dip", "uneven") or (self.shape == "levels" and len(self.groups) > 2):
            return "mixed"
        return "up" if gap * (b - a) > 0 else "down"


def find_pattern(
    predictor: Predictor,
    observed: Observed,
    design: Design,
    alone: GroupContrasts | None = None,
    adjusted: GroupContrasts | None = None,
    tested: bool = False,
    in_logs: bool = False,
    by_medians: bool = False,
) -> Pattern:
    """The response may choose the two groups only if it was `tested` and differs.

    `alone` is the comparison that the design allows, perhaps `in_logs`. `adjusted` is given if only the like-for-like
    figures differ. `by_medians` allows those for a very skewed response.
    """
    partition, clusters = predictor.partition, design.clusters(predictor)
    means = observed.means(partition)
    large = _large(predictor, observed)
    output = _telling_class(np.ptp((adjusted.effects if adjusted else means)[large], axis=0), observed)
    groups = observed.groups(partition, output, clusters)
    fair = _against_design(groups, predictor, design, alone, output) if means.shape[1] == 1 else None
    fair = _unlogged(fair, observed.overall[0]) if fair and in_logs else fair
    seen = _modelled(groups, adjusted, output) if adjusted else fair or groups
    medians = observed.medians(partition) if by_medians and not (fair or observed.study.series) else []
    untold = {k for k, own in enumerate(medians) if own is None}
    untold |= {k for k in range(len(groups)) if observed.milestone and not observed.is_followed(partition.codes == k)}
    if len(set(large) - untold) < 2:
        medians, untold = [], set()
    if medians:
        groups = [group.model_copy(update={"median": own}) for group, own in zip(groups, medians, strict=True)]
        seen = [_at_median(group) for group in groups]
    a, b, shape = _choose_pair(predictor, seen or groups, np.setdiff1d(large, list(untold)), observed, tested)
    gap = observed.gap(partition.codes == a, partition.codes == b, output, clusters)
    if observed.milestone:
        for at in _shown(predictor, groups, (a, b)):
            groups[at] = groups[at].model_copy(update=observed.survival(partition.codes == at))
    within = _within(predictor, observed, design, fair, (a, b)) if fair and tested else None
    return Pattern(predictor, groups, (a, b), output, shape, gap, within, frozenset(untold))


def with_steady_bands(predictor: Predictor, observed: Observed, variance: Variance) -> Predictor:
    """Bands to suit the strength of a number's pattern: more for a close curve, fewer where chance makes zigzags."""

    def is_steady(own: Predictor) -> bool:
        moves = np.diff(observed.means(own.partition)[:, 0])
        return bool(len(moves) > 1 and (moves * np.sign(moves.sum())).min() >= -_WAVER_SHARE * abs(moves.sum()))

    if predictor.form != "bands" or observed.totals.shape[1] > 1 or variance.p_value(predictor) > _STRAIGHT:
        return predictor
    bands = predictor.partition
    if all(bounds["value"] is not None for bounds in bands.bounds) and np.ptp(bands.counts) <= 1:
        return predictor
    if len(bands) <= _THIRDS:
        set_values = min(len(np.unique(predictor.values)), MANY_LEVELS + 1)
        finer = (set_values, _FIFTHS) if set_values <= MANY_LEVELS else (_FIFTHS,)
        tried = [parts for parts in finer if parts * predictor.fewest <= len(predictor.values)]
        tried = tried if variance.gain(predictor) > _CLOSE else []
    else:
        tried = [] if is_steady(predictor) or variance.bends(predictor, ()) < _STRAIGHT else [_THIRDS + 1, _THIRDS]
    return next(filter(is_steady, (replace(predictor, parts=parts) for parts in tried)), predictor)


def class_fields(pattern: Pattern, observed: Observed) -> dict[str, Any]:
    """Of classes in no order: the one told, another that differs the other way, and a number's mean in each."""
    sample, predictor = observed.study.sample, pattern.predictor
    if observed.totals.shape[1] == 1:
        return {}
    shares = observed.means(predictor.partition)[list(pattern.pair)]
    gaps = (shares[1] - shares[0]) * np.sign(pattern.gap.value)
    fields: dict[str, Any] = {"response_class": sample.classes[pattern.output]}
    if len(sample.classes) > 2 and -gaps.min() >= _OPPOSITE_SHARE * gaps[pattern.output] > 0:
        other = int(gaps.argmin())
        fields["opposite"] = ClassGap(response_class=sample.classes[other], shares=tuple(shares[:, other]))
    named = [group.level for group in pattern.groups]
    if len(sample.classes) > 2 and set(named) == set(sample.classes):
        sizes = predictor.partition.sums(observed.sizes)
        counts = (observed.means(predictor.partition) * sizes[:, None])[list(map(named.index, sample.classes))]
        same, chance = np.trace(counts) / sizes.sum(), counts.sum(axis=0) @ counts.sum(axis=1) / sizes.sum() ** 2
        fields["agreement"] = Agreement(observed=same, expected=chance)
    if predictor.form == "bands" and len(np.unique(predictor.values[:1000])) > MANY_LEVELS:
        known = ~np.isnan(predictor.values)
        classes = by_level(np.where(known, sample.y, np.nan), sample.classes, sample.min_count)
        own = Observed(
            observed.study, "mean", None, (np.nan_to_num(predictor.values) * observed.sizes)[:, None], observed.sizes
        )
        groups = replace(own, bounds=(np.nanmin(predictor.values), np.inf)).groups(classes, 0, sample.units)
        means, sizes = np.array([(group.observed or 0, group.rows) for group in groups]).T
        apart = np.cov(means, aweights=sizes, ddof=0) / np.nanvar(predictor.values) if len(groups) > 1 else 0
        # Where a few classes overlap widely, a reader asks how their shares change, and not what each class is like.
        if apart > _CLASSES_APART or len(sample.classes) > _FEW_CLASSES or pattern.shape in ("hump", "dip", "uneven"):
            fields["by_class"] = sorted(groups, key=lambda group: -(group.observed or 0))
    return fields


def _telling_class(ranges: np.ndarray, observed: Observed) -> int:
    """The class whose share varies most for its size. A rare class, or one such as "don't know", gives way."""
    if len(ranges) == 1:
        return 0
    shares, study = observed.overall, observed.study
    minor = np.isin(study.sample.classes, list(study.roles.residual_levels(study.response.name))) | (
        shares < _RARE_CLASS
    )
    return int((ranges / np.sqrt(shares + _RARE_CLASS) * np.where(minor, 0.3, 1)).argmax())


def _large(predictor: Predictor, observed: Observed) -> np.ndarray:
    """The groups that may be quoted: named, and with more than a handful of rows unless all are small."""
    partition = predictor.partition
    counts = partition.sums(observed.sizes) if observed.study.sample.weight_kind == "frequency" else partition.counts
    residual = {OTHER_LEVEL, NO_FLAG_LEVEL, *observed.study.roles.residual_levels(predictor.name)}
    named = np.array([bounds.get("level") not in residual for bounds in partition.bounds])
    named |= named.sum() < 2
    # A long list's extremes are its smallest groups, unless those are passed over while a chart's worth remain.
    largest = np.sort(counts[named])[::-1]
    usual = np.median(largest[: 2 * MANY_LEVELS]) / 2
    least = min(_ROWS_TO_QUOTE, largest[1], usual)
    # The end of a number's range is what a reader looks at, unless it holds next to no rows.
    fewest = _FEWER_TO_QUOTE / (2 if observed.measure == "mean" else 1)
    least = min(least, max(_SHARE_AT_END * counts.sum(), fewest - 1)) if predictor.is_number else least
    if not predictor.is_ordered and observed.totals.shape[1] == 1:
        apart = np.abs(observed.means(partition)[:, 0] - observed.overall[0]) * np.sqrt(counts)
        spread = np.std(observed.totals[:, 0] - observed.overall[0] * observed.sizes) / observed.sizes.mean()
        counts = np.where((counts >= _FEWER_TO_QUOTE) & (apart > _FAR * spread), np.inf, counts)
    return np.flatnonzero(named & (counts >= least))


def _choose_pair(
    predictor: Predictor, groups: list[Group], large: np.ndarray, observed: Observed, tested: bool
) -> tuple[int, int, Shape]:
    values = np.array([group.observed for group in groups], float)
    control = observed.study.roles.control(predictor.name)
    first = next((at for at, group in enumerate(groups) if control and group.level == control), None)
    if len(groups) == 2:
        return (1, 0, "levels") if first else (0, 1, "steady" if predictor.form == "bands" else "levels")
    if predictor.is_ordered:
        if not tested:
            return int(large[0]), int(large[-1]), "steady"
        errors = np.array([((g.upper or 0) - (g.lower or 0)) / 4 if g.upper is not None else np.inf for g in groups])
        start, end, shape = read_shape(values[large], errors[large])
        return int(large[start]), int(large[end]), shape
    if first is not None and (others := large[large != first]).size:
        chosen = np.abs(values[others] - values[first]).argmax() if tested else 0
        return first, int(others[chosen]), "levels"
    if not tested and len(large) > 2:
        large = large[np.argsort(-predictor.partition.counts[large], kind="stable")[:2]]
    a, b = large[np.argsort(values[large], kind="stable")[[0, -1]]].tolist()
    return a, b, "levels"


def read_shape(values: np.ndarray, errors: np.ndarray) -> tuple[int, int, Shape]:
    """The two ends, unless a group between them lies clearly above or below both."""
    last, span, top, bottom = len(values) - 1, np.ptp(values), int(values.argmax()), int(values.argmin())

    def above(high: int, low: int) -> bool:
        margin = max(_TURN_ERRORS * np.hypot(errors[high], errors[low]), _TURN_SHARE * span)
        return bool(values[high] - values[low] > margin)

    hump, dip = above(top, 0) and above(top, last), above(0, bottom) and above(last, bottom)
    net, moves = values[-1] - values[0], np.diff(values)
    if hump != dip:
        # The turn is set against the end that the whole leans to, and not one that a few rows made extreme.
        sure = np.isfinite(errors).all() and errors.min() > 0
        lean = np.polyfit(np.arange(last + 1), values, 1, w=1 / errors)[0] if sure else net
        return (last if (lean < 0) == hump else 0), top if hump else bottom, "hump" if hump else "dip"
    if hump or abs(net) < span / 2:
        return bottom, top, "uneven"
    if any(above(*((at, at + 1) if net > 0 else (at + 1, at))) for at in range(last)):
        return bottom, top, "uneven"
    if (moves * np.sign(net)).min() < -_WAVER_SHARE * span:
        # It is told from the real high to the real low, where an end lies clearly short of that.
        start, end = (
            own
            if abs(values[own] - values[at]) > max(_SHORT * span, _SHORT_ERRORS * np.hypot(errors[own], errors[at]))
            else at
            for own, at in zip((bottom, top) if net > 0 else (top, bottom), (0, last), strict=True)
        )
        if end == start + 1:
            # One step is no trend.
            return bottom, top, "levels"
        return (start, end, "wavering") if start < end else (0, last, "wavering")
    return 0, last, "step" if last > 2 and np.abs(moves).max() >= _STEP_SHARE * span else "steady"


def _shown(predictor: Predictor, groups: list[Group], pair: tuple[int, int]) -> list[int]:
    """Every group, or of very many the highest and lowest. Those in no order of their own run from the highest."""
    numbered = len(groups) <= MANY_LEVELS and all((group.level or "").isdecimal() for group in groups)
    natural = predictor.is_ordered or predictor.form == "months" or numbered
    order = list(range(len(groups)))
    order = order if natural or len(groups) == 2 else sorted(order, key=lambda at: -_figure(groups[at]))
    if len(order) <= MANY_LEVELS or predictor.form == "months":
        return order
    if natural:
        kept = np.linspace(0, len(order) - 1, MANY_LEVELS - 2).round().astype(int).tolist()
    else:
        start, stop = sorted(order.index(at) for at in pair)
        kept = order[start : start + MANY_LEVELS // 2 - 1] + order[max(stop + 2 - MANY_LEVELS // 2, 0) : stop + 1]
    return [at for at in order if at in {*kept, *pair}]


def _figure(group: Group) -> float:
    return (group.observed if group.median is None or group.event_free is not None else group.median) or 0


def _modelled(groups: list[Group], contrasts: GroupContrasts, output: int) -> list[Group] | None:
    """The groups with a regression's figures in place of their own."""
    levels = contrasts.levels(list(range(len(groups))), output)
    found = [
        group.model_copy(update={"observed": level.estimate, "lower": level.lower, "upper": level.upper})
        for group, level in zip(groups, levels, strict=True)
        if level
    ]
    return found if len(found) == len(groups) else None


def _at_median(group: Group) -> Group:
    """With a rough range, to judge a shape by: so skewed a response has a standard deviation of about 1 in logs."""
    median, reach = group.median or 0, np.exp(2.5 / group.rows**0.5)
    return group.model_copy(update={"observed": median, "lower": median / reach, "upper": median * reach})


def _unlogged(groups: list[Group], overall: float) -> list[Group]:
    """Figures in logs, as multiples that average to the overall one."""
    logs = np.array([(group.observed, group.lower, group.upper) for group in groups], float)
    figures = np.exp(logs - logs[:, 0].mean())
    figures *= overall / figures[:, 0].mean()
    fields = (dict(zip(("observed", "lower", "upper"), own, strict=True)) for own in figures.tolist())
    return [group.model_copy(update=own) for group, own in zip(groups, fields, strict=True)]


def _against_design(
    groups: list[Group], predictor: Predictor, design: Design, alone: GroupContrasts | None, output: int
) -> list[Group] | None:
    """The groups' figures within units and against the trend, if the raw ones tell another story."""
    if alone is None or predictor is design.trend or not (design.trend or design.unit_of(predictor)):
        return None
    fair = _modelled(groups, alone, output)
    if fair is None or predictor is design.season or (design.trend and predictor.form == "months"):
        return fair
    weights = predictor.partition.counts
    raw, tested = (np.array([group.observed for group in own], float) for own in (groups, fair))
    raw -= np.average(raw, weights=weights)
    multiple = weights @ (raw * tested) / (weights @ raw**2 or np.inf)
    return None if _FAITHFUL[0] <= multiple <= _FAITHFUL[1] else fair


def _within(
    predictor: Predictor, observed: Observed, design: Design, fair: list[Group], pair: tuple[int, int]
) -> Within:
    """No unit spans a number's whole range, so its groups are the rows below, at and above what is usual there."""
    unit = design.unit_of(predictor)
    name = unit.columns[0] if unit else None
    if predictor.form == "bands" and len(fair) > 2 and observed.study.sample.censored is None:
        deviations = design.residuals(predictor.values, unit)
        low, high = np.nanquantile(deviations, [1 / 3, 2 / 3])
        codes = np.where(np.isnan(deviations), -1, (deviations >= low).astype(int) + (deviations > high))
        sides = Partition(codes.astype(np.int32), tuple({"side": side} for side in _SIDES))
        if sides.counts.min() >= predictor.fewest:
            figures = design.residuals(observed.values, unit) + observed.overall[0]
            levelled = replace(observed, totals=(figures * observed.sizes)[:, None])
            groups = levelled.groups(sides, 0, design.clusters(predictor))
            rises = ((fair[-1].observed or 0) - (fair[0].observed or 0)) * (
                (groups[2].observed or 0) - (groups[0].observed or 0)
            )
            if rises > 0:
                return Within(unit=name, groups=(groups[0], groups[2]), profile=groups)
    return Within(
        unit=name, groups=[fair[at] for at in pair], profile=[fair[at] for at in _shown(predictor, fair, pair)]
    )
