"""What the groups of an association are called."""

import datetime as dt

from reporter.render.figures import theme
from reporter.render.text import answers, numbers
from reporter.render.text.labels import label
from reporter.render.text.markup import sentence
from reporter.render.text.names import Names
from reporter.results.associations import Association, Group
from reporter.results.base import Interval
from reporter.tables.types.dates import MONTHS, WEEKDAYS

# A day that has each of the calendar's names, and the part of it that bears the name.
_CALENDAR = {name: (dt.date(2024, k, 1), "LLLL") for k, name in enumerate(MONTHS, 1)}
_CALENDAR |= {name: (dt.date(2024, 1, k), "EEEE") for k, name in enumerate(WEEKDAYS, 1)}


def association(names: Names, name: str) -> Association:
    return next(found for found in names.result.associations if found.name == name)


def group(names: Names, found: Group, of: Association, short: bool = False) -> str:
    """A level, a month, a value, or a band such as "under 12" or "48 or more"; if `short`, "< 12" or "≥ 48"."""
    if (answer := answers.answer(found, of)) is not None:
        return label("common.yes" if answer else "common.no")
    if (name := found.label or found.level) is not None:
        ours = name in _CALENDAR and (found.label or of.name != of.column)
        return numbers.date(*_CALENDAR[name]) if ours else name

    def text(value: float | None) -> str:
        return names.amount(value, of.name, "exact")

    if found.value is not None:
        return text(found.value)
    ends = "below" if found.start is None else "above" if found.stop is None else "between"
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


def observed_basis(of: Association) -> str:
    """The field of `Group` that sentences quote: what both groups have that a reader takes in best."""
    return next(
        (key for key in ("median", "event_free") if all(getattr(g, key) is not None for g in of.groups)), "observed"
    )


def observed_figures(names: Names, of: Association) -> tuple[str, ...]:
    """Those of the two groups, with enough digits to differ unless they are shares."""
    overall, basis = names.result.explanatory, observed_basis(of)
    assert overall
    first, second = (getattr(group, basis) for group in of.groups)
    if basis == "median" or overall.measure == "mean":
        return names.amounts_apart(first, second, names.result.response.name)
    if basis == "event_free" or overall.is_share:
        return numbers.percent(first), numbers.percent(second)
    return numbers.apart(overall.per * first, overall.per * second)


def sizes(names: Names, gap: Interval, told: str = "difference") -> list[str]:
    """A gap's estimate and limits without their signs, on the scale that `told` and the measure call for."""
    overall = names.result.explanatory
    assert overall
    ends = (gap.estimate, gap.lower, gap.upper)
    if told == "percent":
        return [numbers.percent(end and abs(end)) for end in ends]
    if told == "ratio":
        return numbers.alike(*ends, most=2)
    scale = measure(names)[1]
    # Points are rounded as the percentages beside them are.
    most = int(abs(gap.estimate or 0) < 0.0995) if overall.is_share else 99
    estimate, lower, upper = (end and scale * end for end in ends)
    texts = numbers.alike(estimate, lower, upper, most)
    if overall.measure != "mean":
        return texts
    name = names.result.response.name
    return [names.in_units(text, 1, name) if not k or names.is_money(name) else text for k, text in enumerate(texts)]


def brief(found: Group) -> str:
    """A band or a month, short enough for an axis."""
    if found.label or found.value is not None:
        return numbers.date(_CALENDAR[found.label][0], "LLL") if found.label else numbers.exact(found.value)
    ends = "below" if found.start is None else "above" if found.stop is None else "between"
    return label(f"associations.brief.{ends}", start=numbers.exact(found.start), stop=numbers.exact(found.stop))
