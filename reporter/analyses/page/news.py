"""What changed since the last report, and the signs of a broken export, as messages."""

from collections.abc import Iterator
from itertools import groupby

from reporter.analyses.page.latest import latest_of, period_of
from reporter.analyses.page.slots import Scale, column, columns, message, percent, rounded
from reporter.results.changes import Changes, ColumnChange, DriverChange, Fault, LevelChange, ProfilePeriod, Shift
from reporter.results.page import Caution, Message, News, Quoted, Slot
from reporter.results.result import Result

MOST_CHANGES, MOST_FAULTS = 3, 2
_FRACTIONS = {-1: "tenth", -2: "hundredth", -3: "thousandth", -6: "millionth"}


def news(result: Result) -> News | None:
    if not (changes := result.changes):
        return None
    material, told = list(_material(result, changes)), latest_of(result)
    date = changes.previous.timestamp() // 86400
    code = "news.changed" if changes.material else "news.lasting" if told else "news.unchanged"
    summary = [message(code, date=period_of(date, date, "day", True)), _size(changes)]
    accuracy = _accuracy(result, changes)
    # Beside a move, accuracy over all rows would read as an all-clear.
    if not told or not changes.accuracy or changes.accuracy.verdict in ("better", "worse"):
        summary.append(accuracy)
    if changes.unfinished:
        summary.append(message("news.unfinished", period=_period(changes.unfinished)))
    summary += [message("news.doubted")] * bool(material and changes.faults) + material[:MOST_CHANGES]
    if len(material) > MOST_CHANGES:
        summary.append(message("news.more", count=len(material) - MOST_CHANGES))
    if changes.settings and changes.material:
        summary.append(message("news.settings"))
    unused = _columns([change for change in changes.columns if not change.material])
    return News(
        summary=summary,
        overview=[_size(changes), accuracy],
        suspicion=suspicion(changes).text if changes.faults else (),
        faults=[_fault(fault) for fault in changes.faults],
        moves=[told.fact(move) for move in told.moves] if told else [],
        material=material,
        minor=[*unused, *[_levels(change) for change in changes.levels if not change.material][:MOST_CHANGES]],
    )


def suspicion(changes: Changes) -> Caution:
    more = len(changes.faults) - MOST_FAULTS
    text = [message("fault.opening"), *map(_fault, changes.faults[:MOST_FAULTS])]
    text += [message("fault.more", count=more)] * (more > 0)
    return Caution(title=message("caution.data"), text=[*text, message("fault.advice")])


def _size(changes: Changes) -> Message:
    before, after, peak = changes.rows_before, changes.rows_after, changes.rows_peak or 0
    if changes.same_data:
        return message("news.same_data")
    if after >= before:
        return (
            message("news.added", count=after - before, size=after)
            if after > before
            else message("news.as_many", size=after)
        )
    return message("news.shrank" + (".peak" if peak > before else ""), before=before, size=after, peak=peak)


def _accuracy(result: Result, changes: Changes) -> Message:
    """In the measure that page 1 quotes."""
    found, response = changes.accuracy, result.response
    if found is None:
        return message("news.accuracy.incomparable", column=column(response.name))
    old, new = found.before.estimate, found.after.estimate
    if found.measure != "headline" or old is None or new is None:
        return message(f"news.accuracy.{found.verdict}")
    if response.classes or response.kind == "duration":
        measure, (before, now) = "right", (percent(1 - old), percent(1 - new))
    else:
        gap = 0 if found.verdict == "same" else new - old
        measure, (before, now) = "off", Scale("amount", name=response.name).figures([old, new], gap)
    if found.verdict == "same" and (found.unmoved or before == now):
        return message(f"news.accuracy.unmoved.{measure}", now=now)
    return message(f"news.accuracy.{found.verdict}.{measure}", before=before, now=now)


