"""The order of the findings, and which of them page 1 tells in full."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.analyses.associations.assessment import Assessed, Assessor
from reporter.analyses.associations.course import Timeline

MOST_FEATURED = 3
# With so few predictors, each gets a word.
FEW_PREDICTORS = 3
# That stores or states differ is seldom the news, so a column of units counts for this much of its share.
_LISTING = 0.1
# A finding is worth its chart if it weighs this much of the first, which is dominant if the next weighs under this.
_WORTH_A_CHART = 0.03
_DOMINANT = 0.35
# A course without a trend is still news if its ups and downs are this share of the variation.
_SWINGS = 0.1
# The course of a single series always gets its chart, ahead of findings that weigh less than this.
_SERIES = 0.05
# Of such findings only what they add to the others is their own.
_NOT_AS_SEEN = ("reversed", "hidden", "reordered")
# The last report's lead stays while it weighs this much of the best.
_STAYS = 0.7


@dataclass(frozen=True)
class Ranking:
    named: list[Assessed]
    featured: list[Assessed]
    dominant: bool


def rank(found: Sequence[Assessed], assessor: Assessor, timeline: Timeline | None, last_lead: str | None) -> Ranking:
    """The focus comes first, then the findings, then clear gaps that no chart can show."""
    focus = [own for own in found if own.predictor is assessor.focus]
    time = next((own for own in found if timeline and own.predictor is timeline.time), None)
    swings = {time: timeline.variation} if time and timeline and timeline.variation >= _SWINGS else {}
    series = assessor.design.study.series
    is_course = bool(time and time.predictor is assessor.design.trend)
    swings |= {time: _SERIES} if time and is_course and series and series.count == 1 and not swings else {}
    weights = _weights([own for own in found if _can_be_shown(own) or own in swings], assessor, swings, last_lead)
    top = max(weights.values(), default=0)
    worthy = [own for own, weight in weights.items() if weight >= _WORTH_A_CHART * top and own not in focus]
    worthy = worthy[:1] + [own for own in worthy[1:] if own in swings or not _is_slight(own, assessor)]
    featured = [*focus, *worthy][:MOST_FEATURED]
    if time and time not in featured and is_course and (not worthy or time in swings):
        featured = [*featured[: MOST_FEATURED - 1], time]
    featured = list(dict.fromkeys([*featured, *_owed(found, assessor, bool(featured))]))[:MOST_FEATURED]
    clear = [own for own in (*featured, *weights, *found) if own.association.clear]
    ordered = list(weights.values())
    return Ranking(list(dict.fromkeys(clear)), featured, len(worthy) < 2 or ordered[1] < _DOMINANT * ordered[0])


def _can_be_shown(own: Assessed) -> bool:
    found = own.association
    return found.clear and (found.strata is not None if found.holds in ("reversed", "hidden") else True)


def _is_slight(own: Assessed, assessor: Assessor) -> bool:
    first, second = (own.association.within or own.association).groups
    gap = abs((second.observed or 0) - (first.observed or 0))
    return own.association.strata is None and gap < assessor.observed.margin(own.pattern.output) / 2


def _weights(
    findings: list[Assessed], assessor: Assessor, swings: dict[Assessed, float], last_lead: str | None
) -> dict[Assessed, float]:
    """In order. A weight is the mean of a family's importance among all, and what it adds to those before it.

    Time weighs at least the share of the variation that its `swings` account for.
    """
    variance, design = assessor.variance, assessor.design
    for own in findings:
        if own.pattern.within and not own.predictor.levels:
            variance.replace(own.predictor, design.residuals(own.predictor.values, design.unit_of(own.predictor)))
    among = [*assessor.covariates, *design.timed, *(own.predictor for own in findings)]
    importance = variance.importance([p for p in dict.fromkeys(among) if not design.names_units(p)])
    weights: dict[Assessed, float] = {}
    while left := [own for own in findings if own not in weights]:
        before = [own.predictor for own in weights if not design.names_units(own.predictor)][: 2 * MOST_FEATURED]
        scores = {own: variance.gain(own.predictor, before) for own in left}
        scores = {
            own: _LISTING * gain
            if design.names_units(own.predictor)
            else gain / 2
            if own.association.holds in _NOT_AS_SEEN and before
            else (gain + importance[own.predictor]) / 2
            for own, gain in scores.items()
        }
        scores |= {own: max(share, scores[own]) for own, share in swings.items() if own in scores}
        order = sorted(left, key=lambda own: -scores[own])
        staying = [own for own in left if own.predictor.name == last_lead and scores[own] >= _STAYS * scores[order[0]]]
        chosen = staying if staying and not weights else order if len(weights) > MOST_FEATURED else order[:1]
        weights |= {own: scores[own] for own in chosen}
    return weights


def _owed(found: Sequence[Assessed], assessor: Assessor, any_finding: bool) -> list[Assessed]:
    """What a reader would miss though it is no finding: a season, a treatment, the largest gap, each of a few."""
    tested = [own for own in found if own.predictor in assessor.principals]
    treatments = assessor.observed.study.roles.having("treatment")
    owed = [own for own in found if own.predictor is assessor.design.season and own.association.clear]
    owed += [own for own in tested if own.predictor.name in treatments]
    plain = [own for own in tested if not own.predictor.is_listing]
    largest = max(plain, key=lambda own: own.association.share or 0, default=None)
    if largest and largest.association.holds in ("explained", "shadowed", "reversed", "between_units"):
        owed.append(largest)
    if len(tested) <= FEW_PREDICTORS:
        silent = ("negligible", "unclear", "trending")
        hinted = [own for own in plain if (own.association.holds, own.association.evidence) == ("unclear", "possible")]
        owed += [own for own in plain if own.association.holds not in silent or own in hinted]
    if not any_finding and not owed:
        nearest = sorted(plain, key=lambda own: min(own.association.p_alone or 1, own.association.p_value or 1))
        owed += nearest[: FEW_PREDICTORS if len(tested) <= FEW_PREDICTORS else 1]
    return owed
