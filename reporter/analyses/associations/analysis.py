"""From a study to its associations. docs/methods/findings.md has the method."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.associations import naming
from reporter.analyses.associations.comparison import LEVEL, Compared, Comparer
from reporter.analyses.associations.focus import balance
from reporter.analyses.associations.interactions import find_interactions
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.overlap import ENTANGLED, Overlap, choose_speakers
from reporter.analyses.associations.subjects import (
    Subject,
    added_subjects,
    find_subjects,
    unit_labels,
    with_months_as_levels,
)
from reporter.errors import InputError
from reporter.models.inference.fitting import fit_regression
from reporter.models.inference.regression import Regression
from reporter.models.inference.terms import Key
from reporter.parallel import progress
from reporter.results.associations import Association, Focus, Overall
from reporter.results.findings import Finding
from reporter.settings import Settings
from reporter.stats.multiplicity import holm
from reporter.study.disclosure.cells import bin_points
from reporter.study.study import Study

MOST_LISTED = 60
# The chance of naming any column when none matters. The rest of 5% is left for shared findings and for prediction.
FAMILY_LEVEL = 0.045
SHARED_LEVEL = 0.003
# The part of a number's level that is spent on a straight trend, the rest going to its whole curve.
STRAIGHT_SHARE = 0.88
# The textbook limit, beyond which a column is nearly a combination of the others.
MOST_INFLATION = 10
FEW_UNITS = 20
_SHARED_CANDIDATES = 3
_MOST_UNSETTLED = 3


@dataclass(frozen=True, eq=False)
class Associations:
    """`fit` is the regression that they come from, if the table allows one."""

    associations: tuple[Association, ...]
    overall: Overall
    findings: tuple[Finding, ...]
    fit: Regression | None


def check_focus(study: Study, settings: Settings) -> str | None:
    """The name of the subject that --focus means."""
    if settings.focus is None:
        return None
    name = study.table.column(settings.focus, "--focus").name
    if name == study.response.name:
        raise InputError(f"--focus: {name!r} is the response. Name the column whose groups you want compared.")
    subject = next((s for s in find_subjects(study) if s.name == name), None)
    if subject is None:
        reason = next((c.reason for c in study.data.columns if c.name == name), None)
        why = f"is left out ({reason.replace('_', ' ')})" if reason else "only says which unit or place a row is from"
        advice = " To use it anyway, name it with --keep too." if reason else ""
        raise InputError(f"--focus: {name!r} {why}, so it cannot be compared.{advice}")
    if len(subject.partition) < 2:
        raise InputError(f"--focus: {name!r} has no two groups of {subject.fewest} or more rows to compare.")
    return name


def associate(study: Study, settings: Settings) -> Associations:
    """Every predictor's association: the focus first, then the clear ones from the strongest, then the rest."""
    progress.report("Comparing groups")
    focus = check_focus(study, settings)
    subjects = find_subjects(study, focus)
    overlap = Overlap.of(study, settings.seed)
    subjects = choose_speakers(subjects, overlap, focus)
    regressions = _Regressions(
        with_months_as_levels(study, subjects), Observed.of(study), subjects, focus, settings.seed
    )
    comparer = regressions.without([])
    subjects = subjects + (added_subjects(study, comparer.fit) if comparer.fit else [])
    p_values, passed = _tests(subjects, comparer)
    comparers = dict.fromkeys(subjects, comparer)
    # A needless column that the others all but determine blurs every one of them.
    speakers = [s for s in subjects if not s.through]
    needless = [s for s in speakers if s.form == "bands" and s not in passed and s.name != focus]
    if comparer.fit and (derived := overlap.derived(speakers, needless)):
        regressions = replace(regressions, left_out=(derived.name,))
        comparers |= dict.fromkeys((s for s in subjects if s is not derived), comparer := regressions.without([]))
        refitted, passed = _tests([s for s in subjects if s is not derived], comparer)
        p_values |= refitted
    fit = comparer.fit
    family = [s for s in subjects if s.name != focus and not np.isnan(p_values[s])]
    ranks = {subject: at for at, subject in enumerate(overlap.ranked(subjects))}
    leading = {s for s, at in ranks.items() if at < _SHARED_CANDIDATES}
    order = sorted(
        subjects,
        key=lambda s: (s.name != focus, s not in leading, np.nan_to_num(p_values[s], nan=2), ranks.get(s, 0)),
    )
    listed = [s for s in order[:MOST_LISTED] if len(s.partition) > 1]
    compared = [comparers[s].compare(s, p_values[s], s in passed) for s in listed]
    # Any two series that drift are correlated, so leaving one out would hand its chance likeness to the other.
    if study.plan.record.related_by != "time":
        compared = _with_shared(compared, overlap, regressions, len(family))
    compared.sort(key=lambda c: (c.subject.name != focus, *_precedence(c)))

    named = _named(compared)
    unsettled = _unsettled(compared, named, focus, study)
    treatments = {c.subject.name for c in compared if _is_treatment(c.association)}
    overall = Overall(
        verdict="clear" if any(c.association.clear for c in compared) else "shared" if named else "none",
        rows=len(fit.rows) if fit else len(study.sample),
        tested=len(family) + bool(focus),
        adjusted=fit is not None,
        alone=sum(not s.through for s in subjects) == 1,
        named=named,
        unsettled=unsettled,
        lead=focus or next(iter(sorted(named + unsettled, key=lambda name: name not in treatments)), None),
        explained_away=_explained_away(compared, ranks, [*named, *unsettled, focus], study),
        unit_labels=sorted(unit_labels(study)),
        interactions=find_interactions(compared, fit, comparer.observed) if fit else (),
        focus=_focus(compared[0], subjects, regressions) if focus else None,
        **_scale(comparer.observed, compared),
    )
    associations = tuple(c.association for c in compared)
    return Associations(associations, overall, _few_units(associations, study), fit)


