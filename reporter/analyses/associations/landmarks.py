"""From a broken line to the runs of periods whose figures tell it: its ends, its turns and its plateaus."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from reporter.stats.piecewise import BrokenLine

# An end or a turn is averaged until its error is this share of the move beside it, but over a third of that at most.
_ERROR_SHARE, _MOST_OF_MOVE = 1 / 6, 1 / 3
# A plateau covers this share of the time. It is none if a line through it accounts for this share of its own variation
# and moves by this share of the whole range, or by more than its own height.
_LEAST_PLATEAU, _CREEPS, _CREEP_SHARE = 0.2, 0.5, 0.1
# A move back is told from this share of the range.
_LEAST_MOVE = 0.15


class Run(NamedTuple):
    """The periods from `start` up to `stop`."""

    start: int
    stop: int
    plateau: bool = False


def find_landmarks(line: BrokenLine, y: np.ndarray, counts: np.ndarray, fewest: int) -> list[Run]:
    """In order, and apart. `counts` has each period's rows, of which a landmark holds `fewest` or more."""
    knots, ways = _moves(line, y)
    # Steps of the residuals show the noise, and leave out slow swings, which are the course's own.
    noise = np.mean(np.diff(y - line.fitted) ** 2) / 2

    def width(move: int, rows: np.ndarray) -> int:
        a, b = knots[move : move + 2]
        needed = noise / (_ERROR_SHARE * (line.fitted[b] - line.fitted[a]) or np.inf) ** 2
        enough = int(np.searchsorted(np.cumsum(rows), fewest)) + 1
        return max(enough, min(round(needed), int(_MOST_OF_MOVE * (b - a + 1))))

    found = [Run(a, b + 1, True) for (a, b), way in zip(pairwise(knots), ways, strict=True) if not way]
    found += [Run(0, width(0, counts))] if ways[0] else []
    found += [Run(len(y) - width(len(ways) - 1, counts[::-1]), len(y))] if ways[-1] else []
    turns = [at for at in range(1, len(ways)) if ways[at - 1] * ways[at] < 0]
    for at in turns:
        start = max([knots[at - 1] + 1, *(run.stop for run in found if run.start < knots[at])])
        stop = min([knots[at + 1] + (at + 1 not in turns), *(run.start for run in found if run.start >= knots[at])])
        size = min(width(move, counts[knots[at] :]) for move in (at - 1, at))
        if stop - start >= size:
            best = start + int(np.convolve(ways[at - 1] * y[start:stop], np.ones(size), "valid").argmax())
            found.append(Run(best, best + size))
    apart: list[Run] = []
    for run in sorted(found):
        run = run._replace(start=max(run.start, apart[-1].stop)) if apart else run
        apart += [run] if counts[run.start : run.stop].sum() >= fewest else []
    return _plain(apart, y)


def _plain(marks: list[Run], y: np.ndarray) -> list[Run]:
    """Without the turns from which the figures go on the same way, or hardly come back."""
    if len(marks) < 3:
        return marks if len(marks) > 1 else []
    figures = np.array([y[run.start : run.stop].mean() for run in marks])
    moves = np.diff(figures)
    for at, (before, after) in enumerate(pairwise(moves), 1):
        if before * after > 0 or min(abs(before), abs(after)) < _LEAST_MOVE * np.ptp(figures):
            return _plain(marks[:at] + marks[at + 1 :], y)
    return marks


def _moves(line: BrokenLine, y: np.ndarray) -> tuple[list[int], list[int]]:
    """The knots between moves, and each move's way: 1, −1, or 0 for a plateau.

    A level segment is part of the move beside it if it is short, if it creeps the same way, or if it only
    interrupts that one move.
    """
    segments = list(pairwise(line.knots))
    moves = zip(segments, line.slopes, strict=True)
    ways = [int(np.sign(line.fitted[end] - line.fitted[start])) if slopes else 0 for (start, end), slopes in moves]
    one_move = bool(ways[-1]) and set(ways) <= {0, ways[-1]}
    for at, (start, end) in enumerate(segments):
        if not line.slopes[at]:
            beside, own = ways[at - 1 if at else 1], y[start : end + 1]
            steps = np.linspace(0, 1, len(own))
            move = beside * np.polyfit(steps, own, 1)[0]
            far = move > _CREEP_SHARE * np.ptp(line.fitted) or 0 < own.min() <= own.mean() < move
            creeps = far and move**2 * steps.var() > _CREEPS * own.var()
            ways[at] = beside if (one_move and at) or creeps or len(own) < max(3, _LEAST_PLATEAU * len(y)) else 0
    merged = [(way, list(own)[-1][1]) for way, own in groupby(zip(ways, line.knots[1:], strict=True), lambda x: x[0])]
    return [0, *(end for _, end in merged)], [way for way, _ in merged]
