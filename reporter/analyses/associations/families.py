"""Families of columns that re-express one another, found from their values. The plainest member is the principal."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from reporter.analyses.associations.comparison import LEVEL
from reporter.analyses.associations.design import Design
from reporter.analyses.associations.predictors import MANY_LEVELS, Predictor
from reporter.analyses.associations.totals import find_interaction_terms, find_totals
from reporter.analyses.associations.variance import Variance
from reporter.analyses.first_look.correlation import correlations
from reporter.stats.descriptive import mid_ranks
from reporter.study.disclosure.pooling import joined_name
from reporter.study.related.units import is_constant_within
from reporter.tables.table import Column

# Rank correlations: of near-twins, of two readings of one measure, and of what is left of them after a common trend.
NEAR_TWIN = 0.97
_REPEATED = 0.9
_TWIN_AROUND_TREND = 0.8
_EXACT = 0.9999
# A twin is preferred to an earlier one only if it accounts for this much more.
_BETTER = 1.1
# A number's own bins are few. They speak for it if they account for this much of what it does: it is then a step.
_MOST_BINS = 12
_STEP = 0.9
# Goodman and Kruskal's lambda at which one category lies within another, as roles do though each has its manager.
_NEARLY_NESTED = 0.85
# A category that fixes an exposure this far leaves too little of it to compare.
_LEAVES_LITTLE = 0.7
_COMPLETE = 0.9
# A crossing has rows in this share of the combinations of its parts.
_CROSSED = 0.75
# A list of items is told by the traits that it fixes, if they leave no more than this of what it accounts for.
_LEFT_BY_PARTS = 0.2


@dataclass(eq=False)
class Families:
    """`principal` maps each companion to the column that speaks for it, and `nested` holds those that it fixes.

    `derived` are totals, products and crossings, with their parts. `containers` have many levels that fix other
    columns, as a car's model fixes its class, so they are never covariates. `steps` are cut from a number, at which
    the response jumps. `amounts` are the numbers of the steps that only say "any at all": no rows differ in such a step
    at one amount, so it is not allowed for it.
    `sisters` seem to be results, like the response, and are described but not tested.
    """

    principal: dict[Predictor, Predictor] = field(default_factory=dict)
    nested: set[Predictor] = field(default_factory=set)
    derived: dict[Predictor, tuple[Predictor, ...]] = field(default_factory=dict)
    containers: set[Predictor] = field(default_factory=set)
    sisters: set[Predictor] = field(default_factory=set)
    steps: dict[Predictor, Predictor] = field(default_factory=dict)
    amounts: dict[Predictor, Predictor] = field(default_factory=dict)

    def companions(self, principal: Predictor) -> list[Predictor]:
        return [member for member, head in self.principal.items() if head is principal]

    def stands_apart(self, predictor: Predictor) -> bool:
        return predictor in self.containers

    def is_free(self, predictor: Predictor) -> bool:
        return predictor not in self.principal and predictor not in self.derived and predictor not in self.sisters

    def join(self, member: Predictor, principal: Predictor, nested: bool = False) -> None:
        """Membership never chains: a column that has companions of its own joins no other, unless it is fixed by it."""
        if not (self.is_free(member) and self.is_free(principal)) or (self.companions(member) and not nested):
            return
        self.principal |= dict.fromkeys([member, *self.companions(member)], principal)
        self.nested |= {member} if nested else set()


def find_families(
    predictors: list[Predictor], variance: Variance, design: Design, exposures: Collection[Predictor]
) -> Families:
    """`predictors` are in the table's order. Each of `exposures` speaks for itself, and joins only its own recodes."""
    sisters = [p for p in predictors if p.name in design.study.roles.sisters and p not in exposures]
    families = Families(sisters=set(sisters))
    times = design.study.roles.having("time")
    whole = sorted(
        (p for p in predictors if p.form != "location" and families.is_free(p)),
        key=lambda p: (p not in exposures, p.name not in times, not design.study.roles.is_fixed(p.name)),
    )
    values = {p: p.values[variance.rows] for p in whole}
    for member, principal in _recodes([*whole, *sisters], values | {p: p.values[variance.rows] for p in sisters}):
        if principal in families.sisters and member not in exposures:
            families.sisters.add(member)
        elif member not in exposures:
            families.sisters.discard(member)
            families.join(member, principal, nested=True)
    others = [p for p in whole if p not in exposures]
    # Before twins and bins are sought, since a product follows one factor closely and fixes the other.
    families.derived |= find_interaction_terms([p for p in others if families.is_free(p)], values, families.principal)
    _join_twins(families, [p for p in others if families.is_free(p)], values, variance, design)
    for time, other in combinations((p for p in whole if p.name in times and p.is_number), 2):
        if other not in exposures and _in_lockstep(time, other, design):
            families.join(other, time, nested=True)
    for bins, number in _bins([p for p in others if families.is_free(p)], values):
        step = variance.gain(bins) >= _STEP * variance.gain(number) and variance.p_value(bins, [number]) < LEVEL
        if bins.name in times and number.name not in times:
            continue
        if step:
            families.steps[bins] = number
            if len(bins.partition) == 2 and _is_cut_from(np.sign(np.abs(number.values)), bins.values):
                families.amounts[bins] = number
        else:
            families.join(bins, number, nested=True)
    _join_nests(families, whole, variance, design, exposures)
    free = [p for p in whole if families.is_free(p) and not families.stands_apart(p)]
    families.derived |= find_totals(free, values, variance, exposures)
    return families


