"""The opening for a change: what followed it, against the units that did not change or against the earlier trend."""

from collections.abc import Iterator, Sequence

from reporter.analyses.page.effects import as_shares, ends, gap_of, key_gap, ruled_out, way
from reporter.analyses.page.slots import Scale, column, message, overall_of, size
from reporter.results.associations import Group
from reporter.results.course import Stretch
from reporter.results.effects import Effect, Intervention
from reporter.results.page import (
    Bar,
    Caution,
    Chart,
    KeyFigure,
    Line,
    Measured,
    Message,
    Noun,
    Page,
    Period,
    Place,
    Point,
    Slot,
)
from reporter.results.result import Result

# A gap from before the change is worth a word if it is this many times the effect.
_LARGER_GAP = 2


def open_change(result: Result, change: Intervention) -> Page:
    effect, scale = result.effects[0], Scale.of(result)
    pair = scale.figures([change.expected, change.observed], change.observed - change.expected)
    amount = gap_of(scale, effect.difference, pair, as_printed=True)
    gap = as_shares(effect.relative) if change.in_logs and effect.relative and not scale.base else amount
    design, label = "controlled" if change.unit else "series", Measured(style="label")
    slots: dict[str, Slot] = {"period": _period(change, change.start, True), "units": _units(result, change)}
    slots["place"] = _place(change, effect)
    verdict = way(effect) if effect.clear else "unclear"
    facts = [
        message(
            f"change.{design}{'.staggered' * change.staggered}" if change.dated else "change.undated",
            measure=Measured(),
            figure=pair[1],
            expected=pair[0],
            **slots,
        ),
        message(f"effect.{verdict}", size=size(gap[0]), **ends(gap)) if effect.clear else ruled_out(gap),
    ]
    point = Point(
        name=effect.name,
        heading=message("heading.change.named", column=column(change.columns[0], True))
        if change.columns and not change.unit
        else message("heading.change"),
        facts=facts,
        qualifiers=list(_qualifiers(result, change, slots["units"])),
        chart=_chart(change, scale),
    )
    diverged = Caution(title=message("caution.diverged"), text=[message("caution.diverged.text", units=slots["units"])])
    span = {"first": _period(change, change.first), "last": _period(change, change.last)}
    return Page(
        opening="change",
        title=message(f"title.change.{design}.{verdict}", topic=Measured(style="rate"), size=size(gap[0]), **slots),
        scope=[message("scope.period", **span)] if change.period != "step" else [],
        figures=[
            KeyFigure(figure=pair[1], label=message("key.change.observed", measure=label)),
            KeyFigure(figure=pair[0], label=message(f"key.change.{design}")),
            key_gap(gap, effect.clear),
        ],
        cautions=[diverged] if change.parallel == "diverged" else [],
        points=[point],
        footnotes=[message(f"note.change.{design}", units=slots["units"])],
    )


def _period(change: Intervention, time: float, phrase: bool = False) -> Period:
    """A week is known by its first day."""
    unit = "day" if change.period == "week" else change.period
    return Period(column=change.time, start=time, end=time, unit=unit, is_date=change.is_date, phrase=phrase)


def _place(change: Intervention, effect: Effect) -> Slot:
    if not (change.form and effect.level):
        return message("place.changed")
    named = {"level": effect.level} if change.form == "levels" else {"value": float(effect.level)}
    return Place(name=effect.name, form=change.form, group=Group(**named, rows=0, observed=None), style="first")


def _units(result: Result, change: Intervention) -> Slot:
    known = change.unit and change.unit in overall_of(result).nouns
    return Noun(column=change.unit or "", plural=True) if known else message("noun.groups")


def _qualifiers(result: Result, change: Intervention, units: Slot) -> Iterator[Message]:
    if not change.unit:
        yield message("change.seasonal" if change.seasonal else "change.trend_only")
        return
    if change.staggered:
        yield message("change.not_yet", size=change.changed, units=units)
    elif change.changed + change.unchanged > 2:
        yield message("change.counts", size=change.changed, total=change.changed + change.unchanged, units=units)
    if change.parallel != "diverged":
        yield message(f"change.parallel.{change.parallel}")
    if (gap := change.gap_before) and abs(gap) >= _LARGER_GAP * abs(change.observed - change.expected):
        yield message(f"change.gap_before.{'higher' if gap > 0 else 'lower'}")


def _chart(change: Intervention, scale: Scale) -> Chart | None:
    def line(code: str, stretches: Sequence[Stretch], strong: bool = False, dashed: bool = False) -> Line:
        x, y = [(own.start + own.end) / 2 for own in stretches], [scale.shown(own.observed) for own in stretches]
        return Line(label=message(code), x=x, y=y, strong=strong, dashed=dashed)

    lines = [
        line("line.changed" if change.unit else "line.observed", change.course, strong=True),
        line("line.unchanged", change.comparison),
        line("line.expected", change.counterfactual, dashed=True),
    ]
    if len(change.course) < 2:
        return None
    if change.before == change.after == 1 and len(change.comparison) == 2:
        return _before_and_after(change, scale)
    drawn = [own for own in lines if own.x]
    return Chart(lines=drawn, mark=change.start, is_date=change.is_date, percent=scale.style == "percent", wide=True)


def _before_and_after(change: Intervention, scale: Scale) -> Chart:
    codes = [f"bar.{group}.{phase}" for group in ("changed", "unchanged") for phase in ("before", "after")]
    values = [own.observed for own in (*change.course, *change.comparison)]
    figures = scale.figures(values, change.observed - change.expected)
    return Chart(bars=[Bar(label=message(code), value=figures[at], strong=at == 1) for at, code in enumerate(codes)])
