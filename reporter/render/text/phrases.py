"""A plan's messages in words: each slot as the phrase that fills it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatchmethod

from markupsafe import Markup

from reporter.render.text import answers, groups, locales, markup, numbers, periods
from reporter.render.text.catalogue import fill, is_english, messages
from reporter.render.text.names import Names
from reporter.results.page import Columns, Conditions, Figure, Measured, Message, Noun, Period, Place, Quoted, Slot
from reporter.results.trees import Condition

# A name or a level that is longer than this is cut short in a sentence.
_LONGEST = 44
# A name up to this long is said again with the second of two such levels.
_BRIEF = 12
_DIGITS = 4
_YEARS = (1000, 2200)
_POOLED = " or other"
# A level this short, or a number, means nothing without its column's name.
_CODE = re.compile(r"\w{1,2}|[\d\W]+|[IVX]+")
# These say what they are without it.
_SEXES = re.compile(r"(fe)?males?|(wo)?men|boys|girls", re.IGNORECASE)
# The slots that can be a sentence's subject, in the order in which they decide its number.
_SUBJECTS = ("measure", "topic", "subject", "response")


@dataclass(frozen=True)
class Phrases:
    """With `strong`, figures of the response are bold."""

    names: Names
    strong: bool = False

    def sentence(self, message: Message) -> str:
        return markup.sentence(self.say(message))

    def text(self, slot: Slot) -> str:
        """Without any markup, for a title or a chart."""
        if isinstance(slot, Columns) and len(slot.names) == 1 and not slot.others and not is_english():
            return self._as_typed(slot.names[0])
        return markup.unescape(markup.escape(self.say(slot)))

    def word(self, code: str) -> str:
        return self.text(Message(code=code))

    def fill(self, code: str, plural: bool = False, /, **slots: object) -> Markup:
        weights = self.names.result.response.weights
        cases = weights and weights.kind == "frequency" and self.names.rows == "rows"
        nouns = {"row": "case", "rows": "cases"} if cases else {"row": self.names.row, "rows": self.names.rows}
        return fill(code, nouns | slots, plural)

    @singledispatchmethod
    def say(self, slot: object) -> str:
        raise TypeError(f"{slot!r} is not a slot.")

    @say.register
    def _message(self, message: Message) -> str:
        slots = {key: self.say(slot) for key, slot in message.slots.items()}
        # A kind of response may have words of its own, as a duration is longer and not higher, and so may a death.
        variants = [self.names.result.response.kind, *(["death"] if answers.ends_in_death(self.names) else [])]
        own = next((code for variant in variants if (code := f"{message.code}.{variant}") in messages()), message.code)
        return self.fill(own, self._is_plural(message), **slots)

    def _is_plural(self, slot: Slot | None) -> bool:
        """A message takes its number from its count, or else from what it is about."""
        if isinstance(slot, Message):
            count = slot.slots.get("count")
            subject = next((slot.slots[key] for key in _SUBJECTS if key in slot.slots), None)
            return (
                count.value != 1
                if isinstance(count, Figure)
                else self._is_plural(subject) and not slot.code.startswith("measure.event_free")
            )
        if not is_english():
            return isinstance(slot, Columns) and len(slot.names) > 1
        if isinstance(slot, Measured):
            form, _ = self._measure(slot)
            overall = self.names.result.explanatory
            if overall and overall.logarithm:
                return self.names.is_plural(overall.logarithm.of)
            named = (
                form in ("mean", "averaged")
                or (slot.style in ("topic", "rate") and form == "event_rate")
                or (slot.style in ("topic", "rate") and form in ("upper_share", "detected", "classes"))
                or (slot.style, form) == ("topic", "noun")
            )
            return named and self.names.is_plural(self.names.result.response.name)
        return isinstance(slot, Columns) and (len(slot.names) > 1 or self.names.is_plural(slot.names[0]))

    @say.register
    def _figure(self, figure: Figure) -> str:
        if figure.style == "value":
            return self.names.in_units(
                self._exact(figure.value, figure.column or "", 6), figure.value, figure.column or ""
            )
        text = "+" * (figure.signed and figure.value > 0) + numbers.fixed(figure.value, figure.decimals)
        if figure.style == "points":
            text = self.fill("figure.points", abs(figure.value) != 1 or bool(figure.decimals), size=text)
        elif figure.style == "percent":
            text = locales.percentage(text)
        elif figure.style == "amount":
            text = self.names.in_units(text, figure.value, figure.column or "")
        return markup.strong(text) if self.strong else text

    @say.register
    def _columns(self, columns: Columns) -> str:
        items = [self.name(name, columns.whole) for name in columns.names]
        others = [self.fill("list.others", columns.others > 1, count=columns.others)] if columns.others else []
        return self.listed([*items, *others])

    def name(self, column: str, whole: bool = False) -> str:
        """A name of a letter or two is in italics, or it would pass for a word."""
        if not is_english():
            text = self._as_typed(column)
            return self.fill("name.quoted", name=text if whole else _short(text).strip("“”"))
        text = self.names.words(column)
        return markup.emphasis(text) if len(text) <= 2 and text.islower() else text if whole else _short(text)

    def _as_typed(self, column: str) -> str:
        """Only English has rules here for a name's capitals. A date's part or a set of dummies has our word."""
        if column in self.names.columns:
            return self.names.label(column).replace("_", " ").strip() or column
        text = self.names.words(column)
        if text.startswith("category ("):
            return self.word("part.category") + text.removeprefix("category")
        return self.word(f"part.{text}") if f"part.{text}" in messages() else text

    def listed(self, items: Sequence[str], word: str = "and") -> str:
        if len(items) < 2:
            return markup.join(items)
        return self.fill(f"list.{word}", first=markup.join(items[:-1], ", "), last=items[-1])

    @say.register
    def _noun(self, noun: Noun) -> str:
        overall = self.names.result.explanatory
        if known := overall.nouns.get(noun.column) if overall and is_english() else None:
            return known[noun.plural]
        return self.fill("noun.units", column=self.name(noun.column)) if noun.plural else self.name(noun.column)

    @say.register
    def _quoted(self, quoted: Quoted) -> str:
        return _level(quoted.text)

    def _measure(self, measured: Measured) -> tuple[str, dict[str, object]]:
        """Which of the catalogue's measures it is, and that one's slots."""
        result = self.names.result
        response, overall = result.response, result.explanatory
        slots: dict[str, object] = {"response": self.name(response.name)}
        form = overall.measure if overall else "share" if response.classes else "mean"
        if form == "share" and response.kind == "multiclass" and (measured.style == "target" or not measured.level):
            return "classes", slots
        if form == "share":
            event = answers.event(self.names, measured.level)
            return {"answer": "level"}.get(event.form, event.form), slots | {
                "event": event.text,
                "level": _level(event.text),
            }
        if measured.style == "cases":
            return "level", slots | {"level": _level(measured.level or "")}
        if overall and overall.logarithm:
            return "typical", {"response": self.name(overall.logarithm.of)}
        if form == "mean" and answers.is_average(self.names, response.name):
            return "averaged", slots
        if (
            form == "upper_share"
            and overall
            and overall.cut == response.classes[-1]
            and measured.style in ("full", "label")
        ):
            return "level", slots | {"level": _level(overall.cut or "")}
        if overall:
            exposure = self.name(response.exposure.column) if response.exposure else ""
            slots |= {"level": _level(overall.cut or ""), "per": numbers.count(overall.per), "exposure": exposure}
        return "unit_rate" if form == "rate" and overall and overall.per == 1 else form, slots

    @say.register
    def _measured(self, measured: Measured) -> str:
        form, slots = self._measure(measured)
        if measured.style == "target" and form in ("verb", "participle"):
            return self.fill("measure.outcome")
        if measured.style == "target" or form == "classes":
            return markup.join([slots["response"]])
        style = "topic" if measured.style == "rate" and form != "noun" else measured.style
        return self.fill(f"measure.{form}.{style}", **slots)

    @say.register
    def _place(self, place: Place) -> str:
        group, again = place.group, ".again" if place.style == "again" else ""
        label, column = self._label(place), self.name(place.name)
        if place.style == "label":
            return label
        if group.side:
            return self.fill(f"place.{group.side}{again}", column=column)
        answer = answers.answer(self.names, place.name, place.form, group)
        reading = None if answer is None else answers.reading(self.names, place.name)
        if reading == "had":
            return self.fill("place.with" if answer else f"place.without{again}", column=column)
        if reading == "state" and (answer or again):
            return self.fill("place.level", level=column) if answer else self.fill("place.rest")
        named = place.name in self.names.columns and (
            place.style == "named" or answers.is_ambiguous(self.names, place.name)
        )
        if place.form in ("location", "dates"):
            code = "area" if place.form == "location" else "dates" if group.value is None else "on"
        elif place.form == "months" and place.name not in self.names.columns and label.isdigit():
            code = f"position{again}"
        elif self._is_calendar(place) and not label.isdigit():
            code = "at" if ":" in label else "on" if groups.is_weekday(group) else "in"
        elif group.level is None or answer is not None or (named and not _SEXES.fullmatch(group.level)):
            code = f"is{again}"
            label = label if group.level is None and answer is None else self.fill("name.quoted", name=label)
        else:
            coded = _CODE.fullmatch(group.level) and place.style != "bare"
            code = "level" if not coded else "code.again" if again and len(column) > _BRIEF else "code"
        return self.fill(f"place.{code}", column=column, level=label)

    def _is_calendar(self, place: Place) -> bool:
        """A part of a date, such as "visit (month)", is no column. Nor is a category that was made of dummies."""
        return place.form == "months" or self.names.is_part(place.name)

    def _label(self, place: Place) -> str:
        group = place.group
        if (answer := answers.answer(self.names, place.name, place.form, group)) is not None:
            return self.fill("answer.yes" if answer else "answer.no")
        if group.side:
            return self.fill(f"side.{group.side}")
        if (name := group.label or group.level) is not None:
            if place.form == "location" and f"area.{name}" in messages():
                return self.word(f"area.{name}")
            return groups.calendar_name(name) if self._is_calendar(place) else _level(name)
        if group.value is not None:
            return self._value(group.value, place.name)
        start, stop = group.start, group.stop
        ends = groups.band_ends(start, stop)
        if place.form == "dates":
            return self.fill(
                f"dates.{ends}", **{k: _day(v) for k, v in (("start", start), ("stop", stop)) if v is not None}
            )
        stop = group.last if ends == "between" and group.last is not None else stop
        once = ends == "between" and not self.names.is_money(place.name)
        first = self._exact(start, place.name) if once else self._value(start, place.name)
        return self.fill(f"band.{ends}", start=first, stop=self._value(stop, place.name))

    def _value(self, value: float | None, name: str) -> str:
        return self.names.in_units(self._exact(value, name), value, name)

    def _exact(self, value: float | None, name: str, digits: int = _DIGITS) -> str:
        """Thousands are marked, unless the column could hold years."""
        own = self.names.columns.get(name)
        years = not own or _YEARS[0] <= (own.minimum or 0) <= (own.maximum or 0) <= _YEARS[1]
        return numbers.exact(value, digits, grouped_from=10_000 if years else 1000)

    @say.register
    def _period(self, period: Period) -> str:
        start, end = (self._moment(time, period) for time in (period.start, period.end))
        text = start
        if start != end:
            year = re.search(r"\s\d{4}$", start)
            start = start.removesuffix(year[0]) if year and is_english() and end.endswith(year[0]) else start
            text = self.fill("period.dates" if " " in start or "−" in start else "period.span", start=start, end=end)
        if not period.phrase:
            return text
        code = (
            "at"
            if period.unit == "step"
            else "on"
            if period.unit in ("day", "workday", "hour") and start == end
            else "in"
        )
        if code == "in" and start == end == text and period.unit in ("week", "month", "year"):
            code += f".{period.unit}"
        return self.fill(f"period.{code}", period=text, column=self.name(period.column))

    def _moment(self, time: float, period: Period) -> str:
        if not (moment := periods.moment_of(time, period.is_date, period.unit)):
            return numbers.exact(math.floor(time + 1e-3) if period.unit == "year" else time, 4)
        if period.unit == "quarter":
            return self.fill("period.quarter", quarter=str((moment.month + 2) // 3), year=str(moment.year))
        day = numbers.date(moment, {"year": "y", "month": "yMMMM"}.get(period.unit, "yMMMMd"))
        return f"{day}, {moment:%H:%M}" if period.unit == "hour" else day

    @say.register
    def _conditions(self, slot: Conditions) -> str:
        return self.listed([self._condition(condition) for condition in slot.conditions])

    def _condition(self, condition: Condition) -> str:
        name = condition.variable
        if condition.levels:
            level = self.listed([self.fill("name.quoted", name=_level(level)) for level in condition.levels], "or")
        elif (own := self.names.columns.get(name)) and (own.distinct, own.minimum, own.maximum) == (2, 0, 1):
            level = str(int(condition.lower is not None))
        elif condition.lower is None:
            level = self.fill("band.below", stop=self.names.amount(condition.upper, name, "exact"))
        else:
            level = self.fill("band.above", start=self.names.amount(condition.lower, name, "exact"))
        return self.fill("condition.is", column=self.name(name), level=level)


def _short(text: str) -> str:
    """Of a long question and one of its choices, it is the choice that tells them apart."""
    if len(text) > _LONGEST and len(choice := text.rpartition(": ")[2]) <= _LONGEST:
        return f"“{choice}”"
    return text if len(text) <= _LONGEST else f"“{text[: _LONGEST - 8].rpartition(' ')[0] or text[: _LONGEST - 8]}…”"


def _level(level: str) -> str:
    """The names that we gave to missing and pooled levels are ours to translate."""
    if level in ("(missing)", "(other)", "(none)"):
        return markup.unescape(fill(f"level.{level[1:-1]}", {}))
    if level.endswith(_POOLED) and not is_english():
        level = markup.unescape(fill("level.pooled", {"level": level.removesuffix(_POOLED)}))
    return _short(re.sub(r"(?<=[^\W\d])_(?=[^\W\d])", " ", markup.one_line(level)))


def _day(days: float) -> str:
    """The start of a year or of a month needs no more."""
    day = numbers.as_date(days)
    return numbers.date(day, "yMMMMd" if day.day > 1 else "yMMMM" if day.month > 1 else "y")