@dataclass(frozen=True, eq=False)
class _Regressions:
    study: Study
    observed: Observed
    subjects: list[Subject]
    focus: str | None
    seed: int
    left_out: tuple[str, ...] = ()

    def without(self, names: list[str]) -> Comparer:
        """The regression on every column but these and those that are spoken for."""
        variables, record = self.study.sample.variables, self.study.plan.record
        left_out = {*names, *self.left_out, *(subject.name for subject in self.subjects if subject.through)}
        only = [j for j, variable in enumerate(variables) if variable.name not in left_out]
        focus = tuple(j for j in only if variables[j].name == self.focus)
        fit = fit_regression(self.study, self.seed, focus, only)
        called: dict[Key, str] = {j: variable.name for j, variable in enumerate(variables)}
        called |= {key: s.name for s in self.subjects if s.form == "location" for key in s.keys}
        added = fit.added if fit else ()
        called |= {key: key.removeprefix("units:") for key in added if key.startswith("units:")}
        called |= {key: record.columns[0] for key in added if key in ("trend", "season")}
        return Comparer(self.observed, fit, called, self.focus)


def _tests(subjects: list[Subject], comparer: Comparer) -> tuple[dict[Subject, float], set[Subject]]:
    """Each subject's p-value, and those that pass: the focus alone, and the others by Holm's method."""
    p_values = {subject: _p_value(subject, comparer) for subject in subjects}
    family = [s for s in subjects if s.name != comparer.focus and not np.isnan(p_values[s])]
    rejected = holm(np.array([p_values[s] for s in family]), FAMILY_LEVEL)
    passed = {subject for subject, ok in zip(family, rejected, strict=True) if ok}
    return p_values, passed | {s for s in subjects if s.name == comparer.focus and p_values[s] < LEVEL}


def _p_value(subject: Subject, comparer: Comparer) -> float:
    """Bonferroni's bound over the tests that can show the subject; NaN if it has none."""
    fit = comparer.fit
    if fit is None or not subject.keys or any(k not in fit.included and k not in fit.added for k in subject.keys):
        return np.nan
    if subject.through:
        terms = comparer.terms(subject)
        if terms is None or len(subject.partition) < 2:
            return np.nan
        effects = terms.parts[:, 0]
        pairs = len(effects) * (len(effects) - 1) / 2 * fit.outputs
        return min(1, pairs * terms.contrast(int(effects.argmin()), int(effects.argmax()), 0).p_value[0])
    found = []
    for key in subject.keys:
        curved = (subject.is_ordered or subject.form == "location") and fit.coefficients(key).shape[1] > 1
        straight = fit.test(key, straight=True) / STRAIGHT_SHARE if curved else np.nan
        found += [straight, fit.test(key) / (1 - STRAIGHT_SHARE if np.isfinite(straight) else 1)]
    return float(np.minimum(1, len(subject.keys) * np.fmin.reduce(found)))


