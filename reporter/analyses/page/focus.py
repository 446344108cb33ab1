"""The opening for one question: a focus, or a treatment. Here the like-for-like figures are the answer."""

from reporter.analyses.page.differences import Difference
from reporter.analyses.page.effects import started_unequal
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    columns,
    message,
    overall_of,
    percent,
    place,
    rounded,
    size,
)
from reporter.results.associations import Association
from reporter.results.base import Interval
from reporter.results.page import Figure, KeyFigure, Message, Point
from reporter.results.result import Result


def open_focus(result: Result, featured: tuple[str, ...]) -> tuple[Message, list[KeyFigure], Point]:
    """The title, the key figures and the first point."""
    focus = overall_of(result).focus
    assert focus
    own = association(result, focus.name)
    assert own
    total = focus.without_mediators if focus.is_mediated else None
    told = Difference(result, total or own)
    point = told.point(featured)
    qualifiers = [*filter(None, [_answer(told)])]
    if total:
        qualifiers.append(message("focus.mediated", by=columns(own.mediators, 2), column=column(own.name)))
    else:
        said = (
            "holds.all",
            "holds.most",
            "holds.part",
            "holds.some",
            "holds.wider",
            "holds.chance",
            "holds.possible",
            "holds.unsure",
        )
        qualifiers += [
            m
            for m in point.qualifiers
            if not (qualifiers and m.code in said) and m not in qualifiers and not m.code.startswith("company")
        ]
        if own.explained_by and own.holds in ("most", "part", "some", "unsure") and own.gap != "larger":
            qualifiers.insert(1, message("focus.rest", by=column(own.explained_by)))
    facts = list(point.facts)
    if focus.cut_from and not total:
        # The plain gap says little here, so the like-for-like one is no mere qualifier.
        answer = [*filter(None, [_answer(told)])]
        facts += [message("focus.cut_from", by=column(focus.cut_from)), *answer]
        moot = {"focus.rest", *(["holds.mediators"] if own.mediators == (focus.cut_from,) else [])}
        qualifiers = [m for m in qualifiers if m not in answer and m.code not in moot]
    if own.holds == "between_units" and own.within and not total:
        facts.insert(0, Difference(result, own.model_copy(update={"within": None})).facts()[0])
    unequal = next((b for b in focus.balance if b.name == own.explained_by and b.name not in own.mediators), None)
    by = association(result, own.explained_by)
    if unequal and by and by.form == "bands" and own.holds in ("explained", "shadowed") and not (total or own.within):
        facts.append(started_unequal(unequal, place(own, own.groups[0], "again"), place(own, own.groups[1], "first")))
    return (
        _title(told),
        _key_figures(told),
        point.model_copy(update={"facts": tuple(facts), "qualifiers": tuple(qualifiers)}),
    )


def _title(told: Difference) -> Message:
    found, name = told.found, column(told.found.name)
    if found.holds in ("reversed", "hidden") and not found.strata:
        low, high = found.groups if told.adjusted and (told.adjusted.estimate or 0) > 0 else found.groups[::-1]
        places = {"place": place(found, high, "first"), "other_place": place(found, low, "again")}
        return message("title.adjusted", topic=told.topic, **places)
    if found.clear:
        # Of several groups, some may differ though the two that are quoted do not.
        unsure = found.levels > 2 and told.adjusted and (told.adjusted.lower or 0) * (told.adjusted.upper or 0) <= 0
        return message("title.differs", topic=told.topic, columns=name) if unsure and not told.way else told.title()
    if found.holds == "explained" and found.explained_by:
        return message("title.explained", topic=told.topic, column=name, by=column(found.explained_by))
    return message(
        "title.unsettled" if found.evidence == "possible" else "title.no_difference", topic=told.topic, column=name
    )


def _gap(told: Difference) -> tuple[str, tuple[Figure, Figure, Figure]] | None:
    """How the like-for-like gap is told, and its estimate and limits with their signs."""
    found = told.found
    if found.told == "percent" and found.relative:
        return "gap", _percents(found.relative, 0)
    if found.difference:
        return "gap", _difference(told, found.difference)
    if found.ratio and found.ratio.upper is not None:
        return ("risk" if overall_of(told.result).ratio_of == "hazards" else "gap"), _percents(found.ratio, 1)
    return None


def _difference(told: Difference, found: Interval) -> tuple[Figure, Figure, Figure]:
    """With nothing allowed for, the gap is what the reader gets from the two printed figures."""
    first, second = map(told.figure, told.pair)
    estimate, lower, upper = Scale.of(told.result).gap(found, max(first.decimals, second.decimals))
    if (
        not _is_adjusted(told.found, told.result)
        and told.scale.basis == "observed"
        and not (told.found.within or told.scale.base)
    ):
        estimate = rounded(
            second.value - first.value, estimate.style, estimate.column, max(first.decimals, second.decimals)
        )
    return estimate, lower, upper


def _percents(found: Interval, origin: float) -> tuple[Figure, Figure, Figure]:
    estimate, lower, upper = (percent((value or 0) - origin) for value in (found.estimate, found.lower, found.upper))
    return estimate, lower, upper


def _is_adjusted(found: Association, result: Result) -> bool:
    return not overall_of(result).alone and found.holds != "alone"


def _answer(told: Difference) -> Message | None:
    """The gap with its range. A range that holds zero is given by its two ends alone."""
    found = told.found
    if found.clear and (slope := told.slope(adjusted=True) if told.slope_differs else None):
        return slope
    if not (gap := _gap(told)):
        return None
    kind, (estimate, lower, upper) = gap
    among = ".adjusted" if _is_adjusted(found, told.result) else ""
    slots = {"measure": told.measure, "place": place(found, found.groups[1], "first")}
    if lower.value <= 0 <= upper.value:
        return message(f"focus.{kind}.either{among}", lower=size(lower), upper=upper, **slots)
    if not found.clear:
        return None
    if kind == "risk" and estimate.value >= 100 and found.ratio:
        times, near, far = (rounded(value) for value in found.ratio.model_dump().values())
        return message(f"focus.risk.times{among}", size=times, near=near, far=far, **slots)
    near, far = (lower, upper) if estimate.value > 0 else (upper, lower)
    way = "higher" if estimate.value > 0 else "lower"
    return message(f"focus.{kind}.{way}{among}", size=size(estimate), near=_bare(near), far=_bare(far), **slots)


def _bare(figure: Figure) -> Figure:
    """A limit follows its estimate, and need not repeat the word for points."""
    return size(figure).model_copy(update={"style": "number"} if figure.style == "points" else {})


def _key_figures(told: Difference) -> list[KeyFigure]:
    """The two groups and, where it is their plain difference, the gap."""
    found = told.found
    if found.within or found.by_class or (found.levels > 2 and not found.clear):
        return []
    first, second = told.pair
    label = told.measure.model_copy(update={"style": "label"}) if told.measure.slot == "measured" else told.measure
    if told.scale.basis == "event_free":
        label = label.model_copy(update={"code": "measure.event_free.label"})
    figures = [
        KeyFigure(
            figure=told.figure(group), label=message("key.group", measure=label, place=place(found, group, "first"))
        )
        for group in (second, first)
    ]
    if (
        found.clear
        and (gap := _gap(told))
        and gap[0] == "gap"
        and _is_adjusted(found, told.result)
        and found.gap != "same"
    ):
        estimate = gap[1][0].model_copy(update={"signed": True})
        figures.append(KeyFigure(figure=estimate, label=message("key.adjusted")))
    return figures
