"""Faults in the new rows: how far each new stretch departs from what the earlier ones, and the same season, predict.

A column's size in a stretch is its geometric mean, so a change of units is a shift whatever the spread. The expected
size comes from the rule that has erred least so far, and that error says how large a departure chance could give.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reporter.analyses.drift.arrivals import Stretches
from reporter.results.changes import Fault
from reporter.study.identity import group_keys
from reporter.tables.table import Column
from reporter.tables.types.naming import tokens

RECENT = 3
FEWEST_ERRORS = 4
MOST_STRETCHES = 200
# The chance of a false alarm that each test is allowed, over all the columns and stretches that it looks at.
FALSE_ALARM = 0.004
# Ratios to the expected size: of other units, of a jump in one column, and of a fall that could be a part of a period.
UNITS = 6
JUMP = 1.9
FALL = 0.75
# A season that the table has not yet been through may be this much higher or lower than the stretches before it.
UNSEEN_SEASON = 1.6
# The rows that a level should have had, for its absence to be no accident.
SURPRISING_ROWS = 8


@dataclass(frozen=True, eq=False)
class _Departure:
    """For each new stretch, the log of its size over the expected one, and the standard deviation of that."""

    logs: np.ndarray
    spread: np.ndarray
    freedom: int

    def beyond(self, ratio: float, looks: int = 1) -> np.ndarray:
        """Where the size is over `ratio` times the expected one, or under for a ratio below 1, and not by chance."""
        limit = stdtrit(self.freedom, 1 - FALSE_ALARM / looks / len(self.logs)) * self.spread
        return np.sign(np.log(ratio)) * self.logs > np.maximum(abs(np.log(ratio)), limit)

    def either_way(self, ratio: float, looks: int) -> np.ndarray:
        return self.beyond(ratio, looks) | self.beyond(1 / ratio, looks)


def _departure(sizes: np.ndarray, stretches: Stretches, floor: float = 0.02) -> _Departure | None:
    """`sizes` are logs, NaN where a stretch has none. Each rule is tried on the past, as far ahead as now."""
    first, season = stretches.first_new, stretches.season
    if first < 1 or np.isnan(sizes[max(0, first - RECENT) : first]).all():
        return None
    logs, spreads, freedom = [], [], MOST_STRETCHES
    for at in range(first, len(sizes)):
        ahead = at - first + 1
        earlier = _lagged(sizes, season * -(-ahead // season)) if season > 1 else np.full(len(sizes), np.nan)
        plain, seasonal = (values - _recent(values, ahead) for values in (sizes, sizes - earlier))
        rules = [(_spread(errors[:first][-MOST_STRETCHES:]), errors[at]) for errors in (plain, seasonal)]
        (spread, count), log = min(rules, key=lambda rule: np.inf if np.isnan(rule[1]) else rule[0][0])
        if rules[1][0][1] < FEWEST_ERRORS and season > 1:
            # The same season vouches for a departure even where it is too early to tell how well it predicts.
            leeway = np.log(UNSEEN_SEASON) * np.isnan(seasonal[at])
            log = (
                np.sign(log) * max(np.fmin(abs(log), abs(seasonal[at])) - leeway, 0)
                if abs(log) < np.log(UNITS)
                else log
            )
            spread = spread if np.isnan(seasonal[at]) else min(spread, _spread(plain[:first], robust=True)[0])
        logs.append(log)
        spreads.append(max(spread, floor) if np.isfinite(spread) else np.log(UNITS) / 4)
        freedom = min(freedom, count if count >= FEWEST_ERRORS else MOST_STRETCHES)
    return _Departure(np.nan_to_num(logs), np.array(spreads), max(freedom, 2 * FEWEST_ERRORS))


def _lagged(values: np.ndarray, lag: int) -> np.ndarray:
    return np.concatenate([np.full(lag, np.nan), values])[: len(values)]


def _recent(values: np.ndarray, ahead: int) -> np.ndarray:
    """The median of the last few values that are known so many steps earlier."""
    lags = np.sort([_lagged(values, ahead + k) for k in range(RECENT)], axis=0)
    known = np.maximum(np.isfinite(lags).sum(axis=0), 1)
    return np.take_along_axis(lags, np.array([(known - 1) // 2, known // 2]), axis=0).mean(axis=0)


def _spread(errors: np.ndarray, robust: bool = False) -> tuple[float, int]:
    """A standard deviation that one earlier fault does not inflate, and the number of errors behind it."""
    sizes = np.abs(errors[np.isfinite(errors)])
    if len(sizes) < FEWEST_ERRORS:
        return np.inf, len(sizes)
    middle, high = np.quantile(sizes, [0.5, 0.9])
    return float(middle / 0.6745 if robust else max(middle / 0.6745, high / 1.645)), len(sizes)


def _fault(kind: str, stretches: Stretches, marked: np.ndarray, **fields: object) -> Fault:
    at = stretches.first_new + np.flatnonzero(marked)
    return Fault.model_validate(
        {"kind": kind, "period": stretches.period(at[0], at[-1]), "in_new_rows": True, **fields}
    )


def row_faults(stretches: Stretches, timed: bool) -> Iterator[Fault]:
    """A period that is missing, or has far too few or too many rows. `timed` rows may end in the middle of a day."""
    counts, first = stretches.totals(), stretches.first_new
    usual = counts[max(0, first - 12) : first]
    if len(usual) < 2 or not usual.all():
        return
    steady = np.median(np.abs(np.diff(usual))) == 0
    if (skipped := counts[first:] == 0).any() and (steady or usual.min() >= SURPRISING_ROWS):
        yield _fault("period_missing", stretches, skipped & (np.cumsum(np.diff(skipped, prepend=0) == 1) == 1))
    noise = 0.02 if steady else 1 / np.sqrt(np.median(usual))
    found = _departure(np.log(np.where(counts, counts, np.nan)), stretches, noise)
    if steady:
        logs = np.log(np.where(skipped, usual[-1], counts[first:]) / np.median(usual[-RECENT:]))
        found = _Departure(logs, np.full(len(logs), max(noise, np.log(usual).std() / 2)), MOST_STRETCHES)
    if found is None:
        return
    expected = counts[first:] / np.exp(found.logs)
    short = found.beyond(0.85 if steady else FALL) & (expected - counts[first:] >= 1.5)
    short[-1] &= not (timed and stretches.spans is not None and stretches.spans[-1, 0] == stretches.spans[-1, 1])
    if short.any():
        yield _fault(
            "few_rows", stretches, short, rows=counts[first:][short].sum(), expected=round(expected[short].sum())
        )


def value_faults(stretches: Stretches, numbers: Sequence[Column], response: str, settled: bool) -> Iterator[Fault]:
    """Other units, a period that is only partly counted, or a jump.

    Unless earlier rows have stayed as they were (`settled`), values such as tenure or spending to date are small in new
    rows by nature, and only a hundredfold departure counts.
    """
    found, strange = {}, {}
    for column in numbers:
        filled = np.abs(column.values) > 0
        rows = stretches.totals(filled)
        sizes = stretches.totals(np.log(np.abs(np.where(filled, column.values, 1)))) / np.where(rows, rows, np.nan)
        if departure := _departure(sizes, stretches):
            found[column.name] = departure, np.nanmin(column.values) >= 0
            strange[column.name] = _unprecedented(sizes, stretches.first_new)
    falls = {}
    for name, (departure, positive) in found.items():
        # A quantity that crosses zero has no usual size.
        least = UNITS if settled and positive else 60
        if (odd := strange[name] & departure.either_way(least, len(found))).any():
            yield _fault("units", stretches, odd, columns=[name], **_size(departure.logs[odd]))
        elif settled and positive:
            falls[name] = departure
    low = {name: departure.beyond(FALL) for name, departure in falls.items()}
    together = np.sum(list(low.values()), axis=0) + low.get(response, 0) >= 2 + len(falls) // 20
    if np.any(together):
        names = sorted((name for name in low if (low[name] & together).any()), key=lambda name: name != response)
        # Once the period is in doubt, a column that fell by as much needs no test of its own.
        size = _size(falls[names[0]].logs[together])
        names += [n for n in falls if n not in names and falls[n].logs[together].mean() < 0.7 * np.log(size["ratio"])]
        yield _fault("incomplete", stretches, together, columns=names, ratio=size["ratio"])
        return
    for name, departure in falls.items():
        if (odd := strange[name] & departure.either_way(JUMP, 50 * len(falls))).any():
            yield _fault("jump", stretches, odd, columns=[name], ratio=_size(departure.logs[odd])["ratio"])


def _unprecedented(sizes: np.ndarray, first: int) -> np.ndarray:
    """Whether each new size lies outside nearly all earlier ones. A return to normal after a dip does not."""
    low, high = np.nanquantile(sizes[:first], [0.05, 0.95])
    return (sizes[first:] < low - 0.1) | (sizes[first:] > high + 0.1)


def _size(logs: np.ndarray) -> dict[str, float]:
    return ratio_and_power(float(np.exp(logs[np.argsort(logs)[len(logs) // 2]])))


def ratio_and_power(ratio: float) -> dict[str, float]:
    """A fault's `ratio` and, if that is near a power of ten, its `power`."""
    power = round(np.log10(ratio))
    return {"ratio": ratio} | ({"power": power} if 0 < abs(power) < 10 and abs(np.log10(ratio) - power) < 0.2 else {})


