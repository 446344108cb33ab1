"""Whether texts are a factor's levels, and their order where the file gives none."""

import re
from collections.abc import Sequence

from reporter.tables.table import fold
from reporter.tables.types import lexicon

# Steps run from least to most; words that share a step are separated by a bar.
_SCALES = (
    "none|no|zero, very low|lowest, low|lo|lower|bottom, medium low|lower middle, medium|med|mid|middle|moderate|normal"
    "|average|intermediate, medium high|upper middle, high|hi|higher|upper|top, very high|highest,"
    " critical|extreme|urgent",
    "none|no|absent|normal|healthy|well, minimal|trace, mild|slight|light|minor|weak|some, moderate|medium,"
    " severe|heavy|major|strong|serious|marked|impaired, very severe|very heavy|very strong, extreme|critical",
    "never, almost never|very rarely|hardly ever, rarely|seldom, occasionally|once in a while,"
    " sometimes|some of the time, about half the time, often|frequently, very often|usually|most of the time,"
    " almost always, always|all of the time|all the time",
    "never, yearly|annually|once a year, quarterly|a few times a year, less than once a month, monthly|once a month,"
    " a few times a month, weekly|once a week, a few times a week|several times a week, daily|every day|once a day",
    "not at all|none at all, slightly|a little, somewhat, moderately|a moderate amount, quite a bit,"
    " very|very much|a lot, extremely|a great deal",
    "very poor|very bad|terrible, poor|bad, below average, fair, average|ok|okay|medium|typical, above average, good,"
    " very good, excellent, outstanding",
    "none, tiny|very small|extra small, small, medium|mid, large|big, very large|extra large|huge",
    "xxs, xs, s, m, l, xl, xxl",
    "negative, neutral, positive",
    "decrease|decreased|less|fewer, no change|unchanged|same|stayed the same, increase|increased|more",
    "beginner|novice|basic, intermediate, advanced, expert",
    "first|1st, second|2nd, third|3rd, fourth|4th, fifth|5th",
    "cold, cool, mild, warm, hot",
    "underweight, normal|normal weight, overweight, obese",
)
# A rating is one word, or it and its opposite, under these degrees.
_DEGREES = (
    "not at all, not|not very|not so|not too, slightly|a little|mildly, somewhat|tend to|probably|partly,"
    " moderately|fairly|rather, , quite|mostly, very|strongly|much|highly, extremely|completely|totally|definitely"
)
_STRENGTHS = {word: i + 1 for i, step in enumerate(_DEGREES.split(", ")) for word in step.split("|")}
_RATING = re.compile(rf"(?:({'|'.join(sorted(filter(None, _STRENGTHS), key=len, reverse=True))}) )?(\w+)")
_MIDDLE = re.compile(r"neutral|indifferent|average|undecided|unsure|neither.*|(?:about )?the same|might or might not")
_OPPOSITES = {"bad good", "difficult easy", "worse better", "oppose support", "not yes", "negative positive"}
_NUMBERED = re.compile(r"\(?(\d\d?)(?:(?:\)| ?[-=:.–]| ) *([^\W\d].*))?|(.+?) ?\((\d\d?)\)")
_YEAR_SPAN = re.compile(r"(?:[A-Z]Y ?)?((?:19|20)\d\d) ?[-/–] ?(?:19|20)?(\d\d)")
_STEPS = [{word: i for i, step in enumerate(scale.split(", ")) for word in step.split("|")} for scale in _SCALES]
_DIGITS = re.compile("([0-9]+)")
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?) ?(k\b|m\b)?[%€]?"
_BAND = re.compile(
    rf"(?P<below><=?|≤|under|below|less than|up to)? ?(?P<above>>=?|≥|over|above|more than)? ?[(\[]?{_AMOUNT}"
    rf"(?P<range> ?(?:-|–|to|, ) ?{_AMOUNT}[)\]]?)?(?P<open> ?\+| (?:or|and) (?:more|over|older|above))?"
    r"(?: ?[a-z][a-z/]*)?"
)