def _with_shared(compared: list[Compared], overlap: Overlap, regressions: _Regressions, tested: int) -> list[Compared]:
    """Correlated columns can each look needless while the others are there, though together they clearly matter.

    Of those most related to the response, the one that came nearest is tested without the others.
    If it was nearly a combination of them anyway,
    it then speaks for them, as a near-duplicate does. Otherwise it keeps its own wide interval.
    """
    found = {c.subject: c for c in compared}
    speakers = [s for s in found if not s.through and s.name not in (regressions.focus, *regressions.left_out)]
    candidates = overlap.ranked(speakers)[:_SHARED_CANDIDATES]
    for lead in sorted(candidates, key=lambda s: found[s].association.p_value or 1):
        own = found[lead].association
        unclear = [s for s in speakers if not (found[s].association.clear or found[s].association.through)]
        rivals = [
            s for s in overlap.near(lead, {s.name: s for s in unclear}, ENTANGLED) if not found[s].association.shared
        ]
        if (
            lead not in unclear
            or not rivals
            or (own.gap == "gone" and own.explained_by not in [s.name for s in unclear])
        ):
            continue
        comparer = regressions.without([s.name for s in rivals])
        p_value = _p_value(lead, comparer)
        if not p_value * tested < SHARED_LEVEL:
            continue
        alone = comparer.compare(lead, p_value, True)
        together = (*(s.name for s in rivals), *lead.together)
        if overlap.inflation(lead, speakers) > MOST_INFLATION:
            found[lead] = alone.updated(together=together, nested=False)
        else:
            kept = replace(found[lead], strength=alone.strength)
            found[lead] = kept.updated(
                together=together,
                nested=False,
                shared=True,
                gap="same",
                explained_by=None,
                direction=alone.association.direction,
            )
        found |= {s: found[s].updated(through=lead.name) for s in rivals}
    return list(found.values())


def _precedence(compared: Compared) -> tuple[bool, float]:
    found = compared.association
    if found.clear or found.shared:
        return False, -compared.strength
    return True, 2 if found.p_value is None else found.p_value


def _named(compared: list[Compared]) -> list[str]:
    """A treatment is what a study is about, so it comes first. No column is told beside its speaker."""
    told = [c.association for c in compared if c.association.clear or c.association.shared]
    names = {found.name for found in told}
    return [a.name for a in sorted(told, key=lambda a: not _is_treatment(a)) if a.through not in names]


def _is_treatment(found: Association) -> bool:
    return naming.is_treatment(found.name) or any(naming.is_control(group.level or "") for group in found.profile)


def _unsettled(compared: list[Compared], named: list[str], focus: str | None, study: Study) -> list[str]:
    """A treatment always gets its answer. With no finding, the nearest column shows how large one could still be."""
    rest = [c.association for c in compared if c.subject.name not in (*named, focus) and not c.association.through]
    rest = [found for found in rest if found.difference or found.ratio]
    asked = [a.name for a in rest if _is_treatment(a) or (a.units or FEW_UNITS) < FEW_UNITS]
    if named or focus or asked or study.plan.record.related_by == "time":
        return asked[:_MOST_UNSETTLED]
    return [found.name for found in rest if _could_be_nothing(found)][:1]


def _could_be_nothing(found: Association) -> bool:
    limits, nothing = (found.ratio, 1) if found.ratio else (found.difference, 0)
    return bool(limits and (limits.lower or 0) <= nothing <= (limits.upper or 0))


def _explained_away(
    compared: list[Compared], ranks: dict[Subject, int], told: list[str | None], study: Study
) -> list[str]:
    """Plain observed gaps that a reader would miss: those that go with a finding, and those of the leading columns.

    Any two series that drift show such a gap, so in time order only the trend itself is told.
    """
    clock = study.plan.record.columns if study.plan.record.related_by == "time" else ()
    return [
        c.subject.name
        for c in sorted(compared, key=lambda c: ranks.get(c.subject, len(ranks)))
        if c.plain and c.subject.name not in told and not c.association.through and not c.association.units
        if (c.association.gap == "gone" and c.association.explained_by and c.association.explained_by in told)
        or (ranks.get(c.subject, len(ranks) + _SHARED_CANDIDATES) < _SHARED_CANDIDATES and not clock)
        or c.subject.name in clock
    ]


def _focus(focus: Compared, subjects: list[Subject], regressions: _Regressions) -> Focus:
    subject, mediators = focus.subject, list(focus.association.mediators)
    total = None
    if mediators and (len(subject.partition) == 2 or focus.pair == (0, len(subject.partition) - 1)):
        comparer = regressions.without(mediators)
        p_value = _p_value(subject, comparer)
        found = comparer.compare(subject, p_value, p_value < LEVEL)
        total = found.association if found.pair == focus.pair else None
    others = [other for other in subjects if other is not subject]
    return Focus(name=subject.name, balance=balance(focus, others, regressions.observed), without_mediators=total)


def _scale(observed: Observed, compared: list[Compared]) -> dict[str, object]:
    """What the observed figures are, and their map if location is a finding."""
    sample = observed.study.sample
    fields: dict[str, object] = {"measure": observed.measure, "ratio_of": observed.ratio_of, "per": observed.per}
    fields["milestone"] = observed.milestone
    if observed.classes:
        fields["cut"] = sample.classes[observed.classes[0]]
    for found in compared:
        if found.subject.form == "location" and found.association.clear:
            values = observed.totals[:, found.output] / np.maximum(observed.sizes, 1e-300)
            east, north = found.subject.values.T
            fields["map"] = bin_points(east, north, sample.min_count, means={"observed": values})
    return fields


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
