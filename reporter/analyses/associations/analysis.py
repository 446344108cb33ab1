"""From a study to its associations. docs/methods/findings.md has the method."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reporter.analyses.associations.assessment import Assessed, Assessor
from reporter.analyses.associations.clustering import find_clustering
from reporter.analyses.associations.comparison import LEVEL
from reporter.analyses.associations.course import MOST_TRACKS, Timeline, describe_course
from reporter.analyses.associations.design import FEWEST_TIMES, Design
from reporter.analyses.associations.dummies import find_dummies, with_categories
from reporter.analyses.associations.families import find_families
from reporter.analyses.associations.focus import balance, cut_from
from reporter.analyses.associations.influence import contrary_rows, influential_row
from reporter.analyses.associations.interactions import cross, find_interactions, gaps_in
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.pairs import find_pair
from reporter.analyses.associations.patterns import with_steady_bands
from reporter.analyses.associations.predictors import Predictor, find_predictors, unit_labels, with_named_groups
from reporter.analyses.associations.ranking import Ranking, rank
from reporter.analyses.associations.regressions import (
    Regressions,
    choose_covariates,
    for_tests,
    short_of_separation,
    with_tails_logged,
    without_bends,
)
from reporter.analyses.associations.serial import in_steps, long_run_fields
from reporter.analyses.associations.sizes import size_fields
from reporter.analyses.associations.variance import Variance
from reporter.analyses.survey.scales import find_scales
from reporter.errors import InputError
from reporter.models.inference.layout import Units
from reporter.parallel import progress
from reporter.results.associations import Association, Focus, Modification, Overall
from reporter.results.course import Course
from reporter.results.findings import Finding
from reporter.settings import Settings
from reporter.stats.bands import Partition
from reporter.study.disclosure.cells import bin_points
from reporter.study.encodings.features import columns_of
from reporter.study.roles.clock import traces_path
from reporter.study.study import Study

# Families are sought among so many columns, those with the largest shares, and so many of them are tested.
MOST_SCREENED = 120
MOST_LISTED = 60
FEW_UNITS = 20
_PRIOR = 1.15
_PLAINLY_THERE = 0.001
_MOST_SIZED = 5
_MOST_VISITS = 30
# Groups are series side by side if a time has so many rows, and this share of rows are alone in their group and time.
_SIDE_BY_SIDE, _ONE_EACH = 1.5, 0.95
# A group's own course is no headline if it holds under this share of the rows.
_SIZEABLE = 0.1
_MOST_DIVERGING, _DIVERGING_LEVEL = 3, 0.01
# Strata show a reversed or hidden gap if their mean gap is at least this share of the like-for-like one.
_SHOWN_IN_STRATA = 0.25


@dataclass(frozen=True, eq=False)
class Associations:
    associations: tuple[Association, ...]
    overall: Overall
    course: Course | None
    findings: tuple[Finding, ...]
    dummies: frozenset[str] = frozenset()


def check_focus(study: Study, settings: Settings) -> str | None:
    """The name of the predictor that --focus means."""
    if settings.focus is None:
        return None
    name = study.table.column(settings.focus, "--focus").name
    if name == study.response.name:
        raise InputError(f"--focus: {name!r} is the response. Name the column whose groups you want compared.")
    predictor = next((p for p in find_predictors(study) if p.name == name), None)
    if predictor is None:
        reason = next((c.reason for c in study.data.columns if c.name == name), None)
        why = f"is left out ({reason.replace('_', ' ')})" if reason else "only says which unit or place a row is from"
        advice = " To use it anyway, name it with --keep too." if reason else ""
        raise InputError(f"--focus: {name!r} {why}, so it cannot be compared.{advice}")
    if len(predictor.partition) < 2:
        raise InputError(f"--focus: {name!r} has no two groups of {predictor.fewest} or more rows to compare.")
    return name


def associate(study: Study, settings: Settings, last_lead: str | None = None) -> Associations:
    """Every predictor's association: those of page 1, then the other clear ones, then the rest from the nearest."""
    progress.report("Comparing groups")
    asked = check_focus(study, settings)
    assessor, timeline = plan_tests(study, asked, settings.seed)
    found = assessor.assess_all()
    found = [in_steps(_with_strata(own, found, assessor), assessor) for own in found]
    found = [_with_own_share(own, found, assessor) for own in found]
    ranking = rank(found, assessor, timeline, last_lead)
    rest = sorted(
        found,
        key=lambda own: (
            np.nan_to_num(assessor.tests[own.predictor].alone, nan=1) if own.predictor in assessor.tests else 2
        ),
    )
    ordered = list(dict.fromkeys([*ranking.featured, *ranking.named, *rest]))[:MOST_LISTED]
    fit = assessor.regressions.on(assessor.covariates)
    leading = [own for own in ordered if own.predictor in assessor.tests]
    leading.sort(key=lambda own: not own.association.clear)
    interactions = (
        find_interactions([own.pattern for own in leading], len(ranking.named), fit, assessor.observed) if fit else []
    )
    associations = {own.predictor.name: _sized(own, assessor, at) for at, own in enumerate(ordered)}
    course = None
    if timeline and timeline.time.name in associations:
        name = timeline.time.name
        keys = timeline.allowed_for.columns if timeline.allowed_for else ()
        by = next((p for p in assessor.principals if (p.name,) == keys and p.levels), None)
        by, clear = by or _diverging(timeline.time, ordered, assessor), associations[name].clear
        course, growth = describe_course(timeline, assessor.observed, assessor.design, assessor.regressions, clear, by)
        associations[name] = associations[name].model_copy(update={"growth": growth})
    focus = _focus(ordered[0], assessor, asked is not None) if assessor.focus else None
    overall = _overall(assessor, ranking, ordered, interactions, focus)
    findings = [*_few_units(tuple(associations.values()), study)]
    if ranking.featured and (lead := ranking.featured[0]).predictor.name != (course and course.name):
        findings += filter(None, (check(lead.pattern, assessor.observed) for check in (influential_row, contrary_rows)))
    dummies = frozenset(columns_of(study.sample)).difference(columns_of(assessor.observed.study.sample))
    return Associations(tuple(associations.values()), overall, course, tuple(findings), dummies)