def _recodes(predictors: list[Predictor], values: dict[Predictor, np.ndarray]) -> Iterator[tuple[Predictor, Predictor]]:
    """Logarithms and powers, each with its raw number; then columns that divide the rows alike, with the first."""
    numbers = [p for p in predictors if p.is_number]
    if len(numbers) > 1:
        x = np.column_stack([values[p] for p in numbers])
        x = x / np.maximum(np.fmax.reduce(np.abs(x), initial=0), 1e-300)
        straight = np.abs(correlations(x)) > _EXACT
        for image in (np.log(np.where(x > 0, x, np.nan)), x**2, x**3):
            matched = np.abs(correlations(np.hstack([image, x]))[: len(numbers), len(numbers) :]) > _EXACT
            yield from ((numbers[made], numbers[raw]) for raw, made in np.argwhere(matched & ~straight))
        yield from ((numbers[later], numbers[first]) for first, later in np.argwhere(np.triu(straight, 1)))
    seen: dict[bytes, Predictor] = {}
    for predictor in sorted(predictors, key=lambda p: p.is_number):
        _, first, codes = np.unique(values[predictor], return_index=True, return_inverse=True)
        # Numbers that never repeat would all divide the rows alike.
        if (
            2 * len(first) <= len(codes)
            and (own := seen.setdefault(first[codes].tobytes(), predictor)) is not predictor
        ):
            yield predictor, own


def _join_twins(
    families: Families,
    predictors: list[Predictor],
    values: dict[Predictor, np.ndarray],
    variance: Variance,
    design: Design,
) -> None:
    """Any two series that drift have like ranks, so in time order twins must also move together around their trends."""
    ordered = [p for p in predictors if p.is_ordered or len(p.levels) == 2]
    if len(ordered) < 2:
        return
    readings = np.array([design.study.roles.measure(p.name) for p in ordered])
    least = np.where(readings[:, None] == readings, _REPEATED, NEAR_TWIN)
    close = np.abs(correlations(np.column_stack([_ranks(values[p]) for p in ordered]))) >= least
    if design.trend:
        around = np.column_stack([design.residuals(p.values)[variance.rows] for p in ordered])
        close &= np.abs(correlations(around)) >= _TWIN_AROUND_TREND
    gains = [variance.gain(p) for p in ordered]
    for best in np.argsort(np.negative(gains), kind="stable"):
        twins = [k for k in np.flatnonzero(close[best]) if families.is_free(ordered[k])]
        if best in twins:
            principal = next(k for k in twins if _BETTER * gains[k] >= gains[best])
            for k in (k for k in twins if k != principal and close[principal, k]):
                families.join(ordered[k], ordered[principal], nested=bool(families.companions(ordered[k])))


def _in_lockstep(time: Predictor, other: Predictor, design: Design) -> bool:
    """As the year and a cohort's age are: a fixed way apart in each unit, and that much the same for all."""
    lead = Column(other.name, "numeric", np.round(other.values - time.values, 6))
    fixed = any(is_constant_within(lead, stratum.labels) for stratum in design.study.design.strata)
    return fixed and bool(np.nanvar(lead.values) < np.nanvar(time.values))


def _ranks(values: np.ndarray) -> np.ndarray:
    ranks, known = np.full(len(values), np.nan), ~np.isnan(values)
    ranks[known] = mid_ranks(values[known])
    return ranks


def _bins(predictors: list[Predictor], values: dict[Predictor, np.ndarray]) -> Iterator[tuple[Predictor, Predictor]]:
    """Each column whose values are stretches of a number, or a dummy for one of its values, with that number."""
    counts = {p: len(np.unique(values[p][~np.isnan(values[p])])) for p in predictors}
    numbers = [p for p in predictors if p.is_number and counts[p] > 2]
    for bins in (p for p in predictors if 1 < counts[p] <= _MOST_BINS):
        finer = (p for p in numbers if counts[p] > counts[bins] and _is_cut_from(values[bins], values[p]))
        yield from ((bins, number) for number in finer if _is_cut_from(bins.values, number.values))


