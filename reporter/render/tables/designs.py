"""Tables of an experiment, a change or a survey."""

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label
from reporter.render.text import groups
from reporter.render.text.phrases import Phrases
from reporter.results.associations import Form, Group
from reporter.results.base import Interval
from reporter.results.effects import Effect, Experiment, Heterogeneity, Intervention
from reporter.results.page import Place
from reporter.results.survey import Survey


def arms(names: Names, experiment: Experiment) -> ReportTable:
    effects = [None, *names.result.effects]
    rows = [
        (
            _named(names, experiment.name, experiment.form, arm),
            arm.rows,
            _level(names, arm.observed),
            *_effect(names, own),
        )
        for arm, own in zip(experiment.arms, effects, strict=True)
    ]
    columns = [col("designs.group"), col("designs.size", "count"), _level_column(names, "observed")]
    return ReportTable([*columns, *_effect_columns(names)], rows)


def segments(names: Names, found: Heterogeneity) -> ReportTable:
    rows = [
        (_named(names, found.name, found.form, own.group), own.group.rows, *_difference(names, own.difference))
        for own in found.segments
    ]
    return ReportTable([col("designs.group"), col("designs.size", "count"), *_effect_columns(names)[:2]], rows)


def change(names: Names, found: Intervention) -> ReportTable:
    row = (_level(names, found.observed), _level(names, found.expected), *_effect(names, names.result.effects[0]))
    columns = [_level_column(names, "observed"), _level_column(names, "expected"), *_effect_columns(names)]
    return ReportTable(columns, [row])


def _named(names: Names, name: str, form: Form, group: Group) -> str:
    return Phrases(names).text(Place(name=name, form=form, group=group))


def _is_share(names: Names) -> bool:
    return bool(names.result.explanatory and names.result.explanatory.is_share)


def _level_column(names: Names, key: str) -> ReportColumn:
    return col(f"designs.{key}", "percent", 1) if _is_share(names) else col(f"designs.{key}", "number")


def _level(names: Names, value: float | None) -> float | None:
    return value if value is None or _is_share(names) else value * groups.measure(names)[1]


def _effect_columns(names: Names) -> list[ReportColumn]:
    return [
        col("designs.points" if _is_share(names) else "designs.effect", "signed"),
        col("common.interval", "span"),
        col("designs.relative", "percent"),
        col("common.interval", "percent_span"),
        col("designs.verdict"),
    ]


def _difference(names: Names, found: Interval) -> tuple[float, tuple[float, float]]:
    scale = groups.measure(names)[1]
    estimate, lower, upper = (scale * (value or 0) for value in (found.estimate, found.lower, found.upper))
    return estimate, (lower, upper)


def _effect(names: Names, effect: Effect | None) -> tuple[object, ...]:
    if effect is None:
        return (None,) * 5
    verdict = label("designs.clear" if effect.clear else "designs.unclear")
    return (
        *_difference(names, effect.difference),
        effect.relative and effect.relative.estimate,
        effect.relative,
        verdict,
    )


def families(names: Names, found: Survey) -> ReportTable:
    rows = [
        (
            family.theme or names.label(family.items[0]),
            "; ".join(names.label(name) + " (−)" * (name in family.reversed) for name in family.items),
            family.alpha,
            *_difference(names, family.slope),
            label("designs.clear" if family.clear else "designs.unclear"),
        )
        for family in found.families
    ]
    columns = [col("designs.family"), col("designs.items"), col("designs.alpha", "number", 2)]
    sizes = [col("designs.slope", "signed"), col("common.interval", "span"), col("designs.verdict")]
    return ReportTable([*columns, *sizes], rows)
