"""The kind of a numeric response, from its own name and values."""

import numpy as np

from reporter.results.response import KindName
from reporter.stats.descriptive import skewness
from reporter.study.roles.recognition.candidates import is_whole, seen, vocabulary, words
from reporter.tables.table import Column

_COUNTS = vocabulary(
    "count counts cnt freq number num n nb cases claims numclaims claimnb visits infections accidents crashes"
    " deaths events"
    " incidents injuries defects errors failures faults calls complaints admissions falls crimes goals children"
    " species ticks eggs seizures absences clicks orders purchases tickets arrivals fires births citations"
)
_MEASURES = vocabulary(
    "age price cost costs value income salary wage revenue sales amount spend charges score rating grade index weight"
    " height length depth size area temperature temp pressure year years months weeks days hours minutes time rank"
    " level rate percent pct mean average avg id code"
)
_RATINGS = vocabulary(
    "rating rated stars satisfaction satisfied agreement agree likert grade stage severity quality qual pain happiness"
    " importance priority health level score"
)
_PERCENTS = vocabulary("pct percent percentage perc")
_SHARES = _PERCENTS | vocabulary("share proportion prop fraction frac probability prevalence occupancy turnout")
_RATES = vocabulary("rate ratio cover coverage efficiency purity accuracy utilisation utilization attendance")
_UNBOUNDED = vocabulary("change growth increase return returns difference diff gain interest inflation price per")
_CLASSES = vocabulary("class type category label group cluster segment code kind")
_MOST_STEPS = 11


def names_a_count(column: Column) -> bool:
    found = words(column)
    return bool(found & {"count", "counts", "cnt", "num", "n"} or (found & _COUNTS and not found & _MEASURES))


def could_count(column: Column) -> bool:
    """Whole numbers that are not named as a measurement or a code, and are more than a yes or no."""
    named = names_a_count(column) or not words(column) & (_MEASURES | _CLASSES | _RATINGS | _SHARES)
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
    # A few values of "species" name them, and many count them.
    named = names_a_count(column) and (len(distinct) > _MOST_STEPS or words(column) != {"species"})
    if (spell or could_count(column)) and (named or _tails_off(distinct, counts)):
        return "count"
    return "amount" if len(distinct) > _MOST_STEPS and _is_skewed(values) else None


def _is_rating(column: Column, distinct: np.ndarray, counts: np.ndarray) -> bool:
    """A short run of whole numbers that is named as a rating."""
    run = (
        bool((distinct % 1 == 0).all()) and np.ptp(distinct) < min(_MOST_STEPS, len(distinct) + 2) and distinct[0] <= 4
    )
    named = bool(words(column) & _RATINGS) and not names_a_count(column) and not words(column) & _CLASSES
    return bool(run and named and np.median(counts) >= 5)


def _is_share(column: Column, values: np.ndarray) -> bool:
    """Named as one and within its bounds; or, unnamed, pressed against both 0 and 1, or piled up at 100."""
    found, top = words(column), values.max()
    if top > 100 or found & _UNBOUNDED - ({"per"} if "cent" in found else set()):
        return False
    if found & _SHARES or {"per", "cent"} <= found or column.unit == "%" or "%" in column.name:
        return True
    if top <= 1:
        return bool(
            found & _RATES or (values.min() < 0.05 and top > 0.95 and np.mean(np.abs(values - 0.5) > 0.4) > 0.25)
        )
    return bool(
        top == 100 and (found & _RATES or np.mean(values == 100) > 0.03) and not found & _MEASURES - {"rate", "score"}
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
