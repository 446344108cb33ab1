"""Patterns in a column's values that tell codes from quantities, in any language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from reporter.results.data import Question
from reporter.settings import flags
from reporter.stats.descriptive import mid_ranks
from reporter.study.leaks.single import correlation
from reporter.study.related.autocorrelation import means_by
from reporter.tables.table import Column

# Most columns show what they are in their first rows, which keeps the pass cheap on a long table.
HEAD = 1000
SCANNED_ROWS = 50_000
SCANNED_COLUMNS = 200
# A status may tell apart so many ways to end, with that of still going.
MOST_ENDINGS = 8


def seen(column: Column) -> np.ndarray:
    return column.values[~column.missing]


def is_whole(column: Column) -> bool:
    """Whether it holds only whole numbers of 0 or more."""
    if column.kind != "numeric":
        return False
    return not any(((part < 0) | (part % 1 > 0)).any() for part in (column.values[:HEAD], column.values))


def distinct(column: Column, most: int) -> np.ndarray | None:
    """The different values, or None if there are more than `most`."""
    head = column.values[:HEAD]
    if len(np.unique(head)) > most + 1:
        return None
    found = np.unique(seen(column))
    return found if len(found) <= most else None


def levels_meant(given: str, levels: Sequence[str]) -> list[str]:
    """The level itself, or for one such as 1+ every code from that number up."""
    if given in levels or not (given.endswith("+") and given[:-1].isdecimal()):
        return [level for level in levels if level == given]
    return [level for level in levels if level.isdecimal() and int(level) >= int(given[:-1])]


def is_even(sizes: np.ndarray) -> bool:
    """Units are of similar size, where the values of a count thin out."""
    return bool(sizes.max() <= 3 * np.quantile(sizes, 0.2, method="lower"))


def rank_correlation(first: Column, second: Column) -> float:
    """Spearman's, on a sample of the rows that have both."""
    step = len(first.values) // SCANNED_ROWS + 1
    x, y = first.numbers()[::step], second.numbers()[::step]
    both = ~np.isnan(x + y)
    return correlation(mid_ranks(x[both]), mid_ranks(y[both])) if both.sum() > 3 else 0.0


@dataclass(frozen=True)
class LackOfFit:
    """How far the means at each value lie from a smooth curve: the p-value, and the share of their variation."""

    p: float
    share: float


def lack_of_fit(column: Column, y: np.ndarray, degree: int) -> LackOfFit:
    """The F test of a polynomial in the order of the values against a mean for each. `y` is a matrix of scores."""
    rows = np.flatnonzero(~column.missing)
    _, labels, sizes = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    y, count, df = y[rows] - y[rows].mean(axis=0), len(sizes), len(rows) - len(sizes)
    if count <= degree + 1 or df < 1:
        return LackOfFit(1, 0)
    means, root = means_by(labels, y), np.sqrt(sizes)[:, None]
    curve = np.polynomial.legendre.legvander(np.linspace(-1, 1, count), degree) * root
    rough = float(((means * root - curve @ np.linalg.lstsq(curve, means * root)[0]) ** 2).sum())
    between, within = float(((means * root) ** 2).sum()), float(((y - means[labels]) ** 2).sum())
    if between < 1e-12:
        return LackOfFit(1, 0)
    ratio = rough / (count - degree - 1) / max(within / df, 1e-12)
    return LackOfFit(float(fdtrc(count - degree - 1, df, ratio)), rough / between)


def ask(name: str, taken: str, other: str) -> Question:
    """Which of two roles a column has."""
    answers = tuple(flags({"role": {name: role}}) for role in (taken, other))
    return Question(columns=(name,), flags=answers, code=other if taken == "plain" else taken)
