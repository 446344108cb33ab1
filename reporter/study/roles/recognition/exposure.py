"""What a count is out of: time at risk, a population, a number of trials, or the failures beside its successes."""

from collections.abc import Sequence

import numpy as np

from reporter.settings import Modelling
from reporter.study.related.autocorrelation import rank_scores
from reporter.study.roles.evidence import HEAD, SCANNED_COLUMNS, SCANNED_ROWS, is_whole, rank_correlation, seen
from reporter.study.roles.recognition.candidates import Guess, candidates, words
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon
from reporter.tables.types.lexicon import of

# Sizes that make rates necessary differ by this factor at least. Doses and bills seldom do.
WIDE = 20
# If rows were paired at random, this many would exceed their total: then none doing so is no accident.
_BINDING_ROWS = 8
# A total that is mostly the response, and has a column for the rest, was added up afterwards: it counts no trials.
_BULK = 0.8
_FITTED_ROWS, _MOST_ADJUSTED = 3000, 10


def find_exposure(table: Table, response: Column, settings: Modelling, counted: bool) -> Guess | None:
    """A size to which the response is roughly proportional. Unless it is plainly `counted`, only plain names will do.

    Time at risk is taken on its name, since old age has few person-years and many deaths.
    """
    found, free = [], candidates(table, response, settings)
    for position, column in enumerate(free):
        named = words(column)
        if column.kind != "numeric" or named & of("no_size") or lexicon.is_just(column.name, "moment"):
            continue
        at_risk = lexicon.mentions(column.name, "at_risk") or bool(named & {"person", "risk"} and named & of("extent"))
        plain, sized = at_risk or lexicon.mentions(column.name, "exposure"), counted and named & of("extent", "size")
        if not (plain or sized or (position < SCANNED_COLUMNS and not lexicon.is_known(column.name))):
            continue
        # A dose can be 0 where things still happen, and an exposure cannot.
        if seen(column).min() < 0 or np.mean((column.values == 0) & (response.values > 0)) > 0.01:
            continue
        sizes = column.values[column.values > 0]
        wide = len(sizes) and sizes.max() >= WIDE * sizes.min()
        if not (plain or sized or (wide and seen(response).min() < WIDE and rank_correlation(column, response) > 0.7)):
            continue
        # Other columns may hide that it is proportional, or may be sizes too and share in it.
        fits = [_elasticity(table, response, column, others) for others in ((), free if plain or sized else ())]
        slope, error = min(fits, key=lambda fit: abs(fit[0] - 1))
        miss = abs(slope - 1)
        if at_risk and np.ptp(sizes):
            found.append((0, 0.0, Guess(column.name, "exposure")))
        elif plain and miss < 0.3 + 2 * error:
            # An exposure is also a dose. As time at risk it is a part of a year, or varies widely.
            certain = not lexicon.mentions(column.name, "dose_or_time") or wide or np.quantile(sizes, 0.9) <= 1.01
            found.append((1 if certain else 3, miss, Guess(column.name, "exposure", certain=bool(certain))))
        elif sized and miss < (0.5 if len(named) > 1 and named & of("extent") else 0.25) + error and slope > 3 * error:
            found.append((2, miss, Guess(column.name, "exposure")))
        elif wide and miss < 0.15 and slope > 3 * error:
            found.append((4, miss, Guess(column.name, "exposure", "values", certain=False)))
    tiers = [(tier, set(lexicon.terms(guess.name))) for tier, _, guess in found]
    # A part of a size, such as pop_under5 beside pop, serves only a response that is narrowed in the same way.
    wholes = [
        entry
        for entry, (tier, own) in zip(found, tiers, strict=True)
        if not any(
            at <= tier and other < own and own - other - set(lexicon.terms(response.name)) for at, other in tiers
        )
    ]
    return min(wholes, key=lambda entry: entry[:2])[2] if wholes else None


