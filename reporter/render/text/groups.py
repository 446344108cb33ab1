"""What the groups of an association are called."""

import datetime as dt

from reporter.render.figures import theme
from reporter.render.text import answers, numbers
from reporter.render.text.labels import label
from reporter.render.text.markup import sentence
from reporter.render.text.names import Names
from reporter.results.associations import Association, Group
from reporter.tables.types.dates import MONTHS, WEEKDAYS

# A day that has each of the calendar's names, and the part of it that bears the name.
_CALENDAR = {name: (dt.date(2024, k, 1), "LLLL") for k, name in enumerate(MONTHS, 1)}
_CALENDAR |= {name: (dt.date(2024, 1, k), "EEEE") for k, name in enumerate(WEEKDAYS, 1)}


def association(names: Names, name: str) -> Association:
    return next(found for found in names.result.associations if found.name == name)


def calendar_name(name: str) -> str:
    """One of our names for a month or a weekday, in the locale. Any other stays as it is."""
    return numbers.date(*_CALENDAR[name]) if name in _CALENDAR else name


def is_weekday(found: Group) -> bool:
    return found.level in WEEKDAYS


def band_ends(start: float | None, stop: float | None) -> str:
    """Which ends a band has, as the last part of a message's code."""
    return "below" if start is None else "above" if stop is None else "between"


def group(names: Names, found: Group, of: Association, short: bool = False) -> str:
    """A level, a month, a value, or a band such as "under 12" or "48 or more"; if `short`, "< 12" or "≥ 48"."""
    if (answer := answers.answer(names, of.name, of.form, found)) is not None:
        return label("common.yes" if answer else "common.no")
    if (name := found.label or found.level) is not None:
        return calendar_name(name) if of.form == "months" or of.name != of.column else name

    def text(value: float | None) -> str:
        return names.amount(value, of.name, "exact")

    if found.value is not None:
        return text(found.value)
    ends = band_ends(found.start, found.stop)
    kind = "dates" if of.form == "dates" else "short" if short else "bands"
    unit_once = ends == "between" and of.form != "dates" and not names.is_money(of.name)
    start = numbers.exact(found.start) if unit_once else text(found.start)
    return label(f"associations.{kind}.{ends}", start=start, stop=text(found.stop))


def counted(names: Names, found: Group, of: Association, short: bool = False, most: int = 200) -> str:
    """The group with its size: "Monthly (1,650)". A level is cut to `most` characters."""
    text = group(names, found, of, short)
    return f"{theme.wrap(text, most, 1) if found.level else text} ({numbers.count(found.total or found.rows)})"


def measure(names: Names, of: Association | None = None) -> tuple[str, float]:
    """What an observed figure is, and the factor by which it is shown."""
    result = names.result
    overall, response = result.explanatory, result.response
    assert overall
    level = (of and of.response_class) or overall.cut or response.event
    if response.kind == "binary" and (event := answers.event(names)).form != "level":
        level = event.text if event.form == "answer" else None
    exposure = names.label(response.exposure.column) if response.exposure else ""
    name = names.with_unit(response.name) if overall.measure == "mean" else names.label(response.name)
    if response.kind == "binary" and event.form == "verb":
        name = sentence(event.text)
    text = label(
        "associations.measure.event"
        if overall.measure == "share" and not level
        else f"associations.measure.{overall.measure}",
        name=name,
        level=level,
        per=numbers.count(overall.per),
        exposure=exposure,
    )
    return text, 100 if overall.is_share else overall.per


def brief(found: Group) -> str:
    """A band or a month, short enough for an axis."""
    if name := found.label or found.level:
        return calendar_name(name)[:3] if name in _CALENDAR else name
    if found.value is not None:
        return numbers.exact(found.value)
    ends = band_ends(found.start, found.stop)
    return label(f"associations.brief.{ends}", start=numbers.exact(found.start), stop=numbers.exact(found.stop))