def plan_tests(study: Study, asked: str | None, seed: int) -> tuple[Assessor, Timeline | None]:
    """Decides what is tested, on which scale, and what it is allowed for."""
    study = with_named_groups(with_categories(study, find_dummies(study, asked)))
    observed, variance = Observed.of(study), Variance.of(study, seed)
    everything = find_predictors(study)
    largest = set(sorted(everything, key=lambda p: (p.name != asked, variance.p_value(p)))[:MOST_SCREENED])
    predictors = [
        p if p.name in study.roles.having("time") else with_steady_bands(p, observed, variance)
        for p in everything
        if p in largest and len(p.partition) > 1
    ]
    regressions = Regressions(with_tails_logged(study, predictors, variance), seed, observed.classes)
    design = Design.of(study, regressions.on([]), predictors)
    predictors = [p for p in predictors if p not in design.clocks]
    named = {p.name: p for p in (*predictors, *design.timed)}
    treatments = [named[name] for name in study.roles.having("treatment") if name in named]
    focus = named.get(asked or "") or (treatments[0] if len(treatments) == 1 else None)
    # Whatever rose between two waves of a panel nearly repeats the wave, which must still speak for itself.
    families = find_families(predictors, variance, design, {*treatments, *filter(None, [focus, design.waves])})
    for items in find_scales(study):
        members = [p for p in predictors if p.name in items.names and p is not focus and families.is_free(p)]
        members.sort(key=lambda p: -variance.gain(p))
        for member in members[1:]:
            families.join(member, members[0])
    free = sorted(filter(families.is_free, predictors), key=lambda p: (p is not focus, -_standing(p, study, variance)))
    covariates = choose_covariates(study, [p for p in free[:MOST_LISTED] if not families.stands_apart(p)], variance)
    regressions = replace(regressions, straight=without_bends(free[:MOST_LISTED], covariates, variance))
    covariates = short_of_separation(regressions, covariates, variance)
    tested = for_tests(regressions, free[:MOST_LISTED], [*covariates, *design.timed], variance)
    untested = len(free[MOST_LISTED:]) + len(everything) - len(largest)

    times = (named[name] for name in study.roles.having("time") if name in named and named[name] in free)
    time = design.trend or next((p for p in times if _has_course(p, study)), None)
    timeline = None
    if time and time.is_number and observed.totals.shape[1] == 1 and study.sample.censored is None:
        seasonal = design.season and variance.p_value(design.season, [time]) < LEVEL / 5
        yearly = study.series and study.series.calendar.unit in ("quarter", "month", "week")
        timeline = Timeline.of(time, observed, design, bool(seasonal and yearly), _series_key(time, free))
        timeline = timeline if len(timeline.periods) > 1 else None
    in_logs = timeline and design.trend and timeline.is_exponential and observed.values.min() > 0
    timed = regressions.of_values(np.log(observed.values)) if in_logs else regressions
    principals = free[:MOST_LISTED]
    return Assessor(
        observed, design, variance, families, regressions, timed, tested, principals, covariates, focus, untested
    ), timeline


