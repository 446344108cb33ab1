"""The drivers: the clear associations, and whatever else clearly adds to prediction."""

from reporter.analyses.associations.analysis import Associations
from reporter.analyses.drivers.importance import MOST_DRIVERS
from reporter.results.associations import Association
from reporter.results.drivers import Direction, Driver, Explanation
from reporter.results.result import Result

_MOST_COMPANIONS = 2
_OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "mixed": "mixed"}


def with_associations(result: Result, found: Associations) -> Result:
    """The result, whose drivers so far are those of prediction, with both accounts made to agree."""
    overall = found.overall
    curves = {effect.variable: effect for effect in result.explanation.effects} if result.explanation else {}
    associations = {
        a.name: a.model_copy(update={"disputed": True})
        if a.clear
        and a.shape != "wavering"
        and a.name in curves
        and not a.mediators
        and not a.nested
        and curves[a.name].separable
        and not curves[a.name].disagreeing
        and {a.direction, curves[a.name].direction} == {"up", "down"}
        else a
        for a in found.associations
    }
    drivers: dict[str, Direction] = {}
    for lead in (associations[name] for name in overall.named):
        drivers.setdefault(lead.column, "mixed" if lead.disputed else lead.direction)
        for other in _twins(lead, associations):
            alike = (other.unadjusted.estimate or 0) * (lead.unadjusted.estimate or 0) > 0  # type: ignore[union-attr]
            direction = lead.direction if alike else _OPPOSITE[lead.direction]
            drivers.setdefault(other.column, "mixed" if other.direction == "mixed" else direction)
    settled = {*drivers, *overall.unit_labels, *result.validation.columns, *_accounted_for(result, associations)}
    predictive = [driver for driver in result.drivers if driver.name not in settled]
    drivers |= {driver.name: driver.direction for driver in predictive}
    located = result.validation.columns if any(a.form == "location" and a.clear for a in associations.values()) else ()
    nested = {a.column for a in associations.values() if a.nested}
    update = {
        "associations": tuple(associations.values()),
        "explanatory": overall.model_copy(update={"predictive": tuple(driver.name for driver in predictive)}),
        "drivers": tuple(Driver(name=name, direction=way) for name, way in drivers.items())[: 2 * MOST_DRIVERS],
        "explanation": result.explanation and _keeping(result.explanation, {*drivers, *located}, {*nested, *located}),
        "findings": (*result.findings, *found.findings),
    }
    return result.model_copy(update=update)


def _twins(lead: Association, associations: dict[str, Association]) -> list[Association]:
    names = () if lead.nested else lead.together[:_MOST_COMPANIONS]
    return [associations[name] for name in names if name in associations]


def _accounted_for(result: Result, associations: dict[str, Association]) -> set[str]:
    """Columns whose use to a model the regression explains: as stand-ins for another, for their unit, or for time."""
    in_time = result.validation.related_by == "time"
    return {
        a.column
        for a in associations.values()
        if a.through or a.units or (a.p_value is not None and (in_time or a.gap == "gone"))
    }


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