def _by_steps(levels: Sequence[str], scales: list[dict[str, int]]) -> list[str] | None:
    words = [fold(re.sub("[-_]", " ", level)) for level in levels]
    # Low risk and high risk are steps as low and high are.
    if len({word.rpartition(" ")[2] for word in words}) == 1 < len(words):
        words = [word.rpartition(" ")[0] for word in words]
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


def _by_degrees(levels: Sequence[str]) -> list[str] | None:
    """From "Extremely dissatisfied" to "Extremely satisfied", or from "Not at all useful" to "Very useful"."""
    rated = {level: _RATING.fullmatch(fold(level)) for level in levels if not _MIDDLE.fullmatch(fold(level))}
    found = {level: (_STRENGTHS[match[1] or ""], match[2]) for level, match in rated.items() if match}
    words = {word for _, word in found.values()}
    low = {a for a in words for b in words if f"{a} {b}" in _OPPOSITES or re.fullmatch(f"(?:dis|un|i[nm]){b}", a)}
    if len(found) < max(2, len(rated)) or len(words) - len(low) != 1 or len(levels) < 3:
        return None
    ranks = dict.fromkeys(levels, 0 if low else 2.5)
    ranks |= {level: -strength if word in low else strength for level, (strength, word) in found.items()}
    return sorted(levels, key=ranks.__getitem__) if len(set(ranks.values())) == len(levels) else None


def _by_numbers(levels: Sequence[str]) -> list[str] | None:
    """Steps such as "1 - Poor". Numbered regions are no scale: the words must be one, or name only some steps."""
    found = {int(m[1] or m[4]): (m[2] or m[3], level) for level in levels if (m := _NUMBERED.fullmatch(level))}
    words = [word for word, _ in found.values() if word]
    is_scale = len(found) == len(levels) and len(set(words)) > 1 and (len(words) < len(levels) or evident_order(words))
    return [found[step][1] for step in sorted(found)] if is_scale else None


def year_spans(levels: Sequence[str]) -> list[str] | None:
    """Seasons or fiscal years in order, if every level is one: 2004-05 is May only beside other months."""
    spans = [(m[1], m[0]) for m in map(_YEAR_SPAN.fullmatch, levels[:300]) if m and (int(m[1]) + 1) % 100 == int(m[2])]
    return [level for _, level in sorted(spans)] if len(spans) == len(levels) > 1 else None


def evident_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, if they are steps of one familiar scale or bands of a number."""
    if not 2 <= len(levels) <= 30:
        return year_spans(levels)
    steps = _by_steps(levels, _STEPS) or _by_degrees(levels) or _by_numbers(levels)
    return steps or year_spans(levels) or _by_bands(levels)


def seldom_repeats(distinct: int, rows: int) -> bool:
    """Whether so many different values in so many rows are names or remarks, and not levels."""
    return rows >= 5 and distinct > (0.5 if distinct > 20 else 0.9) * rows


def _alphabetical(levels: Sequence[str]) -> list[str]:
    """The keys are made from all the levels at once, since there may be thousands."""
    plain = "\n".join(level.replace("\n", " ") for level in levels).casefold()
    if not plain.isascii():
        plain = lexicon.unaccented(plain)
    parts = _DIGITS.split(plain)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    keys = "".join(parts).split("\n")
    return [level for *_, level in sorted(zip(keys, map(str.swapcase, levels), levels, strict=False))]


def usual_order(levels: Sequence[str]) -> list[str]:
    """Months and weekdays as in a calendar; otherwise alphabetical as in R, except that 2 comes before 10."""
    if found := lexicon.calendar_positions(list(levels[:13])):
        return [level for _, level in sorted(zip(found[0], levels, strict=True))]
    return _alphabetical(levels)
