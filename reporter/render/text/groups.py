"""What the groups of an association are called."""

from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.results.associations import Association, Group


def association(names: Names, name: str) -> Association:
    return next(found for found in names.result.associations if found.name == name)


def group(names: Names, found: Group, of: Association, short: bool = False) -> str:
    """A level, a month, a value, or a band such as "under 12" or "48 or more"; if `short`, "< 12" or "≥ 48"."""
    if found.level is not None or found.label:
        return found.level or found.label or ""
    if of.form == "flag":
        return label("common.yes" if found.value else "common.no")

    def text(value: float | None) -> str:
        return names.amount(value, of.name, "exact")

    if found.value is not None:
        return text(found.value)
    ends = "below" if found.start is None else "above" if found.stop is None else "between"
    kind = "dates" if of.form == "dates" else "short" if short else "bands"
    return label(f"associations.{kind}.{ends}", start=text(found.start), stop=text(found.stop))


def counted(names: Names, found: Group, of: Association, short: bool = False) -> str:
    """The group with its size: "Monthly (1,650)"."""
    return f"{group(names, found, of, short)} ({numbers.count(found.total or found.rows)})"


def measure(names: Names, of: Association | None = None) -> tuple[str, float]:
    """What an observed figure is, and the factor by which it is shown."""
    result = names.result
    overall, response = result.explanatory, result.response
    assert overall
    level = (of and of.response_class) or overall.cut or response.event
    exposure = names.label(response.exposure.column) if response.exposure else ""
    name = names.with_unit(response.name) if overall.measure == "mean" else names.label(response.name)
    text = label(
        f"associations.measure.{overall.measure}",
        name=name,
        level=level,
        per=numbers.count(overall.per),
        exposure=exposure,
    )
    return text, 100 if overall.is_share else overall.per


def brief(found: Group) -> str:
    """A band or a month, short enough for an axis."""
    if found.label or found.value is not None:
        return found.label[:3] if found.label else numbers.exact(found.value)
    ends = "below" if found.start is None else "above" if found.stop is None else "between"
    return label(f"associations.brief.{ends}", start=numbers.exact(found.start), stop=numbers.exact(found.stop))
