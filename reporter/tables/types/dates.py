"""Dates as people write them. A whole column gets one order of day, month and year."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

MONTH_NUMBERS = {name[:size].lower(): i for i, name in enumerate(MONTHS, 1) for size in (3, 4, 9)}
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s?([ap]m)?"
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/. 年]|\. )(\d{1,4}|[a-z]{3,9})"
    r"(?:(?:st|nd|rd|th)?(?:[-/. 月]|[.,] )(\d{1,4})日?)?"
    rf"(?:(?:t|,? |:){_CLOCK} ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_QUARTER = re.compile(r"(?P<year>\d{4})[-/ ]?Q(?P<part>[1-4])|Q(?P<before>[1-4])[-/ ]?(?P<after>\d{4})", re.IGNORECASE)
_NO_DATE = (0, 0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Dates:
    """`day_first` is None where the order is evident in every value, and `assumed` says that no value settled it."""

    values: np.ndarray
    day_first: bool | None = None
    assumed: bool = False


def _seconds(hour: str | None, minute: str, second: str | None, half: str | None) -> int:
    if hour is None:
        return 0
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return hours * 3600 + int(minute) * 60 + int(second or 0)


def hours(text: str) -> float:
    """A time of day such as 14:30 in hours since midnight, or NaN."""
    match = _TIME.fullmatch(text)
    return _seconds(*match.groups()) / 3600 if match else np.nan


def _year(text: str) -> int:
    """Two digits mean 1969 to 2068, as in POSIX."""
    if len(text) == 2 and text.isdigit():
        return int(text) + (1900 if int(text) >= 69 else 2000)
    return int(text) if len(text) == 4 and text.isdigit() else 0


def _parts(text: str) -> tuple[int, int, int, int, int]:
    """Year, month, day, seconds, and 1 if day and month might be the other way round. A zone is set aside."""
    if quarter := _QUARTER.fullmatch(text):
        return int(quarter["year"] or quarter["after"]), 3 * int(quarter["part"] or quarter["before"]) - 2, 1, 0, 0
    match = _DATE.fullmatch(text)
    if not match:
        return _NO_DATE
    first, second, third, *clock = match.groups()
    seconds = _seconds(*clock)
    named = [MONTH_NUMBERS.get(part.lower(), 0) if part.isalpha() else None for part in (first, second)]
    if third is None:
        return _month_only(text, first, second, named[0])
    if named[0] is not None:
        return (_year(third), named[0], int(second), seconds, 0) if second.isdigit() else _NO_DATE
    if len(first) == 4:
        return int(first), int(second) if named[1] is None else named[1], int(third), seconds, 0
    if named[1] is not None:
        return _year(third), named[1], int(first), seconds, 0
    return _year(third), int(second), int(first), seconds, 1


def _month_only(text: str, first: str, second: str, named: int | None) -> tuple[int, int, int, int, int]:
    """March 2024, 2024-03 or 03/2024, but not the number 2024.03."""
    if named is not None:
        return _year(second), named, 1, 0, 0
    if "." in text or " " in text or not second.isdigit() or {len(first), len(second)} != {2, 4}:
        return _NO_DATE
    month, year = sorted((first, second), key=len)
    return int(year), int(month), 1, 0, 0


def is_date(text: str) -> bool:
    return all(_parts(text)[:3])


def assemble(parts: np.ndarray, day_first: bool) -> np.ndarray:
    """Dates from rows of the five numbers that `_parts` gives, with NaT for an impossible one."""
    year, month, day, seconds, open_order = parts.T
    if not day_first:
        month, day = np.where(open_order, day, month), np.where(open_order, month, day)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid = (
        (year >= 1000) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (seconds <= 86400)
    )
    return np.where(valid, days + seconds.astype("timedelta64[s]"), np.datetime64("NaT", "s"))


def parse_dates(texts: Sequence[str], day_first: bool | None = None) -> Dates:
    """The dates in `texts`, with NaT for other text, in the order that fits the most values.

    Where both orders fit, `day_first` decides; failing that dots mean day first, and otherwise the order that gives
    the more evenly spaced dates wins, so that 01/01, 02/01, 03/01 are months or days as their years suggest.
    """
    if all(map(_ISO.fullmatch, texts)):
        try:
            return Dates(np.array(texts, "datetime64[s]"))
        except ValueError:  # An impossible day: the general route makes it NaT.
            pass
    parts = np.array([_parts(text) for text in texts], np.int64).reshape(-1, 5)
    by_day, by_month = assemble(parts, True), assemble(parts, False)
    if not parts[:, 4].any():
        return Dates(by_day)
    lead = int(np.isnat(by_month).sum() - np.isnat(by_day).sum())
    assumed = lead == 0 and day_first is None and not np.array_equal(by_day, by_month, equal_nan=True)
    if lead:
        day_first = lead > 0
    elif day_first is None:
        day_first = "." in texts[0][:3] or _longest_gap(by_day) <= _longest_gap(by_month)
    return Dates(by_day if day_first else by_month, day_first, assumed)


def _longest_gap(values: np.ndarray) -> int:
    return int(np.diff(np.sort(values[~np.isnat(values)]).astype(np.int64)).max(initial=0))
