"""The kind of a numeric response, from its own name and values."""

from collections.abc import Sequence

import numpy as np

from reporter.results.response import KindName
from reporter.stats.descriptive import skewness
from reporter.study.leaks.single import correlation
from reporter.study.related.autocorrelation import rank_scores
from reporter.study.related.units import is_contiguous
from reporter.study.roles.evidence import SCANNED_ROWS, is_whole, lack_of_fit, seen
from reporter.study.roles.recognition.candidates import words
from reporter.tables.table import Column
from reporter.tables.types.lexicon import is_just, of

_MOST_STEPS = 11
# Longer scales are told by their means (Rhemtulla, Brosseau-Liard and Savalei 2012 find little lost from six or seven).
_MOST_RATED = 6
_MOST_COMPARED = 30


def names_a_count(column: Column) -> bool:
    found = words(column)
    return bool(
        found & of("tally") - {"number", "frequency", "freq", "nb"}
        or (found & of("counted") and not found & of("measure"))
    )


def could_count(column: Column) -> bool:
    """Whole numbers that are not named as a measurement or a code, and are more than a yes or no."""
    named = names_a_count(column) or not words(column) & (of("measure", "class", "rating", "share", "key"))
    return named and is_whole(column) and seen(column).max() > 1


def scale_of(column: Column) -> float:
    """The upper bound of a proportion."""
    return 100 if seen(column).max() > 1 or column.unit == "%" else 1


def kind_of_numbers(column: Column) -> KindName | None:
    """None for a plain quantity, and for codes."""
    values = seen(column)
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return None
    if _is_rating(column, distinct, counts):
        return "ordinal"
    if distinct[0] < 0:
        return None
    if _is_share(column, values) and _nears_a_bound(values / scale_of(column)):
        return "proportion"
    spell = words(column) <= {"days", "nights"} and is_whole(column)
    # Under such a word, a few values are names, and many are a count.
    named = names_a_count(column) and (len(distinct) > _MOST_STEPS or not is_just(column.name, "class_or_count"))
    if (spell or could_count(column)) and (named or _tails_off(distinct, counts)):
        return "count"
    return "amount" if len(distinct) > _MOST_STEPS and _is_skewed(values) else None


def _is_rating(column: Column, distinct: np.ndarray, counts: np.ndarray) -> bool:
    """A short run of whole numbers that is named as a rating."""
    run = (
        bool((distinct % 1 == 0).all()) and np.ptp(distinct) < min(_MOST_RATED, len(distinct) + 2) and distinct[0] <= 4
    )
    named = bool(words(column) & of("rating")) and not names_a_count(column) and not words(column) & of("class")
    return bool(run and named and np.median(counts) >= 5)


def _is_share(column: Column, values: np.ndarray) -> bool:
    """Named as one and within its bounds; or, unnamed, pressed against both 0 and 1, or piled up at 100."""
    found, top = words(column), values.max()
    if top > 100 or found & of("unbounded") - ({"per"} if "cent" in found else set()):
        return False
    if found & of("share") or {"per", "cent"} <= found or column.unit == "%" or "%" in column.name:
        return True
    if top <= 1:
        return bool(
            found & of("bounded") or (values.min() < 0.05 and top > 0.95 and np.mean(np.abs(values - 0.5) > 0.4) > 0.25)
        )
    return bool(
        top == 100
        and (found & of("bounded") or np.mean(values == 100) > 0.03)
        and not found & of("measure") - {"rate", "score"}
    )


def _nears_a_bound(shares: np.ndarray) -> bool:
    """Around the middle the logit is all but straight, and a plain quantity says the same in plainer terms."""
    return bool(np.abs(shares - 0.5).max() > 0.3 or abs(shares.mean() - 0.5) + 4 * shares.std() > 0.5)


def _tails_off(distinct: np.ndarray, counts: np.ndarray) -> bool:
    """Counts start at 0, fill the low numbers, and thin out to the right. Codes stop short."""
    values = np.repeat(distinct, counts)
    dense = len(distinct) >= 5 and distinct[0] == 0 and distinct[4] <= 5
    return bool(dense and np.median(values) <= 20 and counts[-1] < 0.1 * counts.max() + 1 and skewness(values) > 0.4)


def _is_skewed(values: np.ndarray) -> bool:
    """Judged without the very largest values, so that a slip of the keyboard does not make a long tail."""
    kept = np.sort(values)[: -max(2, len(values) // 200)]
    if len(positive := kept[kept > 0]) < 10 or not np.ptp(positive):
        return False
    if np.mean(kept == 0) >= 0.1:
        return skewness(positive) > 0.5
    return bool(skewness(kept) > 1 and kept.std() > 0.4 * kept.mean())


def look_like_codes(column: Column, others: Sequence[Column]) -> bool:
    """Whether a few whole numbers are classes. Codes run from 0 or 1, unlike years of schooling or cylinders.

    Ratings and counts have one peak, and other columns rise or fall through them.
    """
    distinct, labels, counts = np.unique(seen(column), return_inverse=True, return_counts=True)
    if len(distinct) == 2 or words(column) & of("class", "class_or_count"):
        return True
    if words(column) & of("counted", "rating", "measure", "quantity") or counts.mean() < 5 or distinct[0] not in (0, 1):
        return False
    if distinct[-1] > 1.5 * len(distinct):
        return False
    if words(column) & of("nominal") or (is_contiguous(labels) and counts.max() < 3 * counts.min()):
        return True
    # How often a score occurs says much of the next one, but codes are seldom numbered so.
    logs = np.log(counts)
    if len(distinct) > _MOST_RATED and counts.max() > 10 * counts.min() and correlation(logs[1:], logs[:-1]) > 0.6:
        return False
    rows = np.flatnonzero(~column.missing)[:: len(labels) // SCANNED_ROWS + 1]
    numbers = [other for other in others if other.kind == "numeric" and other.name != column.name][:_MOST_COMPARED]
    scores = [rank_scores(other.take(rows)) for other in numbers]
    # The share of each clear difference between the values that does not lie along a line.
    bends = [
        lack_of_fit(column.take(rows), y, 1).share for y in scores if lack_of_fit(column.take(rows), y, 0).p < 1e-6
    ]
    if bends:
        return bool(max(bends) > 0.6 if len(distinct) < 5 else min(bends) > 0.1 and np.mean(bends) > 0.4)
    peak, slack = int(counts.argmax()), 3 * np.sqrt(counts[1:] + counts[:-1])
    steps = np.diff(counts) * np.where(np.arange(len(counts) - 1) < peak, 1, -1)
    # A count from 0 may be capped, and pile up in its last value.
    return len(distinct) > 4 and bool(np.any((steps < -slack)[: -1 if distinct[0] == 0 else None]))


def is_unnamed_scale(column: Column, others: Sequence[Column]) -> bool:
    """Three to five steps from 1, under a name that says neither classes nor a measurement.

    Other readings of the same thing, as loss1 is of loss3, must keep to such steps too.
    """
    readings = (c for c in others if c.kind == "numeric" and words(c) == words(column) and not c.missing.all())
    if len("".join(words(column))) > 1 and any(seen(c).max() > _MOST_RATED + 1 for c in readings):
        return False
    steps = np.unique(seen(column)).tolist()
    named = words(column) & of("nominal", "counted", "measure", "quantity")
    return not named and len(column.values) >= 5 * len(steps) and steps in ([1, 2, 3], [1, 2, 3, 4], [1, 2, 3, 4, 5])
