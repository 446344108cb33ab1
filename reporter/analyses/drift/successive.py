"""What moved, where each export replaces the last: the two reports' observed figures, as two independent samples."""

import math
from collections.abc import Sequence

from scipy.special import ndtri

from reporter.analyses.drift.moves import (
    CHANGED_BY,
    FALSE_ALARM_LEVELS,
    FALSE_ALARM_OVERALL,
    LONGEST,
    MOST_MOVES,
    SMALLEST,
)
from reporter.results.associations import Group
from reporter.results.changes import Latest, Move
from reporter.results.result import Result

Key = tuple[str | None, str | None]
_ALL: Key = (None, None)


def moves_between(before: Result, after: Result, known: Sequence[Move]) -> tuple[list[Move], Latest | None]:
    """A level is named if it moved beyond chance, and at least half again as far as all rows did."""
    old, new = _groups(before), _groups(after)
    if _ALL not in old or _ALL not in new or before.response.event != after.response.event:
        return [], None
    followed = {key: move for move in known if (key := (move.column, move.level)) in new and key in old}
    moves = [_followed(move, old[key], new[key]) for key, move in followed.items() if move.periods < LONGEST]
    levels = [key for key in new if key in old and key != _ALL]
    overall, limit = _change(old[_ALL], new[_ALL]), -ndtri(FALSE_ALARM_LEVELS / 2 / max(len(levels), 1))
    found = [
        key
        for key in levels
        if _is_beyond(old[key], new[key], limit, after)
        and abs(_change(old[key], new[key]) - overall) > CHANGED_BY * abs(overall)
        and abs(_change(old[key], new[key])) > abs(overall)
    ]
    found.sort(key=lambda key: -abs(_z(old[key], new[key])))
    # One level's move shows in those of every column that goes with it, so only the clearest column is told.
    found = [key for key in found if key[0] == found[0][0]]
    if not found and _is_beyond(old[_ALL], new[_ALL], -ndtri(FALSE_ALARM_OVERALL / 2), after):
        found = [] if any(move.status != "lasting" for move in moves) else [_ALL]
    moves += [_started(key, old[key], new[key]) for key in found if key not in followed][:MOST_MOVES]
    figures = {"before": old[_ALL].observed, "now": new[_ALL].observed}
    latest = Latest(clock=None, unit=None, is_date=False, times=(), end=0, earlier=1, adjusted=False, **figures)
    return sorted(moves, key=lambda move: (move.status == "ended", move.status == "lasting")), latest if moves else None


def _groups(result: Result) -> dict[Key, Group]:
    overall = result.explanatory
    if not overall or not overall.everyone or result.response.kind in ("duration", "multiclass"):
        return {}
    groups: dict[Key, Group] = {_ALL: overall.everyone}
    for found in result.associations:
        if found.form in ("levels", "ordered") and found.name == found.column:
            groups |= {(found.name, group.level): group for group in found.profile if group.level is not None}
    return {key: group for key, group in groups.items() if None not in (group.observed, group.lower, group.upper)}


def _change(old: Group, new: Group) -> float:
    return (new.observed or 0) - (old.observed or 0)


def _z(old: Group, new: Group) -> float:
    """Each standard error comes from the side of its 95% interval that faces the other figure."""
    low, high = sorted((old, new), key=lambda group: group.observed or 0)
    error = math.hypot((low.upper or 0) - (low.observed or 0), (high.observed or 0) - (high.lower or 0)) / 1.96
    return _change(old, new) / error if error else 0


def _is_beyond(old: Group, new: Group, limit: float, result: Result) -> bool:
    scale = min(abs(old.observed or 0), result.response.sd or math.inf)
    return abs(_z(old, new)) > limit and abs(_change(old, new)) >= SMALLEST * scale


def _started(key: Key, old: Group, new: Group) -> Move:
    direction = "up" if _change(old, new) > 0 else "down"
    return Move(column=key[0], level=key[1], before=old.observed, now=new.observed, direction=direction, since=0)


def _followed(move: Move, old: Group, new: Group) -> Move:
    """Against the figure from before it began."""
    was, size = ((group.observed or 0) - move.before for group in (old, new))
    changed, share = abs(_z(old, new)) > 1.96, size / was if was else 0
    inside = (new.lower or 0) <= move.before <= (new.upper or 0)
    ended = share < CHANGED_BY and (changed or inside)
    status = "ended" if ended else "grown" if changed and share > 1 + CHANGED_BY else "lasting"
    return move.model_copy(update={"now": new.observed, "status": status, "periods": move.periods + 1})
