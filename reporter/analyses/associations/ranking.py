"""The order of the findings, and which of them page 1 tells in full."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.analyses.associations.assessment import Assessed, Assessor
from reporter.analyses.associations.comparison import LEVEL
from reporter.analyses.associations.course import Timeline
from reporter.analyses.associations.predictors import Predictor

MOST_FEATURED = 3
# With so few predictors, each gets a word.
FEW_PREDICTORS = 3
# That stores or states differ is seldom the news, so a column of units counts for this much of its share.
_UNITS = 0.1
# Any other long list has many ways to differ, and two of its levels say little of them.
_LISTING = 0.5
# A finding is worth its chart if it weighs this much of the first, which is dominant if the next weighs under this.
_WORTH_A_CHART = 0.03
_DOMINANT = 0.35
# A course without a trend is still news if its ups and downs are this share of the variation.
_SWINGS = 0.1
# A notable course always gets its chart, ahead of findings that weigh less than this.
_SERIES = 0.05
# Of such findings only what they add to the others is their own.
_NOT_AS_SEEN = ("reversed", "hidden", "reordered")
_WORTH_EXPLAINING, _WORTH_TURNING = 0.1, 0.015
# A chart that zigzags must weigh this much of the first, and one that overlaps others must add this much of its own.
_WORTH_A_ZIGZAG, _ADDED = {"uneven": 1, "wavering": 0.1}, 0.05
# The last report's lead stays while it weighs this much of the best.
_STAYS = 0.7
_TIED = 0.88
# A link is close from this share of the variation.
_CLOSE = 0.5
# The ends of a long list are mostly chance unless one of them has this many rows.
_ROWS_IN_LIST = 15


@dataclass(frozen=True)
class Ranking:
    named: list[Assessed]
    featured: list[Assessed]
    dominant: bool


def rank(found: Sequence[Assessed], assessor: Assessor, timeline: Timeline | None, last_lead: str | None) -> Ranking:
    """The focus comes first, then the findings, then clear gaps that no chart can show."""
    focus = [own for own in found if own.predictor is assessor.focus]
    time = next((own for own in found if timeline and own.predictor is timeline.time), None)
    swings = {time: least} if time and timeline and (least := _least_weight(time, timeline, assessor)) else {}
    shown = [own for own in found if _can_be_shown(own) or own in swings]
    weights, importance = _weights(shown, assessor, swings, last_lead)
    top = max(weights.values(), default=0)
    worthy = [own for own, weight in weights.items() if weight >= _WORTH_A_CHART * top and own not in focus]
    worthy = [
        own
        for at, own in enumerate(worthy)
        if not at or own in swings or _adds_to(worthy[:at], own, weights[own] / top, assessor)
    ]
    featured = [*focus, *worthy][:MOST_FEATURED]
    if time in swings and time and time not in featured:
        featured = [*featured[: MOST_FEATURED - 1], time]
    featured = list(dict.fromkeys([*featured, *_owed(found, assessor, bool(featured))]))[:MOST_FEATURED]
    if time and not featured and time.predictor is assessor.design.trend:
        featured = [time]
    if time in featured[:1] and assessor.observed.study.in_row_order:
        # A time that is only supposed does not lead ahead of a close link.
        featured.sort(key=lambda own: own is time or not own.association.clear or (own.association.share or 0) < _CLOSE)
    clear = [own for own in (*featured, *weights, *found) if own.association.clear]
    dominant = all(importance[own] < _DOMINANT * importance[worthy[0]] for own in worthy[1:MOST_FEATURED])
    return Ranking(list(dict.fromkeys(clear)), featured, dominant)


def _least_weight(time: Assessed, timeline: Timeline, assessor: Assessor) -> float:
    """A course is news if it has a shape, if its ups and downs are large, or if a single series wanders."""
    series = assessor.design.study.series
    followed = time.predictor is assessor.design.trend
    notable = followed and (timeline.moves or (series and series.count == 1 and timeline.wanders))
    return max(timeline.variation * (timeline.variation >= _SWINGS), _SERIES * bool(notable))


def _can_be_shown(own: Assessed) -> bool:
    found = own.association
    return found.clear and (not _is_turned(own) or (found.strata is not None and not _is_slight(own)))


def _is_turned(own: Assessed) -> bool:
    return own.association.holds in ("reversed", "hidden")


def _is_slight(own: Assessed) -> bool:
    """Among columns that nearly repeat one another, one often turns round, and adds next to nothing by it."""
    return _is_turned(own) and (own.association.own_share or 0) < _WORTH_TURNING


def _adds_to(before: list[Assessed], own: Assessed, weight: float, assessor: Assessor) -> bool:
    """Not if its gap is slight or rests on tiny groups, repeats an earlier finding, or is small and hard to tell."""
    found = own.association
    if found.holds == "entangled" and any(other.predictor.name == found.together[0] for other in before):
        return False
    if own.predictor.is_listing and max(group.rows for group in found.groups) < _ROWS_IN_LIST and weight < 1 / 2:
        return False
    if found.holds in _NOT_AS_SEEN and weight < _WORTH_EXPLAINING:
        return False
    if own.predictor.is_number and weight < _WORTH_A_ZIGZAG.get(found.shape, 0) and found.strata is None:
        return False
    if own.predictor.is_listing and any(other.predictor.is_listing for other in before):
        return False
    if found.holds == "reordered" and found.shape in ("hump", "dip"):
        return False
    added = assessor.variance.gain(own.predictor, [other.predictor for other in before])
    if found.holds in ("unsure", "entangled", "reordered") and added < _ADDED * (found.share or 0):
        return False
    return found.strata is not None or _margins(own, assessor) >= (1 if found.within else 1 / 2)


def _margins(own: Assessed, assessor: Assessor) -> float:
    """The quoted gap, in units of what is negligible. A link between steps has been sized against the steps."""
    if own.association.steps:
        return 1
    first, second = (own.association.within or own.association).groups
    return abs((second.observed or 0) - (first.observed or 0)) / (assessor.observed.margin(own.pattern.output) or 1)


def _weights(
    findings: list[Assessed], assessor: Assessor, swings: dict[Assessed, float], last_lead: str | None
) -> tuple[dict[Assessed, float], dict[Assessed, float]]:
    """The weights in order, and the importances. A weight is the mean of a family's importance among all, and what it
    adds to those before it. Of nearly equal weights, the one that is surest like for like goes first.
    """
    variance, design = assessor.variance, assessor.design
    for own in findings:
        if own.pattern.within and not own.predictor.levels:
            variance.replace(own.predictor, design.residuals(own.predictor.values, design.unit_of(own.predictor)))
    among = [*assessor.covariates, *design.timed, *(own.predictor for own in findings)]
    shares = variance.importance([p for p in dict.fromkeys(among) if not design.names_units(p)])
    keys = {*design.study.roles.having("unit"), *(design.study.series.keys if design.study.series else ())}
    listed = {
        own: (_UNITS if own.predictor.column in keys else _LISTING) * (own.association.share or 0) for own in findings
    }
    importance = {own: max(shares.get(own.predictor, listed[own]), swings.get(own, 0)) for own in findings}

    def weight(own: Assessed, before: list[Predictor]) -> float:
        if design.names_units(own.predictor):
            return importance[own]
        unseen = own.association.holds in _NOT_AS_SEEN or (own.association.p_alone or 0) > LEVEL
        unseen |= own.association.holds == "unsure" and (own.association.p_value or 0) > 2 * LEVEL
        gain = variance.gain(own.predictor, before)
        lost = unseen and (bool(before) or own.association.holds == "reordered")
        return max((gain + (0 if lost else importance[own])) / 2, swings.get(own, 0))

    weights: dict[Assessed, float] = {}
    while left := [own for own in findings if own not in weights]:
        before = [own.predictor for own in weights if not design.names_units(own.predictor)]
        # A number waits for its step, which says the same more simply.
        waiting = {assessor.families.steps.get(own.predictor) for own in left}
        scores = {own: weight(own, before) * (own.predictor not in waiting) for own in left}
        order = sorted(left, key=lambda own: -scores[own])
        best = scores[order[0]]
        staying = [own for own in left if own.predictor.name == last_lead and scores[own] >= _STAYS * best]
        surest = min(
            (own for own in order if scores[own] >= _TIED * best), key=lambda own: own.association.p_value or 0
        )
        chosen = staying if staying and not weights else order if len(weights) > MOST_FEATURED else [surest]
        weights |= {own: scores[own] for own in chosen}
    return weights, importance


def _owed(found: Sequence[Assessed], assessor: Assessor, any_finding: bool) -> list[Assessed]:
    """What a reader would miss though it does not lead: a season, a treatment, the largest gap, each of a few."""
    roles = assessor.observed.study.roles
    found = [own for own in found if not (any_finding and own.association.within and _margins(own, assessor) < 1 / 3)]
    tested = [own for own in found if own.predictor in assessor.principals]
    owed = [own for own in found if own.predictor is assessor.design.season and own.association.clear]
    owed += [own for own in tested if own.association.steps and own.association.clear][:1]
    owed += [own for own in tested if own.predictor.name in roles.having("treatment")]
    waves = (own for own in tested if own.predictor is assessor.design.waves)
    owed += [own for own in waves if (own.association.p_alone or 1) < LEVEL and _margins(own, assessor) >= 1]
    plain = [own for own in tested if not (own.predictor.is_listing or (any_finding and _is_slight(own)))]
    largest = max(plain, key=lambda own: own.association.share or 0, default=None)
    steady = largest and largest.association.shape not in ("hump", "dip", "uneven")
    if largest and steady and largest.association.holds in ("explained", "shadowed", "reversed", "between_units"):
        owed.append(largest)
    nearest = sorted(plain, key=lambda own: 1 if own.association.p_alone is None else own.association.p_alone)
    hinted = [own for own in nearest if own.association.holds == "unclear" and (own.association.p_alone or 1) < LEVEL]
    if len(tested) <= FEW_PREDICTORS:
        # Beside a finding, a doubtful gap gets a chart only if it is large, and there like for like too.
        sure = [
            own for own in hinted if (own.association.p_value or 0) < LEVEL and (own.association.share or 0) > _SWINGS
        ]
        hinted = sure if any_finding else hinted
        turned = [
            own for own in plain if own.association.gap == "reversed" and own.association.shape in ("steady", "levels")
        ]
        owed += [own for own in plain if own in hinted or own.association.clear or own in turned]
        owed += [own for own in plain if own.association.holds == "explained" and not own.predictor.is_number]
    if not any_finding and not owed:
        unclear = [own for own in nearest if own.association.holds != "trending"]
        unclear.sort(key=lambda own: min(group.rows for group in own.association.groups) < _ROWS_IN_LIST / 2)
        owed += hinted[:2] or unclear[: 2 if len(tested) <= 2 else 1]
    return owed
