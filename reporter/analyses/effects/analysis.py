"""Which design the table has, if any, and the rest of the result brought into line with its effects."""

from collections.abc import Iterator
from dataclasses import dataclass

from reporter.analyses.associations.observed import Observed
from reporter.analyses.effects.change import analyse_change
from reporter.analyses.effects.experiment import Trial, analyse_experiment
from reporter.analyses.effects.switches import change_from_baseline, find_change
from reporter.errors import InputError
from reporter.results.associations import Association
from reporter.results.base import Interval
from reporter.results.drivers import Driver
from reporter.results.effects import Effect, Experiment, Intervention
from reporter.results.findings import Finding
from reporter.results.result import Result
from reporter.settings import Settings
from reporter.study.study import Study

# Beside a treatment, a column gets a chart if it accounts for this share of the variation: Cohen's large effect.
_DOMINANT = 0.25


@dataclass(frozen=True)
class Effects:
    effects: tuple[Effect, ...]
    experiment: Experiment | None = None
    intervention: Intervention | None = None


def estimate_effects(study: Study, settings: Settings) -> Effects | None:
    """A change comes first, since its groups may balance too. Durations and unordered classes have no mean to move."""
    observed = Observed.of(study)
    if study.sample.censored is not None or observed.totals.shape[1] > 1:
        if settings.change:
            raise InputError("--change needs a response that has an average or a rate in each period.")
        return None
    if change := find_change(study, settings):
        if changed := analyse_change(change, observed):
            return Effects((changed[1],), intervention=changed[0])
        if settings.change:
            raise InputError("--change: there are too few periods and units around it to tell an effect from chance.")
        return None
    treatments = list(study.roles.having("treatment"))
    if settings.control is not None:
        treatments = [name for name in treatments if study.roles.of(name).basis == "flag" and study.roles.control(name)]
    if settings.focus:
        treatments = [name for name in treatments if name == study.table.column(settings.focus, "--focus").name]
    change = change_from_baseline(study, treatments[0]) if len(treatments) == 1 else None
    if change and (changed := analyse_change(change, observed)):
        return Effects((changed[1],), intervention=changed[0])
    trial = Trial.of(study, treatments[0], settings.control is not None) if len(treatments) == 1 else None
    found = trial and analyse_experiment(trial, settings.seed)
    if not found and settings.control is not None:
        raise InputError("--control: the arms have too few rows, or too little variation, to be compared.")
    return Effects(found[1], experiment=found[0]) if found else None


def with_effects(result: Result, found: Effects | None) -> Result:
    """The effects answer for the design's columns, so no association, driver or curve may answer otherwise."""
    if found is None or result.explanatory is None:
        return result
    overall, experiment, change = result.explanatory, found.experiment, found.intervention
    lead = (experiment.between or found.effects[experiment.lead - 1]) if experiment else found.effects[0]
    clear = lead.clear or any(effect.clear for effect in found.effects)
    is_cut = experiment and result.response.kind == "ordinal" and not experiment.declared
    if is_cut and not clear and any(a.clear for a in result.associations if a.name == lead.name):
        # One cut of an ordered response must not deny what its whole scale shows.
        return result
    answered = {*change.columns, change.time, change.unit or change.time} if change else {lead.name}
    gone = {a.name for a in result.associations if {a.column, a.through} & answered} | answered

    def rest(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in gone)

    associations = [a for a in result.associations if a.name not in gone]
    named, featured = rest(overall.named), tuple[str, ...]()
    if experiment:
        own = [_as_found(a, experiment, lead, clear) for a in result.associations if a.name == lead.name]
        associations, first = own + associations, tuple(a.name for a in own)
        named = (*first, *named) if clear else named
        shown = {*experiment.factors, *([result.course.name] if result.course and not result.course.is_date else [])}
        shown |= {a.name for a in associations if a.clear and min(a.share or 0, a.own_share or 0) >= _DOMINANT}
        featured = (*first, *(name for name in rest(overall.featured or ()) if name in shown))
    drivers = [driver for driver in result.drivers if driver.name not in gone]
    if clear and (experiment or (change and change.columns)):
        way = "mixed" if len(found.effects) > 1 else "up" if (lead.difference.estimate or 0) > 0 else "down"
        known = (driver for driver in result.drivers if experiment and driver.name == lead.name)
        drivers.insert(0, next(known, Driver(name=lead.name, direction=way)))
    explanatory = {
        "verdict": "clear" if named or clear else "none",
        "named": named,
        "featured": featured,
        "lead": next(iter(featured or named), None),
        "focus": None,
        "interactions": tuple(m for m in overall.interactions if gone.isdisjoint((m.name, m.modifier))),
        **{field: rest(getattr(overall, field)) for field in ("unsettled", "explained_away", "predictive")},
    }
    of_associations = ("few_units", "influential_row", "contrary_rows")
    kept = (f for f in result.findings if f.code not in of_associations or not change or rest(f.columns))
    update: dict[str, object] = {
        "effects": found.effects,
        "experiment": experiment,
        "intervention": change,
        "associations": tuple(associations),
        "explanatory": overall.model_copy(update=explanatory),
        "drivers": tuple(drivers),
        "findings": (*_findings(found), *kept),
    }
    if change or not clear:
        curves = result.explanation and tuple(own for own in result.explanation.effects if own.variable not in gone)
        explanation = result.explanation and result.explanation.model_copy(update={"effects": curves})
        update |= {"explanation": explanation}
    return result.model_copy(update=update | ({"course": None, "segments": None} if change else {}))


def _as_found(association: Association, experiment: Experiment, effect: Effect, clear: bool) -> Association:
    """The treatment's association, as the leading arm against control or its rival."""
    groups = (experiment.arms[experiment.rival], experiment.arms[experiment.lead])
    same = [(g.level, g.value) for g in groups] == [(g.level, g.value) for g in association.groups]
    ratio = association.ratio if same and association.ratio and _agrees(association.ratio, effect.clear) else None
    update = {
        "groups": groups,
        "clear": clear,
        "evidence": "clear" if clear else "none",
        "holds": ("all" if experiment.as_observed else "some") if clear else "unclear",
        "difference": effect.difference,
        "relative": effect.relative,
        "ratio": ratio,
        "told": "difference",
        "unadjusted": association.unadjusted if same else None,
        "mediators": (),
    }
    return association.model_copy(update=update | dict.fromkeys(("explained_by", "reversed_by", "strata", "within")))


def _agrees(ratio: Interval, clear: bool) -> bool:
    return clear != ((ratio.lower or 0) <= 1 <= (ratio.upper or 1))


def _findings(found: Effects) -> Iterator[Finding]:
    if (experiment := found.experiment) and experiment.short is not None:
        columns = [experiment.name, *([experiment.shortfall.name] if experiment.shortfall else [])]
        yield Finding(
            code="uneven_split", severity="critical", columns=columns, values={"sizes": [*experiment.assigned]}
        )
    if (change := found.intervention) and change.parallel == "diverged":
        yield Finding(code="diverged_before", severity="critical", columns=change.columns)
