"""Dates and durations as people write them. A whole column gets one order of day, month and year, or one scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np

from reporter.tables.types import lexicon

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
QUARTERS = ("Q1", "Q2", "Q3", "Q4")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Numbers that may be years, and those that are likely to be with nothing else to go by.
YEARS, LIKELY_YEARS = (1500, 2200), (1800, 2100)

MONTH_NUMBERS = {name[:size].lower(): i for i, name in enumerate(MONTHS, 1) for size in (3, 4, 9)}
_YEAR, _EITHER_YEAR = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)"
_DAY, _MONTH, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>\d\d?)", r"(?P<name>[a-z]{3,9})"
_GAP = r"(?:[-/. 年月]|[.,] )"
_HALF = r"\s?(?P<half>[ap])\.?m\.?"
_CLOCK = rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,:]\d+)?)?(?:{_HALF})?"
_ZONE = r" ?(?:z|utc|[a-z]{1,3}t)? ?(?:[-+]\d\d?(?::?\d\d)?)?(?: utc| \(.*\))?"
# Of an interval, the start is taken.
_TIME = rf"(?:(?:[-t:_]|,? +| at | - ){_CLOCK}{_ZONE}(?:/\d{{4}}-.*)?)?"
_DATE_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form}", re.IGNORECASE)
    for form in (
        rf"{_YEAR}{_GAP}(?:{_MONTH}|{_NAME}){_GAP}{_DAY}[日.]?{_TIME}",
        rf"(?P<open>){_DAY}{_GAP}{_MONTH}{_GAP}{_EITHER_YEAR}{_TIME}",
        rf"{_DAY}{_GAP}?{_NAME}{_GAP}?{_EITHER_YEAR}{_TIME}",
        rf"{_NAME}{_GAP} ?{_DAY}{_GAP}{_EITHER_YEAR}{_TIME}",
        rf"{_NAME} +{_DAY} {_CLOCK}{_ZONE} {_YEAR}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)[t _:](?P<hour>\d\d):?(?P<minute>\d\d)(?::?(?P<second>\d\d))?{_ZONE}",
        rf"{_YEAR}(?:[-/m年](?P<month>\d\d)月?|[- ]{_NAME})",
        rf"(?P<month>\d\d)[-/]{_YEAR}",
        rf"{_NAME}{_GAP}{_EITHER_YEAR}",
        rf"{_YEAR}[-/ ]?(?:q(?P<quarter>[1-4])|w(?P<week>[0-4]\d|5[0-3]))",
        rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
    )
]
# As in "Montag, 3. März 2025", "le 1er févr. 2025 à 14h30" and "3 de marzo de 2025".
_IN_WORDS = re.compile(
    r"(?:(?P<weekday>[^\W\d]+)\.?,? )??(?:(?:le|den|el) )?(?:(?P<day>\d\d?)(?:er|\.?[º°])?\.?[-/ ]?(?:de )?)?"
    rf"(?P<name>[^\W\d]{{3,10}})\.?[-/ ]?(?:del? )?{_EITHER_YEAR}(?:,? (?:um |à |a las? )?(?P<clock>\d.*?)(?: uhr)?)?",
    re.IGNORECASE,
)
# Excel's German March, and spellings of Austria, Quebec and Latin America or without umlauts.
_OTHER_SPELLINGS = {"mrz": 3, "maerz": 3, "janner": 1, "jaenner": 1, "juill": 7, "setiembre": 9}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_AMOUNT = r"\d+(?:\.\d+)?"
_DURATION_FORMS = [
    re.compile(rf"(?P<minus>-)?{form}", re.IGNORECASE)
    for form in (
        rf"(?:(?P<d>\d+)(?: days?,? |[-. ]))?(?P<h>\d+):(?P<m>[0-5]\d):(?P<s>[0-5]\d(?:[.,]\d+)?)(?:{_HALF})?",
        rf"(?P<h>\d+):(?P<m>[0-5]\d)(?:{_HALF}|(?P<open>))",
        r"(?P<m>\d+):(?P<s>[0-5]\d[.,]\d+)",
        rf"(?=P?T?\d)P?(?:(?P<d>{_AMOUNT}) ?d(?:ays?)?,? ?)?T?(?:(?P<h>{_AMOUNT}) ?h(?:ours?|rs?)?,? ?)?"
        rf"(?:(?P<m>{_AMOUNT}) ?m(?:in(?:ute)?s?)?,? ?)?(?:(?P<s>{_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?",
    )
]
_HOURS = {"d": 24, "h": 1, "m": 1 / 60, "s": 1 / 3600}


@dataclass(frozen=True, eq=False)
class Dates:
    """`order` is None where every value shows its own, and `assumed` says that no evidence settled it.

    Two-digit years were put in the century that ends with `latest`; `swapped` marks dates that were turned back.
    """

    values: np.ndarray
    order: str | None = None
    assumed: bool = False
    latest: int | None = None
    century_assumed: bool = False
    swapped: np.ndarray | None = None


def _fields(forms: Sequence[re.Pattern[str]], text: str) -> dict[str, str]:
    match = next(filter(None, (form.fullmatch(text) for form in forms)), None)
    return {name: part for name, part in match.groupdict().items() if part is not None} if match else {}


def _of_day(hour: float, half: str | None) -> float:
    return hour % 12 + 12 * (half.lower() == "p") if half else hour


def hours(text: str) -> tuple[float, bool]:
    """A duration or time of day in hours, or NaN; and whether, like 58:10, it could as well be minutes."""
    found = _fields(_DURATION_FORMS, text)
    parts = [float(found[unit].replace(",", ".")) * size for unit, size in _HOURS.items() if unit in found]
    total = _of_day(sum(parts), found.get("half")) if parts else np.nan
    return -total if "minus" in found else total, "open" in found


def parse_hours(texts: Sequence[str], minutes: bool | None) -> tuple[np.ndarray, bool]:
    """The hours in `texts`, and whether those of two parts are `minutes`: if that brings them nearer the others."""
    values, short = np.array([hours(text) for text in texts]).reshape(-1, 2).T
    unsure, sure = values[(short > 0) & (values > 0)], values[(short == 0) & (values > 0)]
    if minutes is None:
        minutes = bool(len(unsure) and len(sure) and np.median(unsure) / np.median(sure) > 60**0.5 / 2)
    return np.where((short > 0) & minutes, values / 60, values), minutes


@cache
def _calendar_words(length: int) -> dict[str, int]:
    """The 12 months or 7 days from 1, in every language. Their first letters count too, unless two share them."""
    places: dict[str, set[int]] = {}
    for names in (names for names in lexicon.calendars() if max(names.values()) + 1 == length):
        for name, place in names.items():
            for size in (3, 4, None):
                places.setdefault(name[:size], set()).add(place + 1)
    return {word: min(found) for word, found in places.items() if len(found) == 1 or length == len(WEEKDAYS)}


def _in_english(text: str) -> str:
    """A date with a German, French or Spanish month as one of the English forms, and anything else as nothing."""
    if not (found := _IN_WORDS.fullmatch(" ".join(text.split()))):
        return ""
    name, weekday = (lexicon.calendar_key(found[part] or "") for part in ("name", "weekday"))
    month = _calendar_words(len(MONTHS)).get(name) or _OTHER_SPELLINGS.get(name)
    if not month or (weekday and not (found["day"] and weekday in _calendar_words(len(WEEKDAYS)))):
        return ""
    clock = re.sub(r" ?h ?(?=\d)", ":", found["clock"] or "")
    return " ".join(filter(None, (found["day"], MONTHS[month - 1], found["year"], clock)))


def _parts(text: str) -> tuple[int, ...]:
    """Year, month, day, seconds, whether day and month may be the other way round, and whether the year has two
    digits. A zone is set aside."""
    found = _fields(_DATE_FORMS, text)
    if not found or ("name" in found and found["name"].lower() not in MONTH_NUMBERS):
        english = _in_english(text)
        found = _fields(_DATE_FORMS, english) if english else {}
    if not found:
        return (0,) * 6
    short = len(found["year"]) == 2
    year, day = int(found["year"]) + 2000 * short, int(found.get("day", 1))
    month = MONTH_NUMBERS[found["name"].lower()] if "name" in found else int(found.get("month", 1))
    if "week" in found:
        monday = np.busday_offset(f"{year:04}-01-04", int(found["week"]) - 1, "backward", "Mon")
        year, month, day = map(int, str(monday).split("-")[-3:])
    month = 3 * int(found["quarter"]) - 2 if "quarter" in found else month
    hour = int(_of_day(int(found.get("hour", 0)), found.get("half")))
    seconds = hour * 3600 + int(found.get("minute", 0)) * 60 + int(found.get("second", 0))
    return year, month, day, seconds, "open" in found, short


def is_date(text: str) -> bool:
    return all(_parts(text)[:2])


def assemble(parts: np.ndarray, day_first: bool = True) -> np.ndarray:
    """Dates from rows of the first five numbers that `_parts` gives, with NaT for an impossible one."""
    year, month, day, seconds, open_order = parts.T[:5]
    if not day_first:
        month, day = np.where(open_order, day, month), np.where(open_order, month, day)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (seconds <= 86400)
    return np.where(valid, days + seconds.astype("timedelta64[s]"), np.datetime64("NaT", "s"))


def parse_dates(texts: Sequence[str], order: str | None = None, latest: int | None = None, past: bool = False) -> Dates:
    """The dates in `texts`, which come in the order of the rows, with NaT for other text.

    `order` settles what the values leave open. With `past`, as for births, no two-digit year lies in the future.
    """
    if all(map(_ISO.fullmatch, texts)):
        try:
            return Dates(np.array(texts, "datetime64[s]"))
        except ValueError:  # An impossible day: the general route makes it NaT.
            pass
    parts = np.array([_parts(text) for text in texts], np.int64).reshape(-1, 6)
    is_open, short = parts[:, 4] > 0, parts[:, 5] > 0
    readings = {name: _read(parts, name, latest, past) for name in ("dmy", "mdy", "ymd")[: 2 + short[is_open].all()]}
    if not is_open.any():
        return Dates(readings["dmy"][0], None, False, *readings["dmy"][1:])
    order, assumed = _order({name: reading[0] for name, reading in readings.items()}, order, "." in texts[0][:3])
    # A spreadsheet set to the other order takes each date that it can, wrongly, and leaves the rest as text.
    taken, left = ~is_open & (parts[:, 0] > 0), parts[is_open, 1:3].max(axis=1) > 12
    if order != "ymd" and left.all() and len(np.unique(parts[taken, :3], axis=0)) >= 6 and parts[taken, 2].max() <= 12:
        turned = parts.copy()
        turned[taken, 1:3] = parts[taken, 2:0:-1]
        if (
            parts[taken, 2].max() > 1
            or _days(readings[order][0]).std() > 2 * _days(assemble(turned, order == "dmy")).std()
        ):
            values, *century = _read(turned, order, latest, past)
            return Dates(values, order, assumed, *century, swapped=taken)  # type: ignore[arg-type,misc]
    return Dates(readings[order][0], order, assumed, *readings[order][1:])


def _read(parts: np.ndarray, order: str, latest: int | None, past: bool) -> tuple[np.ndarray, int | None, bool]:
    """The dates in one order. Two-digit years take the century that keeps them closest together, and then the one
    nearest today; that is an assumption if a later one keeps them as close."""
    parts, short, today = parts.copy(), parts[:, 5] > 0, date.today()
    if order == "ymd":
        turned = short & (parts[:, 4] > 0)
        parts[turned, 0], parts[turned, 2] = parts[turned, 2] + 2000, parts[turned, 0] - 2000
    if not short.any():
        return assemble(parts, order != "mdy"), None, False
    ends = np.arange(today.year - 15, today.year + (1 if past else 41)) if latest is None else np.array([latest])
    years = ends[:, None] - (ends[:, None] - np.unique(parts[short, 0])) % 100
    closest = np.ptp(years, axis=1) == np.ptp(years, axis=1).min()
    end = int(min(ends[closest], key=lambda end: abs(end - today.year - 10)))
    parts[short, 0] = end - (end - parts[short, 0]) % 100
    parts[short & past & (assemble(parts, order != "mdy") > np.datetime64(today) + 1), 0] -= 100
    return assemble(parts, order != "mdy"), end, len(set(years[closest & (ends >= today.year), 0])) > 1


def _days(values: np.ndarray) -> np.ndarray:
    return values[~np.isnat(values)].astype(np.int64) // 86400


def _order(readings: dict[str, np.ndarray], given: str | None, dotted: bool) -> tuple[str, bool]:
    """The order that fits the most values; or alone puts the rows in order; or spaces the dates far more evenly.

    Failing that it is assumed: dots mean day first, and otherwise the order that leaves the smaller gaps.
    """
    days = {name: _days(values) for name, values in readings.items()}
    usual = max(len(days["dmy"]), len(days["mdy"]))
    # Nearly any date can be read year first, a mistyped one too, so that order must do clearly better.
    if len(days.get("ymd", ())) > 1.1 * usual:
        return "ymd", False
    fitting = [name for name in days if len(days[name]) >= usual]
    if given in fitting or not usual:
        return given or "dmy", False
    steps = {name: np.diff(days[name]) for name in fitting}
    gaps = {name: np.diff(np.unique(days[name])) for name in fitting}
    enough = min(map(len, gaps.values())) >= 7
    in_order = [name for name in fitting if enough and min((steps[name] < 0).sum(), (steps[name] > 0).sum()) == 0]
    fitting = in_order or fitting
    if len(fitting) > 1 and fitting[-1] == "ymd" and gaps["ymd"].sum() >= gaps[fitting[0]].sum():
        fitting.pop()
    if all(np.array_equal(days[name], days[fitting[0]]) for name in fitting):
        return fitting[0], False
    uneven = sorted((gaps[name].max() / np.median(gaps[name]), name) for name in fitting) if enough else []
    if uneven and 3 * uneven[0][0] < uneven[1][0]:
        return uneven[0][1], False
    # Read the wrong way, the days of a few years are scattered over thirty.
    if "ymd" in fitting and uneven and 3 * gaps["ymd"].sum() < gaps[fitting[0]].sum():
        if all(unevenness > 3 for unevenness, name in uneven if name != "ymd"):
            return "ymd", False
        if len(gaps["ymd"]) < len(steps["ymd"]) / 1.2:  # Several times a day, on one day a year, is unlikely.
            return "ymd", True
    return fitting[0] if dotted else min(fitting, key=lambda name: (name == "ymd", gaps[name].max(initial=0))), True
