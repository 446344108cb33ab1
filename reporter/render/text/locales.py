"""How a locale writes digits, percentages, money and dates, by Babel."""

import datetime as dt
import decimal
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# Without a locale: strftime's patterns for CLDR's skeletons.
_HOUSE = {"yMMMMd": "{day.day} {day:%B} {day.year}", "yMMMM": "{day:%B} {day.year}", "MMMd": "{day.day} {day:%b}"}
_HOUSE |= {"LLLL": "{day:%B}", "LLL": "{day:%b}", "EEEE": "{day:%A}", "y": "{day.year}", "Hm": "{day:%H:%M}"}
_HOUSE |= {"yMMM": "{day:%b} {day.year}", "yMMMd": "{day.day} {day:%b} {day.year}"}
# The text face lacks the narrow space, and the marks of direction would turn the English around them.
_PRINTABLE = str.maketrans({"\u202f": "\u00a0", "\u200e": None, "\u200f": None, "\u061c": None})

current: ContextVar[str | None] = ContextVar("locale", default=None)


@contextmanager
def using(name: str | None) -> Iterator[None]:
    """Numbers and dates are written in this locale meanwhile. None is the house style: 1,234.5 and 4 March 2025."""
    token = current.set(name)
    try:
        yield
    finally:
        current.reset(token)


@cache
def find(name: str) -> "Locale":
    from babel import Locale

    return Locale.parse(name.replace("-", "_"))


def language_tag(name: str | None) -> str:
    """As a browser names the locale: de-DE for de_DE@euro."""
    locale = find(name or "en")
    return "-".join(filter(None, [locale.language, locale.script, locale.territory]))


def digits(value: float, decimals: int, grouped: bool = True) -> str:
    """A value that is rounded already."""
    if (name := current.get()) is None:
        return f"{value:z{',' if grouped else ''}.{decimals}f}"
    from babel.numbers import format_decimal, get_decimal_symbol, get_group_symbol

    whole = find(name).decimal_formats[None].pattern.partition(".")[0] if grouped else "0"
    pattern = f"{whole}.{'0' * decimals}" if decimals else whole
    text = f"{value:z.{decimals}f}"
    with decimal.localcontext(prec=len(text)):
        english = format_decimal(text, pattern, "en")
    # Babel takes two apostrophes between groups, as in Switzerland, for quotation marks and drops them.
    symbols = {ord(","): get_group_symbol(find(name)), ord("."): get_decimal_symbol(find(name))}
    return english.translate(symbols).translate(_PRINTABLE)


def percentage(size: str) -> str:
    """ "52%", or "52 %"."""
    name = current.get()
    return _placed(find(name).percent_formats[None].pattern, size) if name else f"{size}%"


def money(size: str, symbol: str) -> str:
    """ "£3,990", or "3.990 €"."""
    name = current.get()
    return _placed(find(name).currency_formats["standard"].pattern if name else "¤0", size).replace("¤", symbol)


def calendar(day: dt.date, skeleton: str) -> str:
    """The parts of a date that a CLDR skeleton names, such as "yMMMM" for "March 2026"."""
    if (name := current.get()) is None:
        return _HOUSE[skeleton].format(day=day)
    from babel import dates

    if skeleton == "yMMMMd":
        text = dates.format_date(day, "long", find(name))
    elif len(set(skeleton)) == 1:
        text = dates.format_date(day, skeleton, find(name))
    else:
        text = dates.format_skeleton(skeleton, day, locale=find(name))
    return text.translate(_PRINTABLE)


def _placed(pattern: str, size: str) -> str:
    return re.sub("[#0,.]+", lambda _: size, pattern.partition(";")[0].translate(_PRINTABLE), count=1)
