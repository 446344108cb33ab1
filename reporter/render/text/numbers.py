"""Numbers as a reader takes them in: three significant digits, a true minus sign, and never 1e-05, nan or −0.00."""

import datetime as dt
import math
import re
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeGuard

from reporter.render.text import locales
from reporter.render.text.labels import label

MINUS = "−"
UNDEFINED = label("text.undefined")
SMALLEST_P = 0.001
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WORDS = label("text.spelled").split()


def is_defined(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def decimals_for(value: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits, after rounding: negative for large numbers."""
    return digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2])


def fixed(value: float | None, decimals: int = 2, grouped: bool = True) -> str:
    if not is_defined(value):
        return UNDEFINED
    return locales.digits(round(value, decimals), max(decimals, 0), grouped).replace("-", MINUS)


def number(value: float | None, digits: int = 3) -> str:
    """Integers in full, and other numbers to `digits` significant digits; the extremes as 1.23 × 10⁻⁸."""
    if not is_defined(value):
        return UNDEFINED
    if isinstance(value, Integral) or value == 0:
        return count(value)
    if 1e-6 <= abs(value) < 1e12:
        return fixed(value, decimals_for(value, digits))
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    return f"{fixed(float(mantissa), digits - 1)}\u00a0×\u00a010{str(int(exponent)).translate(_SUPERSCRIPT)}"


def rough(value: float | None) -> str:
    return number(value, 2)


def exact(value: float | None, digits: int = 6, grouped_from: int = 10_000) -> str:
    """A value of the data, a threshold or a setting: no trailing zeros, no whole digit lost, and years as 1995."""
    if not is_defined(value) or not 1e-6 <= abs(value) < 1e12:
        return re.sub(r"\D0+(?=\s×)", "", number(value))
    return fixed(value, _places(value, digits), grouped=abs(value) >= grouped_from)


def _places(value: float, digits: int) -> int:
    """The decimal places up to the last of `digits` significant digits that is not a zero."""
    return len(f"{value:.{max(decimals_for(value, digits), 0)}f}".partition(".")[2].rstrip("0"))


def ticks(values: Sequence[float], even: bool) -> list[str]:
    """An axis's labels. `even` steps share their decimals, and rounding error must not turn their 0 into 10⁻¹⁷."""
    size = max(map(abs, values), default=0)
    values = [0 if even and abs(value) < size * 1e-12 else value for value in values]
    if even and all(not value or 1e-6 <= abs(value) < 1e12 for value in values):
        decimals = max((_places(value, 10) for value in values), default=0)
        return [fixed(value, decimals, grouped=size >= 10_000) for value in values]
    return [re.sub("[.,]00(?=\u00a0×)", "", exact(value, 10)).removeprefix("1\u00a0×\u00a0") for value in values]


def signed(value: float | None, digits: int = 3) -> str:
    return ("+" if is_defined(value) and value > 0 else "") + number(value, digits)


def count(value: float | None) -> str:
    return fixed(value, 0)


def spelled(value: int) -> str:
    """Counts under ten as words."""
    return _WORDS[value] if 0 <= value < len(_WORDS) else count(value)


def counted(value: int, singular: str, plural: str | None = None) -> str:
    """ "1 tree" or "300 trees"."""
    return f"{count(value)} {singular if value == 1 else plural or singular + 's'}"


def percent(share: float | None, decimals: int | None = None) -> str:
    """A share of 1 as 52%, with a decimal under 10% and over 99%. Only none and all print as 0% and 100%."""
    if not is_defined(share):
        return UNDEFINED
    value = 100 * share
    if decimals is None:
        decimals = int(0 < abs(value) < 9.95 or 99 < value < 100)
    step = 10**-decimals
    if 0 < value < step / 2:
        return "<\u00a0" + locales.percentage(fixed(step, decimals))
    if 100 - step / 2 <= value < 100:
        return ">\u00a0" + locales.percentage(fixed(100 - step, decimals))
    return locales.percentage(fixed(value, decimals))


def chance(share: float) -> str:
    """A predicted probability, which is never trusted to its extremes."""
    if share < 0.01:
        return label("calculator.form.under", limit=percent(0.01, 0))
    return label("calculator.form.over", limit=percent(0.99, 0)) if share > 0.99 else percent(share)


def p_cell(p: float | None) -> str:
    """ "0.032" or "< 0.001"."""
    return "<\u00a0" + fixed(SMALLEST_P, 3) if is_defined(p) and p < SMALLEST_P else fixed(p, 3)


def stars(p: float | None) -> str | None:
    """A p-value as R's significance code."""
    return None if p is None else next((mark for level, mark in _STARS if p < level), None)


def p_value(p: float | None) -> str:
    """ "p = 0.032" or "p < 0.001"."""
    if not is_defined(p):
        return f"p {UNDEFINED}"
    return "p\u00a0" + ("" if p < SMALLEST_P else "=\u00a0") + p_cell(p)


def apart(first: float | None, second: float | None, digits: int = 3) -> tuple[str, str]:
    """Two numbers with as many digits as it takes, up to ten, for different values to print differently."""
    while digits < 10 and first != second and number(first, digits) == number(second, digits):
        digits += 1
    return number(first, digits), number(second, digits)


def between(low: object, high: object) -> str:
    return label("text.between", low=low, high=high)


def span(limits: object, style: str = "number") -> str:
    """ "0.037 to 0.092", from a pair or from anything with `lower` and `upper`."""
    lower, upper = limits if isinstance(limits, tuple | list) else (limits.lower, limits.upper)  # type: ignore[attr-defined]
    if not is_defined(lower) and not is_defined(upper):
        return UNDEFINED
    ends = apart(lower, upper) if style == "number" else (FORMATS[style](lower), FORMATS[style](upper))
    return between(*ends)


def as_date(value: dt.date | str | float) -> dt.date:
    """From a date, ISO text, or days since 1970. Rounding can carry those past the calendar's ends, where they stop."""
    if isinstance(value, str):
        return dt.datetime.fromisoformat(value)
    if isinstance(value, dt.date):
        return value
    return dt.date.fromordinal(
        min(max(dt.date(1970, 1, 1).toordinal() + math.floor(value), 1), dt.date.max.toordinal())
    )


def as_moment(days: float) -> dt.datetime:
    """From days since 1970, to the second."""
    return dt.datetime(1970, 1, 1) + dt.timedelta(seconds=round(days * 86400))


def date(value: dt.date | str | float | None, parts: str = "yMMMMd") -> str:
    """ "2 January 2027", or only the `parts` "yMMMM" or "y"."""
    return UNDEFINED if value is None else locales.calendar(as_date(value), parts)


FORMATS: dict[str, Callable[..., str]] = {
    "number": number,
    "rough": rough,
    "exact": exact,
    "fixed": fixed,
    "signed": signed,
    "count": count,
    "percent": percent,
    "chance": chance,
    "date": date,
}