def find_trials(table: Table, response: Column, settings: Modelling) -> Guess | None:
    """A whole of which the response is a part: never exceeded and, unless plainly named, neared and grown with."""
    found, free = [], candidates(table, response, settings)
    names = [column.name for column in table.columns]
    for position, column in enumerate(free):
        if column.kind != "numeric" or (response.values[:HEAD] > column.values[:HEAD]).any() or not is_whole(column):
            continue
        known = (column.values > 0) & ~response.missing
        if (response.values > column.values).any() or known.sum() < 0.9 * (~response.missing).sum():
            continue
        part, whole = response.values[known][:SCANNED_ROWS], column.values[known][:SCANNED_ROWS]
        most, equal = (part / whole).max(), np.mean(part == whole)
        if lexicon.mentions(column.name, "trials") and equal < 1:
            found.append((0, -most, Guess(column.name, "trials")))
        extra = words(column) - words(response)
        named = lexicon.is_just(column.name, "whole", "tally") or bool(extra and extra <= of("whole", "tally"))
        named |= lexicon.mentions(column.name, "size") and not lexicon.mentions(column.name, "no_size")
        if not named and part.sum() > _BULK * whole.sum() and rest_of(response, column, free):
            continue
        named |= words(column) < words(response) and not _is_measured(column)
        # Successes are kept beside their total, and are often none.
        beside = abs(names.index(column.name) - names.index(response.name)) == 1 and part.min() == 0
        binds = (
            position < SCANNED_COLUMNS
            and most > 0.5
            and equal < 0.5
            and not _is_measured(column)
            and (beside or _binds(part, whole))
        )
        if equal > 0.9 or not (named or binds):
            continue
        fits = [_elasticity(table, response, column, others) for others in ((), free)]
        slope, error = min(fits, key=lambda fit: abs(fit[0] - 1))
        if all(rise + 3 * spread < 1 and rise < 0.9 for rise, spread in fits):
            continue
        counts = lexicon.is_just(column.name, "tally") and slope > 2 * error
        if named and (most > 0.5 or counts or lexicon.mentions(response.name, "success")):
            found.append((1, -most, Guess(column.name, "trials")))
        elif binds:
            # Only successes reach their total in some rows, and keep in proportion to it.
            in_step = abs(slope - 1) < 0.1 + 2 * error and part.min() < 0.5 * np.median(whole)
            certain = bool(np.sum(part == whole) >= 2 and in_step and _binds(part, whole))
            found.append((2 if certain else 3, -most, Guess(column.name, "trials", "values", certain)))
    return min(found, key=lambda entry: entry[:2])[2] if found else None


def rest_of(part: Column, whole: Column, columns: Sequence[Column]) -> Column | None:
    """The column that makes up the difference in every row."""
    rest = whole.values - part.values
    known = ~np.isnan(rest)
    return next((c for c in columns if c.kind == "numeric" and np.array_equal(c.values[known], rest[known])), None)


def find_failures(table: Table, response: Column, settings: Modelling, counted: bool) -> Guess | None:
    """The rest of the trials: named as the response's opposite or, if that is `counted`, making up a fixed total."""
    own, names = words(response) - of("tally"), [column.name for column in table.columns]
    for column in candidates(table, response, settings):
        if column.kind != "numeric":
            continue
        theirs = words(column) - of("tally")
        name, other = ("".join(lexicon.words(c.name)) for c in (response, column))
        # Run together, a prefix may be initials, so the two must also stand side by side.
        beside = abs(names.index(column.name) - names.index(response.name)) == 1
        negated = (beside and any(name == no + other or other == no + name for no in of("negation"))) or (
            bool(own & theirs) and len(own ^ theirs) == 1 and own ^ theirs <= of("negation")
        )
        sides = [(a & of("success"), b & of("failure")) for a, b in ((own, theirs), (theirs, own))]
        opposed = len(own ^ theirs) == 2 and any(yes and no and yes | no == own ^ theirs for yes, no in sides)
        totals = (column.values + response.values)[~response.missing] if counted else response.values[:0]
        constant = (
            counted and len(totals) >= 8 and not np.ptp(totals) and totals[0] != 100 and np.ptp(seen(response)) > 1
        )
        if (negated or opposed or constant) and is_whole(column):
            return Guess(column.name, "failures", "values" if constant else "name")
    return None


def _is_measured(column: Column) -> bool:
    return lexicon.mentions(column.name, "measure", "quantity", "rating", "label") and not lexicon.is_just(
        column.name, "whole"
    )


def _binds(part: np.ndarray, whole: np.ndarray) -> bool:
    exceeded = np.searchsorted(np.sort(whole), part).mean() / len(whole)
    return bool(exceeded > 0.1 and exceeded * len(whole) >= min(_BINDING_ROWS, len(whole) / 8))


def _elasticity(table: Table, response: Column, size: Column, others: Sequence[Column] = ()) -> tuple[float, float]:
    """The coefficient of log size in a Poisson regression beside the first `others`, and its robust standard error."""
    rows = np.arange(0, len(table), len(table) // _FITTED_ROWS + 1)
    rows = rows[(size.values[rows] > 0) & ~response.missing[rows]]
    counts, logs = response.values[rows], np.log(size.values[rows])
    if len(rows) < 4 or not np.ptp(logs) or not counts.any():
        return np.nan, np.nan
    usable = [c for c in others if c is not size and c.kind != "text" and len(c.levels) <= 12][:_MOST_ADJUSTED]
    x = np.column_stack([logs - logs.mean(), np.ones(len(rows)), *(rank_scores(c.take(rows)) for c in usable)])
    x = x[:, : max(2, len(rows) // 4)]
    mean = (counts + counts.mean()) / 2
    for _ in range(8):
        bread = np.linalg.pinv(x.T @ (x * mean[:, None]), hermitian=True)
        coefficients = bread @ x.T @ (mean * np.log(mean) + counts - mean)
        mean = np.exp(np.clip(x @ coefficients, -30, 60))
    influence = x @ bread[0] * (counts - mean)
    return float(coefficients[0]), float(np.sqrt(influence @ influence * len(rows) / (len(rows) - x.shape[1])))
