"""What moved: the response in the newest period against what the earlier ones led one to expect, overall and by level.

A level is tested against the other rows, like for like, so that neither a shock to all nor a change of mix is laid at
its door. The clearest is set aside and the rest are tested again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reporter.analyses.drift.arrivals import Stretches
from reporter.analyses.drift.expectation import Rows, additive_parts, is_multiplicative
from reporter.results.changes import Latest, Mix, Move, MoveTrack
from reporter.stats import intervention
from reporter.stats.rounding import significant
from reporter.tables.table import Column

# The chance that a still table raises a move: in all its rows, and in any level. Half of it goes to a move
# of the newest period alone, and each earlier start gets a small share.
FALSE_ALARM_OVERALL, FALSE_ALARM_LEVELS = 0.02, 0.03
NEWEST_SHARE, EARLIER_SHARE = 0.5, 0.01
# After so many periods a move is the new normal.
LONGEST = 12
MOST_MOVES = 5
# A move matters from this share of the rows' standard deviation, or of the expected figure.
SMALLEST = 0.1
# A known move has grown, or has ended, if it is this far from what it was, as a share and by this p-value.
CHANGED_BY, CHANGED_AT = 0.5, 0.05
# The share of a move from which the mix, or the levels named, account for most of it; and for all.
MOST, ALL = 0.5, 0.8
PERIODS_SHOWN, LEVELS_SHOWN, MOST_PAST = 24, 8, 20


class _Found(NamedTuple):
    """`size` is on the working scale. `code` is a level of `factor`; without a factor, the move is of all rows."""

    factor: Column | None
    code: int
    start: int
    size: float
    p_value: float = 0
    creeping: bool = False
    like_for_like: bool = False


@dataclass(frozen=True, eq=False)
class Watch:
    """The response `y` of rows in `periods`. No figure may rest on fewer than `fewest` rows.

    `tests` counts the responses that are watched at once, as the classes of one are.
    """

    y: np.ndarray
    weights: np.ndarray
    periods: Stretches
    factors: Sequence[Column]
    numbers: Sequence[Column] = ()
    fewest: int = 3
    response_class: str | None = None
    tests: int = 1
    is_panel: bool = False

    @cached_property
    def logarithmic(self) -> bool:
        return is_multiplicative(self.y)

    @cached_property
    def working(self) -> np.ndarray:
        return np.log(self.y) if self.logarithmic else self.y

    @cached_property
    def parts(self) -> np.ndarray:
        """What each factor adds to each row."""
        return additive_parts(self.working, self.weights, self.periods.of_row, self.factors)

    @cached_property
    def own(self) -> np.ndarray:
        """The response, less what the mix of levels accounts for."""
        return self.working - self.parts.sum(0)

    @property
    def count(self) -> int:
        return self.periods.count

    def rows(self, values: np.ndarray, kept: np.ndarray) -> Rows:
        return Rows(
            values[kept],
            self.weights[kept],
            self.periods.of_row[kept],
            self.count,
            self.periods.season,
            not self.is_panel,
        )

    def members(self, factor: Column | None, code: int) -> np.ndarray:
        return np.full(len(self.y), True) if factor is None else factor.values == code

    def locate(self, move: Move) -> _Found | None:
        """A move of an earlier report, if its level and period are still in the table."""
        factor = next((factor for factor in self.factors if factor.name == move.column), None)
        if move.response_class != self.response_class or (move.column and not (factor and move.level in factor.levels)):
            return None
        code = factor.levels.index(move.level) if factor else 0
        start = self.periods.at(move.since)
        return _Found(factor, code, start, 0, creeping=move.creeping) if 0 < start < self.count else None


def find_moves(watch: Watch, known: Sequence[Move] = (), past: Sequence[Move] = ()) -> list[Move]:
    """The moves that last, the clearest first, and those of `known` that have ended. `past` ones teach nothing."""
    usable = watch.periods.of_row >= 0
    for move in past:
        if (old := watch.locate(move)) and move.until is not None:
            during = (watch.periods.of_row >= old.start) & (watch.periods.of_row < watch.periods.at(move.until))
            usable &= ~(watch.members(old.factor, old.code) & during)
    moves, rest, overall = list[Move](), usable.copy(), False
    for move in known:
        if (old := watch.locate(move)) and watch.count - old.start <= LONGEST:
            moves += filter(None, [_followed(watch, old, move, usable)])
            overall |= old.factor is None
            if old.factor:
                rest &= ~watch.members(old.factor, old.code)
    while len(moves) < MOST_MOVES and (found := _clearest_level(watch, rest)):
        moves.append(_described(watch, found, usable))
        rest &= ~watch.members(found.factor, found.code)
    if not overall and (found := _of_all(watch, rest)):
        moves.append(_described(watch, found, rest).model_copy(update={"of_rest": bool(rest.sum() < usable.sum())}))
    return sorted(moves, key=lambda move: (move.status == "ended", move.status == "lasting", move.column is not None))


def _search(rows: Rows, level: np.ndarray | None, limit: float) -> _Found | None:
    """The step or the ramp that fits best, if it is recent, beyond chance, and still shows in the newest period."""
    count = rows.count
    starts = np.arange(count - 1, max(count - 2 * LONGEST, 0), -1)
    # A move needs more periods before it than in it, or there is no saying which were the usual ones.
    starts = starts[(starts > count - starts) | (starts == count - 1)]
    shapes = [(start, False) for start in starts] + [(start, True) for start in starts[2:]]
    if not shapes:
        return None
    drawn = np.array([(intervention.ramp if creeping else intervention.step)(count, at) for at, creeping in shapes])
    found = rows.departure(drawn, level)
    best = int(found.fit.argmax())
    (start, creeping), size = shapes[best], found.size[best]
    if found.p_value[best] > limit * (EARLIER_SHARE if best else NEWEST_SHARE) or count - start > LONGEST:
        return None
    newest = rows.newest(start, level).size[0]
    return _Found(None, 0, int(start), newest, found.p_value[best], creeping) if newest / size > CHANGED_BY else None


def _clearest_level(watch: Watch, kept: np.ndarray) -> _Found | None:
    rows, newest = watch.rows(watch.own, kept), kept & (watch.periods.of_row == watch.count - 1)
    present = [(f, np.unique(f.values[newest & ~f.missing])) for f in watch.factors]
    limit = FALSE_ALARM_LEVELS / watch.tests / max(sum(len(codes) for _, codes in present), 1)
    candidates = []
    for factor, codes in present:
        values = factor.values[kept]
        for code in codes:
            if not (found := _search(rows, values == code, limit)):
                continue
            own, others = (rows.take(part).newest(found.start).size[0] for part in (values == code, values != code))
            named = found._replace(factor=factor, code=int(code), size=own)
            if own * found.size > 0 and abs(own) > abs(others) and _matters(watch, named, kept):
                candidates.append(named)
    return min(candidates, key=lambda found: found.p_value, default=None)


def _of_all(watch: Watch, kept: np.ndarray) -> _Found | None:
    """As observed; or else given the other columns, which may make plain what the usual swings would hide."""
    limit = FALSE_ALARM_OVERALL / watch.tests / 2
    found = _search(watch.rows(watch.working, kept), None, limit)
    if not found and (watch.factors or watch.numbers):
        rows = watch.rows(watch.own, kept).given([column.values[kept] for column in watch.numbers], watch.logarithmic)
        found = _search(rows, None, limit)
        found = found and found._replace(like_for_like=True)
    return found if found and _matters(watch, found, kept) else None


def _matters(watch: Watch, found: _Found, kept: np.ndarray) -> bool:
    before, now = _figures(watch, found, kept)
    spread = np.sqrt(watch.rows(watch.own, kept).variance)
    return bool(abs(found.size) >= SMALLEST * spread or abs(now - before) >= SMALLEST * abs(before))


def _mean(watch: Watch, rows: np.ndarray, values: np.ndarray | None = None) -> float:
    values = watch.y if values is None else values
    return float(np.average(values[rows], weights=watch.weights[rows])) if watch.weights[rows].sum() else np.nan


def _earlier(watch: Watch, start: int) -> np.ndarray:
    return (watch.periods.of_row < start) & (watch.periods.of_row >= max(start - PERIODS_SHOWN, 0))


def _figures(watch: Watch, found: _Found, kept: np.ndarray) -> tuple[float, float]:
    """The expected and the observed figure of the newest period."""
    now = _mean(watch, kept & watch.members(found.factor, found.code) & (watch.periods.of_row == watch.count - 1))
    return now / np.exp(found.size) if watch.logarithmic else now - found.size, now


def _described(watch: Watch, found: _Found, kept: np.ndarray) -> Move:
    """The expected figure is the plain earlier average wherever that is much the same, since a reader can check it."""
    members, newest = kept & watch.members(found.factor, found.code), watch.periods.of_row == watch.count - 1
    expected, now = _figures(watch, found, kept)
    usual = _mean(watch, members & _earlier(watch, found.start))
    steady = abs(usual - expected) <= abs(now - expected) / 4
    shown = np.sum(members & newest) >= watch.fewest
    steady &= np.sum(members & _earlier(watch, found.start)) >= watch.fewest
    return Move(
        column=found.factor and found.factor.name,
        level=found.factor and found.factor.levels[found.code],
        response_class=watch.response_class,
        before=usual if steady else expected,
        now=now if shown else None,
        steady=bool(steady),
        direction="up" if found.size > 0 else "down",
        since=watch.periods.start_of(found.start),
        periods=watch.count - found.start,
        creeping=found.creeping,
        mix=None if found.factor or found.like_for_like else _mix(watch, found, kept),
    )


def _followed(watch: Watch, old: _Found, move: Move, kept: np.ndarray) -> Move | None:
    """A known move, against the periods before it began. It lasts until the newest is clearly nearer to those."""
    members = kept & watch.members(old.factor, old.code)
    if not np.any(members & (watch.periods.of_row == watch.count - 1)):
        return None
    rows, sign = watch.rows(watch.own if old.factor else watch.working, members), 1 if move.direction == "up" else -1
    newest = rows.newest(old.start)
    size, was, changed = sign * newest.size[0], sign * newest.size[0], False
    if old.start < watch.count - 1:
        earlier = rows.take(rows.period < watch.count - 1)
        was = sign * earlier.departure(intervention.step(watch.count, old.start)[None]).size[0]
        change = rows.departure(intervention.step(watch.count, watch.count - 1)[None], without=(old.start, sign * was))
        changed = change.p_value[0] < CHANGED_AT
    elif newest.p_value[0] > CHANGED_AT:
        # The same period again, corrected or completed.
        size = 0
    found = _described(watch, old._replace(size=newest.size[0]), kept)
    if size <= 0 or (size < CHANGED_BY * was and (changed or newest.p_value[0] > CHANGED_AT)):
        update = {"status": "ended", "direction": move.direction, "until": watch.periods.start_of(watch.count - 1)}
        return found.model_copy(update=update)
    # To one digit, since it may be that of a single row.
    announced = move.announced or significant(was, 1)
    grown = size > (1 + CHANGED_BY) * announced and (changed or move.creeping)
    return found.model_copy(
        update={"status": "grown" if grown else "lasting", "announced": None if grown else announced}
    )


def _mix(watch: Watch, found: _Found, kept: np.ndarray) -> Mix | None:
    """The level whose share of the rows has changed, if the mix of levels accounts for most of the move."""
    newest, earlier = kept & (watch.periods.of_row == watch.count - 1), kept & _earlier(watch, found.start)
    shares = [
        (_mean(watch, newest, part) - _mean(watch, earlier, part)) / (found.size or np.inf) for part in watch.parts
    ]
    if not sum(shares) >= MOST:
        return None
    at = int(np.argmax(shares))
    factor, part = watch.factors[at], watch.parts[at] - _mean(watch, earlier, watch.parts[at])
    known = [code for code in range(len(factor.levels)) if np.sum(newest & (factor.values == code)) >= watch.fewest]

    def added(code: int) -> float:
        own = part * (factor.values == code)
        return (_mean(watch, newest, own) - _mean(watch, earlier, own)) / found.size

    if (code := max(known, key=added, default=None)) is None:
        return None
    before, now = (_mean(watch, rows, factor.values == code) for rows in (earlier, newest))
    return Mix(column=factor.name, level=factor.levels[code], before=before, now=now)


def describe_latest(watch: Watch, lead: Move) -> Latest:
    """The figures of all rows and the lines of the chart, around the move that leads."""
    found = watch.locate(lead)
    assert found
    of_row, first = watch.periods.of_row, max(min(watch.count - PERIODS_SHOWN, found.start - 1), 0)
    newest, earlier = of_row == watch.count - 1, _earlier(watch, found.start)
    now, before = (_mean(watch, rows) if rows.sum() >= watch.fewest else None for rows in (newest, earlier))
    account = None
    if found.factor and lead.steady and None not in (now, before, lead.now) and now != before:
        share = _mean(watch, newest, watch.members(found.factor, found.code))
        part = share * ((lead.now or 0) - lead.before) / ((now or 0) - (before or 0))
        account = "all" if part >= ALL else "most" if part >= MOST else None
    return Latest(
        clock=watch.periods.name,
        unit=watch.periods.unit,
        is_date=watch.periods.is_date,
        times=[watch.periods.start_of(at) for at in range(first, watch.count)],
        end=watch.periods.end_of(watch.count - 1),
        earlier=len(np.unique(of_row[earlier])),
        before=before,
        now=now,
        account=account,
        tracks=list(_tracks(watch, found, first)),
    )


def _tracks(watch: Watch, found: _Found, first: int) -> Iterator[MoveTrack]:
    factor, codes = found.factor, [found.code]
    if factor:
        codes = list(dict.fromkeys([found.code, *np.argsort(-factor.counts(), kind="stable").tolist()]))[:LEVELS_SHOWN]
    for code in codes:
        members = watch.members(factor, code)
        sums, totals, rows = (watch.periods.totals(members * v) for v in (watch.weights * watch.y, watch.weights, 1.0))
        values = sums / np.where((rows >= watch.fewest) & (totals > 0), totals, np.nan)
        if np.isfinite(values[first:]).any():
            yield MoveTrack(
                column=factor and factor.name, level=factor and factor.levels[code], values=values[first:].tolist()
            )
