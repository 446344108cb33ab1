"""Numbers that are levels, such as a diet numbered 1 to 4, against numbers that are quantities."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from reporter.results.data import Basis, Question
from reporter.settings import Settings, flags
from reporter.study.related.units import UnitColumn, is_constant_within, is_contiguous
from reporter.study.roles.evidence import SCANNED_COLUMNS, SCANNED_ROWS, distinct, is_even, is_whole, lack_of_fit, seen
from reporter.study.roles.traits import is_year
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon
from reporter.tables.types.labelled import as_factor

MOST_CODES = 60
MOST_UNNAMED_CODES = 12
# Lack of fit so strong that no column of a wide table shows it by chance, and that which is worth a question.
BEYOND_DOUBT, WORTH_ASKING = 1e-5, 1e-3
# Three or four means that a line or a bend all but misses are told as well by their levels, so less is asked of them.
_ZIGZAG_LEVEL, _ZIGZAG_SHARE = 0.005, 0.75
# Longer runs with a trough are mostly scales and capped counts, which heap at round values and at their ends.
_MOST_WITH_TROUGH = 8
# A value is all but unused if some on both sides of it are so many times as common.
_UNUSED = 20
# Fewer means may fall near a line by luck.
_FEWEST_MEANS = 6
# A quantity is seldom cut into more bands than this unless their labels show an order.
_MOST_BANDS = 5


def find_codes(
    columns: Sequence[Column], y: np.ndarray, units: Sequence[UnitColumn], settings: Settings
) -> tuple[dict[str, Basis], list[Question]]:
    """The numeric columns to be read as levels, with the basis for each. The workshop preset leaves them all."""
    names = [column.name for column in columns]
    typed = {find_name(name, names) for name in settings.kinds}
    found: dict[str, Basis] = {unit.name: "name" if unit.named else "values" for unit in units}
    questions, rows = [], np.arange(0, len(y), len(y) // SCANNED_ROWS + 1)
    for column in columns:
        role = settings.roles.get(column.name)
        values = distinct(column, MOST_CODES) if column.kind == "numeric" and column.name not in typed else None
        if values is None or len(values) < 3 or role not in (None, "treatment", "person") or not is_whole(column):
            continue
        if role == "person" or (_named_as_codes(column, values) and not _is_score(column, values, y)):
            found.setdefault(column.name, "name")
        elif (
            _is_serial(column, values, columns)
            or _has_trough(column, values, columns, y)
            or _is_nested(column, values, columns)
        ):
            found.setdefault(column.name, "values")
        elif _could_be_codes(column, values):
            some = column.take(rows)
            fit = lack_of_fit(some, y[rows], min(3, len(values) // 2))
            # Rows of one unit are alike, which would pass for lack of fit.
            nested = any(column.name in unit.nested for unit in units)
            uneven = fit.share > 0.5 and len(values) > 3 and not nested
            zigzag = len(values) <= 4 and fit.share > _ZIGZAG_SHARE and fit.p < _ZIGZAG_LEVEL and not nested
            laid_out = _was_laid_out(column, values) and (nested or not _is_straight(some, y[rows]))
            if (uneven and fit.p < BEYOND_DOUBT) or zigzag or laid_out:
                found.setdefault(column.name, "values")
            elif uneven and fit.p < WORTH_ASKING and column.name not in found:
                answers = tuple(flags({"as": {column.name: kind}}) for kind in ("numeric", "categorical"))
                questions.append(Question(columns=(column.name,), flags=answers, code="levels"))
    numbers = {column.name for column in columns if column.kind == "numeric"} - typed
    return ({}, []) if settings.is_workshop else ({n: b for n, b in found.items() if n in numbers}, questions)


def case_rows(frequencies: np.ndarray) -> np.ndarray:
    """A row for each case of a table of counts, in no order. Its cells come equally often in any case."""
    counts = np.nan_to_num(frequencies)
    counts = np.ceil(counts * min(1, SCANNED_ROWS / counts.sum())).astype(np.intp)
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), counts))


def as_levels(table: Table, names: Collection[str]) -> Table:
    columns = (as_factor(c).noting("codes_as_levels", numbered=True) if c.name in names else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _named_as_codes(column: Column, values: np.ndarray) -> bool:
    """A name such as region, over numbers that run from 0 or 1. A count under that name thins out, and a dose skips."""
    words = lexicon.words(column.name)
    stem = [word for word in words if word not in lexicon.of("label")] or words
    noun = _noun(column.name, stem[-1])
    if noun not in lexicon.of("nominal", "establishment") or words[0] in lexicon.of("tally") or "per" in words:
        return False
    sizes = np.unique(seen(column), return_counts=True)[1]
    if np.median(sizes) < 3:
        return False
    if len(stem) < len(words) or words[-1] == "code":
        return True
    run = values[0] <= 2 and np.ptp(values) < 2 * len(values)
    if noun not in lexicon.of("nominal"):
        return len(values) >= 8 and is_even(sizes)
    if noun in lexicon.of("territory"):
        return bool(run or (len(words) == 1 and len(values) > MOST_UNNAMED_CODES))
    return bool(run and (len(values) <= MOST_UNNAMED_CODES or is_even(sizes)))


def _is_score(column: Column, values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the means lie nearer a line than codes in no order would put them: F of the line against the rest.

    Places are often numbered across the map, so a drift along their numbers says nothing.
    """
    if len(values) < _FEWEST_MEANS or lexicon.mentions(column.name, "label", "territory"):
        return False
    off, df = max(lack_of_fit(column, y, 1).share, 1e-12), len(values) - 2
    return off < 0.5 and max(lack_of_fit(column, y, 0).p, float(fdtrc(1, df, (1 - off) / off * df))) < WORTH_ASKING