def gap_faults(stretches: Stretches, columns: Sequence[Column]) -> Iterator[Fault]:
    """A column that was always filled, and is now mostly empty or zero."""
    counts, first = stretches.totals(), stretches.first_new
    for column in columns:
        marks = {"emptied": column.missing} | ({"zeroed": column.values == 0} if column.kind == "numeric" else {})
        for kind, mark in marks.items():
            marked = stretches.totals(mark)
            shares = marked / np.maximum(counts, 1)
            usual = (marked[:first].sum() + 0.5) / (counts[:first].sum() + 1)
            unlikely = marked[first:] * np.log(usual) < np.log(5 * FALSE_ALARM)
            odd = (shares[first:] >= 0.5 + np.quantile(shares[:first], 0.95)) & unlikely
            if odd.any():
                share = marked[first:][odd].sum() / counts[first:][odd].sum()
                yield _fault(kind, stretches, odd, columns=[column.name], ratio=share)


def level_faults(stretches: Stretches, factors: Sequence[Column], fewest: int) -> Iterator[Fault]:
    """A level that every earlier stretch had and the latest lacks, and the unseen level that has its share of rows."""
    first, count = stretches.first_new, stretches.count
    for column in (column for column in factors if len(column.levels) * count <= 2_000_000):
        rows = (stretches.of_row >= 0) & ~column.missing
        cells = stretches.of_row[rows] * len(column.levels) + column.values[rows]
        table = np.bincount(cells, minlength=count * len(column.levels)).reshape(count, -1)
        past = table[:first][table[:first].any(axis=1)][-24:]
        if len(past) < 2 or not table[-1].any():
            continue
        expected = past[-RECENT:].sum(axis=0) / past[-RECENT:].sum() * table[-1].sum()
        gone = np.flatnonzero(((past > 0).mean(axis=0) >= 0.9) & (past[-1] > 0) & (table[-1] == 0))
        unseen = np.flatnonzero(~table[:first].any(axis=0) & (table[-1] > 0))
        if not len(gone):
            continue
        old = gone[expected[gone].argmax()]
        since = np.cumsum(table[first:, old][::-1])[::-1] == 0
        # One shop may close as another opens. Several at once, or a respelling, is a renaming.
        pair = _successor(column, gone, unseen, expected, table[-1], fewest)
        if pair is not None:
            old, new = pair
            named = {"old": column.levels[old]} | ({"new": column.levels[new]} if table[:, new].sum() >= fewest else {})
            shown = named if table[:, old].sum() >= fewest else {}
            yield _fault("level_renamed", stretches, since, columns=[column.name], **shown)
        elif expected[old] >= SURPRISING_ROWS + np.log(len(column.levels)):
            yield _fault("level_lost", stretches, since, columns=[column.name], old=column.levels[old])