def _is_cut_from(coarse: np.ndarray, fine: np.ndarray) -> bool:
    known = ~np.isnan(coarse + fine)
    if known.mean() < _COMPLETE:
        return False
    order = np.lexsort((coarse[known], fine[known]))
    changes, tied = np.diff(coarse[known][order]) != 0, np.diff(fine[known][order]) == 0
    # A dummy for a middle value comes on and goes off again.
    return bool(not (changes & tied).any() and 0 < changes.sum() <= max(len(np.unique(coarse[known])) - 1, 2))


def _join_nests(
    families: Families,
    predictors: list[Predictor],
    variance: Variance,
    design: Design,
    exposures: Collection[Predictor],
) -> None:
    """A category that fixes other columns is their crossing, or a finer version of them, or a long list."""
    factors = [p for p in predictors if p.levels and 2 < len(p.partition) <= len(p.values) / 2]
    for fine in sorted(factors, key=lambda p: len(p.partition)):
        fixed = [
            p
            for p in predictors
            if families.is_free(p) and p is not fine and _fixes(fine, p, variance.rows, p in exposures)
        ]
        if not fixed or not families.is_free(fine):
            continue
        parts = _crossed(fine, fixed)
        is_unit = any(fine.column in stratum.columns for stratum in design.study.design.strata)
        if fine in exposures:
            for coarse in (p for p in fixed if p not in exposures):
                families.join(coarse, fine, nested=True)
        elif parts:
            families.derived[fine] = parts
        elif not is_unit and _is_told_by(fine, fixed, variance):
            if len(fixed) > 1:
                families.derived[fine] = tuple(fixed)
            else:
                families.join(fine, fixed[0], nested=True)
        elif is_unit or len(fine.partition) > MANY_LEVELS or not set(fixed).isdisjoint(exposures):
            families.containers.add(fine)
        elif len(fixed) == 1 and variance.p_value(fine, fixed) > LEVEL > variance.p_value(fixed[0]):
            families.join(fine, fixed[0], nested=True)
        else:
            for coarse in fixed:
                families.join(coarse, fine, nested=True)


def _is_told_by(fine: Predictor, fixed: list[Predictor], variance: Variance) -> bool:
    """Whether the columns that it fixes say nearly all that it does, with at most half its degrees of freedom."""
    spent = sum(len(np.unique(p.values[~np.isnan(p.values)])) - 1 for p in fixed)
    is_there = 2 * spent <= len(fine.partition) and variance.p_value(fine) < LEVEL
    return is_there and variance.gain(fine, fixed) <= _LEFT_BY_PARTS * variance.gain(fine)


def _fixes(fine: Predictor, coarse: Predictor, some: np.ndarray, is_exposure: bool) -> bool:
    """Found on some of the rows, and confirmed on all."""
    if len(coarse.levels) >= len(fine.levels):
        return False
    least = _LEAVES_LITTLE if is_exposure else _NEARLY_NESTED if coarse.form == "levels" else 1
    # The few rows of a level that was too rare to show now stand in another.
    strays = fine.fewest - 1 if any(map(joined_name, fine.levels)) else 0
    return all(_lambda(fine.values[rows], coarse.values[rows], strays) >= least for rows in (some, slice(None)))


def _lambda(fine: np.ndarray, coarse: np.ndarray, strays: int) -> float:
    """The share of wrong guesses at `coarse` that knowing `fine` puts right. All, if it leaves only a few `strays`."""
    known = ~np.isnan(fine + coarse)
    distinct, codes = np.unique(coarse[known], return_inverse=True)
    if known.mean() < _COMPLETE or not 1 < len(distinct) <= fine[known].max() + 1:
        return 0
    size = (int(fine[known].max()) + 1) * len(distinct)
    cells = np.bincount(fine[known].astype(np.intp) * len(distinct) + codes, minlength=size).reshape(-1, len(distinct))
    left, wrong = len(codes) - cells.max(axis=1).sum(), len(codes) - cells.sum(axis=0).max()
    return 1 if left <= min(strays, (1 - _LEAVES_LITTLE) * wrong) else float(1 - left / wrong)


def _crossed(fine: Predictor, fixed: list[Predictor]) -> tuple[Predictor, ...]:
    """The two or three columns whose combinations its levels are."""
    few = [p for p in fixed if 1 < len(p.partition) < len(fine.partition)][:MANY_LEVELS]
    for parts in (*combinations(few, 2), *combinations(few, 3)):
        sizes = [len(p.partition) + 1 for p in parts]
        cells = np.ravel_multi_index([p.partition.codes + 1 for p in parts], sizes)[fine.partition.codes >= 0]
        # Flags for single levels make no more combinations than there are flags, and one.
        are_dummies = len(fine.partition) <= sum(sizes) - 2 * len(sizes) + 1
        if (
            len(np.unique(cells)) == len(fine.partition) >= _CROSSED * np.prod(np.subtract(sizes, 1))
            and not are_dummies
        ):
            return parts
    return ()