def _is_nested(column: Column, values: np.ndarray, columns: Sequence[Column]) -> bool:
    """A numbering of which each number lies within one of many unordered categories, as lines do in populations."""
    if values[-1] > 2 * len(values) or _is_measured(column) or column.missing.any():
        return False
    labels = values.searchsorted(column.values)
    parents = (c for c in columns[:SCANNED_COLUMNS] if c.kind == "categorical")
    many = (c for c in parents if _MOST_BANDS < len(c.levels) <= len(values) / 2)
    return bool(np.median(np.bincount(labels)) >= 3 and any(is_constant_within(c, labels) for c in many))


def _noun(name: str, last: str) -> str:
    """What the name ends in, if that is run together or cut short: land cover, fueltype, indust."""
    nominal = lexicon.of("nominal")
    if (whole := "".join(lexicon.words(name))) in nominal:
        return whole
    if lexicon.is_known(last):
        return last
    glued = (word for word in ("type", "group", "category") if last.endswith(word))
    # Dist is as likely a distance as a district.
    return next(glued, None) or lexicon.spelled_out(last, nominal | lexicon.of("quantity", "measure")) or last


def _is_serial(column: Column, values: np.ndarray, columns: Sequence[Column]) -> bool:
    """Long numbers close together, each over the next run of rows and alone in telling the runs apart: lot numbers."""
    if len(values) < 4 or not 1000 <= values[0] > values[-1] / 1.5 or _is_measured(column) or is_year(column):
        return False
    labels, steps = values.searchsorted(column.values), np.diff(values)
    if not (np.diff(column.values) >= 0).all() or np.bincount(labels).min() < 3 or (values % 5 == 0).all():
        return False
    others = (other for other in columns[:SCANNED_COLUMNS] if other is not column)
    return bool(np.ptp(steps)) and not any(is_constant_within(other, labels) for other in others)


def _has_trough(column: Column, values: np.ndarray, columns: Sequence[Column], y: np.ndarray) -> bool:
    """A quantity's values thin out from one peak. A code's can be far rarer than those on both sides of it.

    So can the middle of a scale, which other columns share or along which the response runs straight. But it is
    never all but unused, and a line through two heaps shows nothing.
    """
    if len(values) > _MOST_WITH_TROUGH or values[0] > 1 or values[-1] > 1.5 * len(values) or _is_measured(column):
        return False
    sizes = np.unique(seen(column), return_counts=True)[1]
    walls = np.minimum(np.maximum.accumulate(sizes), np.maximum.accumulate(sizes[::-1])[::-1])
    if not ((walls > 2 * sizes) & (walls - sizes > 3 * np.sqrt(walls + sizes))).any():
        return False
    numbers = (c for c in columns[:SCANNED_COLUMNS] if c.kind == "numeric")
    alike = (c for c in numbers if (own := distinct(c, len(values))) is not None and np.array_equal(own, values))
    unused = np.count_nonzero(walls > _UNUSED * sizes) > 1
    return len(values) == 3 or not (sum(1 for _ in alike) > 2 or (not unused and _is_straight(column, y)))


def _is_measured(column: Column) -> bool:
    named = lexicon.mentions(column.name, "quantity", "measure", "counted", "rating", "occasion")
    return named or (len(lexicon.words(column.name)) > 1 and lexicon.words(column.name)[0] in lexicon.of("serial"))


def _could_be_codes(column: Column, values: np.ndarray) -> bool:
    """Codes run from 1, where counts and doses start at 0."""
    run = values[0] == 1 and values[-1] == len(values)
    return run and not _is_measured(column) and len(column.values) >= 3 * len(values)


def _was_laid_out(column: Column, values: np.ndarray) -> bool:
    """Whether a few values were given to equally many rows, or to one run of rows each."""
    if len(values) > MOST_UNNAMED_CODES or column.missing.any():
        return False
    labels = (column.values - 1).astype(np.intp)
    sizes = np.bincount(labels)
    return not np.ptp(sizes) or (is_contiguous(labels) and is_even(sizes))


def _is_straight(column: Column, y: np.ndarray) -> bool:
    """Whether the response clearly differs, and almost wholly along a line."""
    return lack_of_fit(column, y, 0).p < WORTH_ASKING and lack_of_fit(column, y, 1).share < 0.1
