"""The drivers: the columns that speak for page 1's findings, in its order, and then the other clear ones."""

from reporter.analyses.associations.analysis import Associations
from reporter.results.drivers import Driver, Explanation
from reporter.results.result import Result


def with_associations(result: Result, found: Associations) -> Result:
    """The result, whose drivers so far are those of prediction. Any that no finding accounts for is `predictive`."""
    overall, by_name = found.overall, {association.name: association for association in found.associations}
    drivers: dict[str, Driver] = {}
    for association in map(by_name.__getitem__, overall.named):
        drivers.setdefault(association.column, Driver(name=association.column, direction=association.direction))
    in_time = result.validation.related_by == "time"
    accounted_for = {
        a.column for a in found.associations if a.units or in_time or a.holds not in ("unclear", "negligible")
    }
    settled = {*drivers, *overall.unit_labels, *result.validation.columns, *accounted_for, *found.dummies}
    predictive = tuple(driver.name for driver in result.drivers if driver.name not in settled)
    located = result.validation.columns if any(a.form == "location" and a.clear for a in found.associations) else ()
    nested = {a.column for a in found.associations if a.nested}
    shown = {*drivers, *predictive, *located}
    update = {
        "associations": found.associations,
        "explanatory": overall.model_copy(update={"predictive": predictive}),
        "course": found.course,
        "drivers": tuple(drivers.values()),
        "explanation": result.explanation and _keeping(result.explanation, shown, {*nested, *located}),
        "findings": (*result.findings, *found.findings),
    }
    return result.model_copy(update=update)


def _keeping(explanation: Explanation, drivers: set[str], unreal: set[str]) -> Explanation:
    """Only drivers keep their curves, and not those whose curves would average over rows that cannot exist."""
    effects = tuple(effect for effect in explanation.effects if effect.name in drivers - unreal)
    kept = {effect.name for effect in effects}
    pair = explanation.interaction
    update = {
        "effects": effects,
        "importance": tuple(
            entry.model_copy(update={"driver": not drivers.isdisjoint(entry.columns)})
            for entry in explanation.importance
        ),
        "interaction": pair if pair and {pair.name, pair.modifier} <= kept else None,
    }
    return explanation.model_copy(update=update)