def _standing(predictor: Predictor, study: Study, variance: Variance) -> float:
    """Of two columns that account for much the same, a category or a trait is seldom the result of a measurement."""
    is_prior = (predictor.form == "levels" and not predictor.is_listing) or study.roles.is_fixed(predictor.name)
    return variance.gain(predictor) * (_PRIOR if is_prior else 1)


def _has_course(time: Predictor, study: Study) -> bool:
    """On a calendar, at set times, or along one path. Other times since some start are a number like any other."""
    count = len(np.unique(time.values))
    is_set = time.form == "dates" or study.roles.is_year(time.name) or count <= _MOST_VISITS
    return count >= FEWEST_TIMES and (is_set or traces_path(time.values, study.sample.y))


def _series_key(time: Predictor, predictors: list[Predictor]) -> Units | None:
    """A few groups that each have about one row at a time, as the events of a yearly race do."""
    times = Units.of((), time.values)
    few = (p for p in predictors if p.form == "levels" and len(p.levels) <= MOST_TRACKS)
    for by in few if _SIDE_BY_SIDE <= times.size <= MOST_TRACKS else ():
        cells = np.unique(times.labels * MOST_TRACKS + by.values)
        if not np.isnan(cells).any() and len(cells) > _ONE_EACH * len(by.values):
            return Units.of((by.name,), by.values)
    return None


def _with_strata(own: Assessed, found: list[Assessed], assessor: Assessor) -> Assessed:
    """A gap that is reversed or hidden can be drawn if it shows within the groups of the one column that masks it."""
    association = own.association
    by = next((other for other in found if other.predictor.name == association.explained_by), None)
    if association.holds not in ("reversed", "hidden") or by is None or not association.difference:
        return own
    cells = cross(own.pattern, by.pattern, association.p_value or 0, assessor.observed)
    if cells is None:
        return own
    a, b = own.pattern.pair
    gaps = np.array(list(gaps_in(cells).values())) * (np.sign(b - a) if own.predictor.is_ordered else 1)
    shares = gaps / (association.difference.estimate or np.inf)
    return own.updated(strata=cells) if shares.mean() >= _SHOWN_IN_STRATA and np.mean(shares > 0) > 0.7 else own


def _with_own_share(own: Assessed, found: list[Assessed], assessor: Assessor) -> Assessed:
    """What a column adds to the one that explains its gap away or, if it is a finding, to all the covariates."""
    if own.association.holds in ("explained", "shadowed"):
        given = [other.predictor for other in found if other.predictor.name == own.association.explained_by]
    elif own.association.clear:
        given = assessor.others(own.predictor)
    elif own.association.evidence == "none" and own.predictor in assessor.covariates and not own.association.units:
        # A gap between rows that least squares finds is not declared absent because a more cautious test does not.
        plain = assessor.variance.p_value(own.predictor, assessor.others(own.predictor)) < _PLAINLY_THERE
        return own.updated(evidence="possible") if plain and own.association.holds == "unclear" else own
    else:
        return own
    return own.updated(own_share=assessor.variance.gain(own.predictor, given))


def _sized(own: Assessed, assessor: Assessor, place: int) -> Association:
    if place >= _MOST_SIZED or (own.association.evidence == "none" and own.predictor is not assessor.focus):
        return own.association
    if own.predictor in assessor.cointegrated:
        return own.association.model_copy(update=long_run_fields(own.predictor, assessor))
    others = assessor.others(own.predictor)
    fields = size_fields(own.pattern, others, assessor.observed, assessor.design, assessor.regressions)
    return own.association.model_copy(update=fields)


def _diverging(time: Predictor, found: list[Assessed], assessor: Assessor) -> Predictor | None:
    """The category whose groups take clearly different courses, of the first few that could."""
    few = [
        own.predictor
        for own in found
        if own.predictor in assessor.principals and own.predictor.form in ("levels", "ordered", "flag")
        if 1 < len(own.pattern.groups) <= MOST_TRACKS
        if np.sort(own.predictor.partition.counts)[-2] >= _SIZEABLE * len(own.predictor.values)
    ][:_MOST_DIVERGING]
    fits = {p: assessor.regressions.on([p, time]) for p in few}
    tested = {
        p: fit.interaction(p.keys[0], time.keys[0])
        for p, fit in fits.items()
        if fit and assessor.regressions.contrasts(fit, p) and assessor.regressions.contrasts(fit, time)
    }
    return min((p for p in tested if tested[p] < _DIVERGING_LEVEL / len(few)), key=tested.__getitem__, default=None)


