"""How often a refresh calls a sound update suspect, and how often it notices a broken one.

    python -m benchmarks.updates [UPDATES] [FIRST_SEED]

Tables are monthly or weekly panels, single series, daily transactions, or rows with no date. They differ in length,
growth, season and noise. Sound updates also open and close shops, restate figures and drop their oldest period.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

from reporter.analyses.drift.faults import find_faults
from reporter.analyses.drift.profile import profile
from reporter.analyses.drift.renames import find_renames, under_new_names
from reporter.analyses.drift.shifts import find_drift
from reporter.parallel import tasks
from reporter.results.result import Result
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

# The thresholds were developed on seeds below this.
FIRST_SEED = 5000
SHAPES = ("panel", "panel", "weekly", "series", "transactions", "undated")
MEASURES = ["visits", "promotion", "revenue"]


def history(rng, shape):
    """A table, and which of its rows make up the latest export."""
    per_year = 52 if shape == "weekly" else 12
    periods = int(rng.integers(1.2 * per_year, 5 * per_year)) + 24 * (shape == "series")
    shops = 1 if shape == "series" else int(rng.integers(6, 30))
    year = np.arange(periods) / per_year + rng.integers(12) / 12
    december = (year % 1 > 0.91) * rng.choice([0, 0.5])
    season = rng.uniform(0.05, 0.35) * np.sin(2 * np.pi * (year + rng.random())) + december
    level = np.exp(rng.uniform(0, 0.3) * year + season + rng.normal(0, 0.03, periods))
    start = pd.Timestamp(2019, round(year[0] * 12) + 1, 1)
    dates = pd.date_range(start, periods=periods, freq="7D" if shape == "weekly" else "MS")
    if shape in ("transactions", "undated"):
        period = np.repeat(np.arange(periods), rng.poisson(rng.uniform(40, 90) * level))
        shop, level = rng.integers(shops, size=len(period)), level**0.3
    else:
        period, shop = np.divmod(np.arange(periods * shops), shops)
    rows = len(period)
    visits = rng.lognormal(7, 0.5, shops)[shop] * level[period] * rng.lognormal(0, rng.uniform(0.04, 0.15), rows)
    promotion = rng.lognormal(6, rng.uniform(0.1, 0.5), rows)
    frame = pd.DataFrame(
        {
            "date": dates[period] + pd.to_timedelta(rng.integers(28, size=rows) * (shape == "transactions"), "D"),
            "shop": np.array([f"Shop {k + 1:02}" for k in range(shops)])[shop],
            "format": np.array(["Mall", "High street"])[shop % 2],
            "visits": visits.round(),
            "promotion": promotion.round(),
            "revenue": ((14 * visits + 3 * promotion) * rng.lognormal(0, rng.uniform(0.03, 0.1), rows)).round(2),
            "new": period >= periods - (4 if shape == "weekly" else rng.choice([1, 1, 1, 3])),
        }
    ).sort_values("date", kind="stable", ignore_index=True)
    frame = frame.drop(columns={"undated": ["date"], "series": ["shop", "format"]}.get(shape, []))
    return frame.drop(columns="new"), frame.new


def sound(frame, new, rng):
    event = rng.choice(["none", "none", "opening", "closing", "restated", "rolling"])
    if event == "opening" and "shop" in frame:
        extra = frame[new & (frame.shop == "Shop 01")]
        return pd.concat([frame, extra.assign(shop="Shop 99", revenue=extra.revenue + 7)])
    if event == "closing" and "shop" in frame and frame.shop.nunique() > 14:
        return frame[~(new & (frame.shop == "Shop 02"))]
    if event == "restated":
        return frame.assign(revenue=frame.revenue.mask(rng.random(len(frame)) < 0.03, (1.02 * frame.revenue).round(2)))
    return frame[new.sum() :] if event == "rolling" else frame


def _scaled(frame, rows, columns, factor):
    return frame.assign(**{name: frame[name].mask(rows, frame[name] * factor) for name in columns})


def _units(frame, new, rng, everywhere=False):
    return _scaled(frame, new | everywhere, [rng.choice(MEASURES)], rng.choice([0.001, 0.01, 100, 1000]))


def _lost(frame, new, rng):
    first = int(len(frame) * rng.uniform(0.2, 0.5))
    return frame.drop(frame.index[first : first + new.sum() + int(len(frame) * rng.uniform(0.1, 0.3))])


PANELS = ("panel", "weekly")
# Each fault, and the shapes of table that can have it.
FAULTS = {
    "signs flipped": (lambda f, new, rng: _scaled(f, new, [rng.choice(MEASURES)], -1), SHAPES),
    "half of the new rows": (lambda f, new, rng: f[~new | (f.shop <= f.shop.sort_values().iloc[len(f) // 2])], PANELS),
    "units in new rows": (_units, SHAPES),
    "units in all rows": (lambda f, new, rng: _units(f, new, rng, everywhere=True), SHAPES),
    "column renamed": (lambda f, new, rng: f.rename(columns={"visits": rng.choice(["Visits ", "footfall"])}), SHAPES),
    "level renamed": (
        lambda f, new, rng: f.assign(format=f.format.mask(new & (f.format == "Mall"), "Centre")),
        (*PANELS, "transactions", "undated"),
    ),
    "rows lost": (_lost, SHAPES),
    "rows repeated": (lambda f, new, rng: pd.concat([f, f[new]]), SHAPES),
    "cut short": (lambda f, new, rng: f[: int((~new).sum() * rng.uniform(0.5, 0.9))], SHAPES),
    "column emptied": (lambda f, new, rng: f.assign(promotion=f.promotion.mask(new)), SHAPES),
}


def examine(frame):
    """The parts of a result that faults are found from, which need no model."""
    settings = Settings(response="revenue")
    table = read_table(settings, frame.reset_index(drop=True))
    study = prepare(table, settings)
    parts = {"response": study.response, "data": study.data, "validation": study.plan.record, "drivers": ()}
    return Result.model_construct(**parts, profile=profile(table, study)), table


def faults(before, frame):
    after, table = examine(frame)
    renames = find_renames(before, table)
    before = under_new_names(before, renames)
    common = find_drift(before.profile, table, after.data.min_count).common
    return find_faults(before, after, table, renames, common, before.data.rows_read)


def simulate(seed):
    """The kind of fault planted, the table's shape, and the faults found in its sound and in its broken update."""
    rng = np.random.default_rng(seed)
    name = list(FAULTS)[seed % len(FAULTS)]
    plant, shapes = FAULTS[name]
    shape = str(rng.choice(shapes))
    frame, new = history(rng, shape)
    before = examine(frame[~new])[0]
    return name, shape, faults(before, sound(frame, new, rng)), faults(before, plant(frame, new, rng))


def main(updates=100, first_seed=FIRST_SEED):
    planted, caught, alarms = Counter(), Counter(), 0
    with tasks.workers(1):
        for seed in range(first_seed, first_seed + updates):
            name, shape, in_sound, in_broken = simulate(seed)
            planted[name] += 1
            caught[name] += bool(in_broken)
            alarms += bool(in_sound)
            if in_sound or not in_broken:
                print(f"seed {seed}, {shape}:", f"false alarm {in_sound[0]!r}" if in_sound else f"missed {name}")
    for name in FAULTS:
        print(f"{name:24} suspect in {caught[name]} of {planted[name]}")
    print(f"Broken: {caught.total()} of {updates} suspect. Sound: {alarms} of {updates} suspect.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