def _material(result: Result, changes: Changes) -> Iterator[Message]:
    """Other than in size, in accuracy and in the newest period, the most important first."""
    yield from (_driver(result, change) for change in changes.drivers if change.change == "reversed")
    if (model := changes.model) and model.material:
        way = "lost" if model.after == "baseline" else "won" if model.before == "baseline" else "replaced"
        yield message(f"news.model.{way}")
    yield from _columns([change for change in changes.columns if change.material])
    yield from map(_shift, changes.shifts[:1])
    yield from (_driver(result, own) for own in changes.drivers if own.material and own.change != "reversed")
    yield from (_levels(change) for change in changes.levels if change.material)
    yield from map(_shift, changes.shifts[1:])


def _driver(result: Result, change: DriverChange) -> Message:
    ordered = any(record.name == change.name and record.kind != "categorical" for record in result.data.columns)
    turned = (
        change.change == "reversed" and ordered and {change.direction_before, change.direction_after} == {"up", "down"}
    )
    code = f"turned.{change.direction_after}" if turned else change.change
    return message(f"news.driver.{code}", column=column(change.name))


def _columns(changes: list[ColumnChange]) -> Iterator[Message]:
    for kind, group in groupby(sorted(changes, key=lambda own: own.change), lambda own: own.change):
        names = [change.name for change in group]
        yield message(f"news.column.{kind}", columns=columns(names, 4), count=len(names))


def _levels(change: LevelChange) -> Message:
    listed: Slot = Quoted(text=change.levels[0] if change.levels else "")
    if len(change.levels) > 1:
        listed = message("list.and", first=listed, last=Quoted(text=change.levels[1]))
    code = f"news.levels.{change.change}" + (".many" if change.count > min(len(change.levels), 2) else "")
    return message(code, column=column(change.name), levels=listed, count=change.count, size=change.rows)


def _shift(shift: Shift) -> Message:
    code = f"news.shift.{shift.measure}.{'up' if shift.after > shift.before else 'down'}"
    slots: dict[str, Slot] = {"column": column(shift.name)}
    if shift.measure == "mean":
        scale = Scale("amount", name=shift.name)
        slots["before"], slots["now"] = scale.figures([shift.before, shift.after], shift.after - shift.before)
    elif shift.measure != "spread":
        slots |= {"before": percent(shift.before), "now": percent(shift.after)}
    if shift.cut is not None:
        slots["cut"] = rounded(shift.cut, "value", shift.name, 12)
    if shift.level is not None:
        slots["level"] = Quoted(text=shift.level)
    return message(code, **slots)


def _period(period: ProfilePeriod | None) -> Slot:
    if period is None:
        return message("fault.new_rows")
    return period_of(period.start, period.end, period.unit, period.is_date)


def _times(fault: Fault) -> Message:
    """How a size compares with the usual one."""
    ratio = 10.0**fault.power if fault.power else fault.ratio or 1
    if fault.power in _FRACTIONS:
        return message(f"fault.size.{_FRACTIONS[fault.power]}")
    return (
        message("fault.size.times", ratio=rounded(ratio))
        if ratio > 1
        else message("fault.size.share", share=percent(ratio))
    )


def _fault(fault: Fault) -> Message:
    kind = fault.kind
    slots: dict[str, Slot | int] = {"period": _period(fault.period)}
    slots |= {name: own for name, own in (("count", fault.rows), ("expected", fault.expected)) if own is not None}
    slots |= {name: Quoted(text=own) for name, own in (("old", fault.old), ("new", fault.new)) if own}
    if fault.columns:
        slots |= {"columns": columns(fault.columns, 3), "count": len(fault.columns)}
    if kind in ("emptied", "zeroed"):
        slots["share"] = percent(fault.ratio or 0)
    elif fault.ratio:
        slots["size"] = _times(fault)
    variants = {
        ".dated": kind in ("cut_short", "rows_lost", "repeated") and fault.period,
        ".throughout": kind in ("units", "level_renamed") and not fault.in_new_rows,
        ".unnamed": (kind == "level_renamed" and not (fault.old and fault.new))
        or (kind == "level_lost" and not fault.old),
    }
    return message(f"fault.{kind}" + "".join(suffix for suffix, holds in variants.items() if holds), **slots)
