"""How often a move in the newest period is named, and how often a still table raises one.

    python -m benchmarks.moves [RUNS] [FIRST_SEED] [FIRST_SCENARIO] [SCENARIOS]

Tickets have 75 rows a month in each of four teams, two other columns of three levels, and 13 earlier months. Panels
have one row a month for each of 12 shops, which grow, wander and share a season.
"""

import sys

import numpy as np

from reporter.analyses.drift.arrivals import Stretches
from reporter.analyses.drift.moves import Watch, find_moves
from reporter.tables.table import Column

# The test was developed on seeds below this.
FIRST_SEED = 10_000


def factor(name, codes):
    return Column(name, "categorical", codes.astype(np.int32), tuple("ABCDEFGHIJKL"[: codes.max() + 1]))


def watch(y, month, *factors, is_panel=False):
    return Watch(y, np.ones(len(y)), Stretches(month, month.max(), 12), factors, is_panel=is_panel)


def tickets(seed, shifts=(), months=14, kind="normal"):
    """`shifts` are those of team D in the last months, in standard deviations of a row."""
    rng = np.random.default_rng(seed)
    month, team = np.divmod(np.arange(months * 300) // 75, 4)
    priority, channel = rng.integers(3, size=(2, len(month)))
    y = 20 + 4 * priority + 2 * channel + 6 * rng.normal(size=len(month))
    y = {"normal": y, "skewed": np.exp(y / 8), "rare": (y > 39).astype(float)}[kind]
    y = y + y.std() * (team == 3) * np.concatenate([np.zeros(months - len(shifts)), shifts])[month]
    return watch(y, month, factor("team", team), factor("priority", priority), factor("channel", channel))


def panel(seed, last=1.0, shops=12):
    rng = np.random.default_rng(seed)
    months = int(rng.integers(18, 60))
    time = np.arange(months)
    shared = rng.uniform(0, 0.02) * time + rng.uniform(0, 0.3) * np.sin(time * np.pi / 6 + rng.uniform(0, 6))
    logs = rng.normal(7, 0.5, (shops, 1)) + shared + rng.normal(0, 0.03, months)
    logs += rng.normal(0, 0.02, logs.shape).cumsum(1) + rng.normal(0, 0.05, logs.shape)
    logs[:, -1] += np.log(last)
    shop, month = np.divmod(np.arange(logs.size), months)
    return watch(np.exp(logs).ravel(), month, *[factor("shop", shop)] * (shops > 1), is_panel=True)


def names(level):
    return lambda moves: any(move.level == level for move in moves)


SCENARIOS = {
    "still tickets raise a move": (tickets, bool),
    "one team moves by 1 SD, and is named": (lambda seed: tickets(seed, [1]), names("D")),
    "the same after only 3 months": (lambda seed: tickets(seed, [1], 4), names("D")),
    "one team creeps by 0.15 SD a month for 6 months": (
        lambda seed: tickets(seed, 0.15 * np.arange(1, 7), 19),
        names("D"),
    ),
    "still, skewed": (lambda seed: tickets(seed, kind="skewed"), bool),
    "still, a rare event": (lambda seed: tickets(seed, kind="rare"), bool),
    "still panel": (panel, bool),
    "still single series": (lambda seed: panel(seed, shops=1), bool),
    "a panel's last month is halved": (lambda seed: panel(seed, 0.5), names(None)),
}


def main(runs=500, first_seed=FIRST_SEED, first=0, count=None):
    for name, (make, counts) in list(SCENARIOS.items())[first:][:count]:
        found = sum(counts(find_moves(make(seed))) for seed in range(first_seed, first_seed + runs))
        print(f"{name:50} {found} of {runs}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