def _successor(
    column: Column, gone: np.ndarray, unseen: np.ndarray, expected: np.ndarray, latest: np.ndarray, fewest: int
) -> tuple[int, int] | None:
    spellings = {_bare(column.levels[new]): new for new in unseen}
    for old in gone:
        if (new := spellings.get(_bare(column.levels[old]))) is not None:
            return old, new
    lost, gained = expected[gone].sum(), latest[unseen].sum()
    if min(lost, gained) < max(fewest - 0.5, 0.03 * latest.sum()) or abs(lost - gained) > 0.2 * lost + 3 * lost**0.5:
        return None
    old = gone[expected[gone].argmax()]
    return old, unseen[np.abs(latest[unseen] - expected[old]).argmin()]


def _bare(level: str) -> tuple[str, ...]:
    return tuple(token.lstrip("0") for token in tokens(level))


def copy_faults(stretches: Stretches, numbers: Sequence[Column]) -> Iterator[Fault]:
    """A new stretch whose measurements are all those of earlier rows, in a table where that never happens."""
    order = np.argsort(stretches.of_row, kind="stable")
    seen = np.ones(len(order), bool)
    seen[order[np.unique(group_keys(numbers)[order], return_index=True)[1]]] = False
    counts, first = stretches.totals(), stretches.first_new
    copies = stretches.totals(seen)
    usual = (copies[:first].sum() + 0.5) / (counts[:first].sum() + 1)
    stale = (copies[first:] >= 0.9 * counts[first:]) & (copies[first:] * np.log(usual) < np.log(FALSE_ALARM))
    if usual < 0.05 and stale.any():
        yield _fault("copied", stretches, stale)
