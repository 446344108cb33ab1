"""Whether texts are a factor's levels, and their order where the file gives none."""

import re
import unicodedata
from collections.abc import Sequence

from reporter.tables.table import fold
from reporter.tables.types.dates import MONTHS, WEEKDAYS

# Steps run from least to most; words that share a step are separated by a bar.
_SCALES = (
    "none|no|zero, very low|lowest, low|lo, medium low|lower middle, medium|med|mid|middle|moderate|normal|average"
    "|intermediate, medium high|upper middle, high|hi, very high|highest, critical|extreme|urgent",
    "none|no|absent, minimal|trace, mild|slight|light|minor|weak, moderate|medium, severe|heavy|major|strong|serious,"
    " very severe|very heavy|very strong, extreme|critical",
    "never, almost never|very rarely, rarely|seldom, occasionally, sometimes, often|frequently, very often|usually,"
    " almost always, always",
    "never, yearly|annually, quarterly, monthly, weekly, daily",
    "strongly disagree, disagree, somewhat disagree|slightly disagree, neutral|neither|undecided"
    "|neither agree nor disagree, somewhat agree|slightly agree, agree, strongly agree",
    "very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, somewhat dissatisfied, neutral"
    "|neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "not at all, slightly|a little, somewhat, moderately, quite a bit, very|very much|a lot, extremely",
    "very poor|very bad|terrible, poor|bad, below average, fair, average|ok|okay, above average, good, very good,"
    " excellent, outstanding",
    "tiny|very small|extra small, small, medium|mid, large|big, very large|extra large|huge",
    "xxs, xs, s, m, l, xl, xxl",
    "negative, neutral, positive",
    "beginner|novice|basic, intermediate, advanced, expert",
    "first|1st, second|2nd, third|3rd, fourth|4th, fifth|5th",
    "cold, cool, mild, warm, hot",
    "underweight, normal|normal weight, overweight, obese",
)
_STEPS = [{word: i for i, step in enumerate(scale.split(", ")) for word in step.split("|")} for scale in _SCALES]
_CALENDARS = [
    {name[:size].lower(): i for i, name in enumerate(names) for size in (3, 4, 9)} for names in (MONTHS, WEEKDAYS)
]
_DIGITS = re.compile("([0-9]+)")
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?) ?(k\b|m\b)?[%€]?"
_BAND = re.compile(
    rf"(?P<below><=?|≤|under|below|less than|up to)? ?(?P<above>>=?|≥|over|above|more than)? ?[(\[]?{_AMOUNT}"
    rf"(?P<range> ?(?:-|–|to|, ) ?{_AMOUNT}[)\]]?)?(?P<open> ?\+| (?:or|and) (?:more|over|older|above))?"
    r"(?: ?[a-z][a-z/]*)?"
)


def _by_steps(levels: Sequence[str], scales: list[dict[str, int]]) -> list[str] | None:
    words = [fold(re.sub("[-_]", " ", level)) for level in levels]
    for steps in scales:
        if all(word in steps for word in words) and len({steps[word] for word in words}) == len(words):
            return [level for _, level in sorted(zip(map(steps.__getitem__, words), levels, strict=True))]
    return None


def _by_bands(levels: Sequence[str]) -> list[str] | None:
    """Bands of a number that do not overlap, such as <18, 18-64 and 65+."""
    bands, banded = [], False
    for level in levels:
        if not (match := _BAND.fullmatch(fold(level))):
            return None
        scale = {"k": 1e3, "m": 1e6, None: 1}
        low = float(match[3].replace(",", "")) * scale[match[4] or match[7]]
        high = float(match[6].replace(",", "")) * scale[match[7]] if match["range"] else low
        is_open = match["above"] or match["open"]
        bands.append((-float("inf") if match["below"] else low, float("inf") if is_open else high, level))
        banded |= bands[-1][0] < bands[-1][1]
    bands.sort()
    ends = [end for band in bands for end in band[:2]]
    return [band[2] for band in bands] if banded and ends == sorted(ends) else None


def evident_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, if they are steps of one familiar scale or bands of a number."""
    return _by_steps(levels, _STEPS) or _by_bands(levels) if 2 <= len(levels) <= 30 else None


def seldom_repeats(distinct: int, rows: int) -> bool:
    """Whether so many different values in so many rows are names or remarks, and not levels."""
    return rows >= 5 and distinct > (0.5 if distinct > 20 else 0.9) * rows


def _alphabetical(levels: Sequence[str]) -> list[str]:
    """The keys are made from all the levels at once, since there may be thousands."""
    plain = "\n".join(level.replace("\n", " ") for level in levels).casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
    parts = _DIGITS.split(plain)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    keys = "".join(parts).split("\n")
    return [level for *_, level in sorted(zip(keys, map(str.swapcase, levels), levels, strict=False))]


def usual_order(levels: Sequence[str]) -> list[str]:
    """Months and weekdays as in a calendar; otherwise alphabetical as in R, except that 2 comes before 10."""
    return (len(levels) <= 12 and _by_steps(levels, _CALENDARS)) or _alphabetical(levels)