def _focus(own: Assessed, assessor: Assessor, asked: bool) -> Focus:
    predictor, mediators = own.predictor, own.association.mediators
    # A treatment's gap that shows only once a likely result of it is held fixed is made by holding that fixed.
    total, is_made = None, not asked and own.association.holds == "hidden"
    if mediators:
        others = [p for p in assessor.others(predictor) if p.name not in mediators]
        p_value = assessor.p_value(predictor, others)
        tests = replace(assessor.tests[predictor], adjusted=p_value, clear_adjusted=p_value < LEVEL)
        found = assessor.assess(predictor, tests, others)
        total = found.association if found.pattern.pair == own.pattern.pair or is_made else None
    roles = assessor.observed.study.roles
    return Focus(
        name=predictor.name,
        asked=asked,
        balance=balance(own.pattern, [p for p in assessor.principals if p is not predictor], assessor.observed),
        without_mediators=total,
        cut_from=cut_from(own.pattern, assessor.principals),
        is_mediated=bool(total) and (is_made or all(map(roles.is_later, mediators))),
    )


def _overall(
    assessor: Assessor, ranking: Ranking, found: list[Assessed], interactions: list[Modification], focus: Focus | None
) -> Overall:
    observed, fit = assessor.observed, assessor.regressions.on(assessor.covariates)
    sample = observed.study.sample
    featured, named = ([own.predictor.name for own in part] for part in (ranking.featured, ranking.named))
    units = [name for stratum in observed.study.design.strata for name in stratum.columns]
    units += [name for fixed in assessor.design.units for name in fixed.columns] + [
        *observed.study.roles.having("unit")
    ]
    is_serial = observed.study.in_row_order
    fields: dict[str, Any] = {}
    for own in found:
        if own.predictor.form == "location" and own.association.clear:
            values = observed.totals[:, own.pattern.output] / np.maximum(observed.sizes, 1e-300)
            east, north = own.predictor.values.T
            fields["map"] = bin_points(east, north, sample.min_count, means={"observed": values})
    if observed.totals.shape[1] == 1:
        whole = Partition(np.zeros(len(sample), np.int32), ({},))
        fields |= {"everyone": observed.groups(whole, 0, sample.units)[0], "margin": observed.margin()}
    return Overall(
        verdict="clear" if named else "none",
        rows=len(fit.rows) if fit else len(sample),
        tested=len(assessor.tests) + assessor.untested,
        adjusted=any(not np.isnan(tests.alone) for tests in assessor.tests.values()),
        alone=len(assessor.covariates) < 2,
        named=named,
        featured=featured,
        dominant=ranking.dominant,
        unsettled=[name for name in featured if name not in named],
        lead=next(iter(featured), None),
        explained_away=[own.predictor.name for own in found if own.association.holds in ("explained", "shadowed")],
        sisters=[p.name for p in sorted(assessor.families.sisters, key=lambda p: (-assessor.variance.gain(p), p.name))],
        is_serial=is_serial,
        unit_labels=sorted(unit_labels(observed.study)),
        nouns={name: noun for name in units if (noun := observed.study.roles.noun(name))},
        interactions=interactions,
        focus=focus,
        measure=observed.measure,
        ratio_of=observed.ratio_of,
        per=observed.per,
        milestone=observed.milestone,
        median=observed.median,
        pile=observed.pile,
        logarithm=observed.logarithm,
        pair=None if focus or observed.logarithm or is_serial else find_pair(assessor.principals, observed),
        clustering=find_clustering(observed),
        cut=sample.classes[observed.classes[0]] if observed.classes else None,
        **fields,
    )


def _few_units(associations: tuple[Association, ...], study: Study) -> tuple[Finding, ...]:
    """One finding for each set of units that some columns vary between, where the rows far outnumber them."""
    columns: dict[tuple[tuple[str, ...], int], list[str]] = {}
    for found in associations:
        if found.units and found.units < min(FEW_UNITS, len(study.sample) / 2) and found.name not in found.unit_columns:
            columns.setdefault((found.unit_columns, found.units), []).append(found.column)
    return tuple(
        Finding(code="few_units", severity="critical", columns=names, values={"units": units, "by": list(by)})
        for (by, units), names in columns.items()
    )
