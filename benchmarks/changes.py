"""How often "what changed" raises a false alarm, and how often it reports a real change.

    python benchmarks/changes.py [UPDATES] [MODELS]

Each update draws a table and a later version of it, analyses both and compares them. Tables vary in size and task, and
hold straight, curved and weak effects, correlated and skewed columns, a rare level and missing values.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from reporter import pipeline
from reporter.analyses.drift.changes import compare_runs
from reporter.parallel import tasks
from reporter.results.changes import Changes
from reporter.settings import Settings
from reporter.tables.read import read_table

# The thresholds were developed on seeds below this.
FIRST_SEED = 2000


def population(
    random: np.random.Generator, rows: int, binary: bool, slope: float = 1, shift: float = 0
) -> pd.DataFrame:
    x = random.normal(size=(rows, 6))
    x[:, 1] += shift
    group = random.choice(["a", "b", "c", "rare"], rows, p=[0.5, 0.3, 0.197, 0.003])
    signal = slope * x[:, 0] + 0.6 * x[:, 1] + 0.4 * x[:, 2] ** 2 + 0.15 * x[:, 3] + 0.5 * (group == "b")
    y = signal + random.normal(size=rows)
    return pd.DataFrame(
        {
            "strong": x[:, 0],
            "moving": x[:, 1],
            "curved": x[:, 2],
            "echo": x[:, 2] + 0.4 * random.normal(size=rows),
            "weak": np.where(random.random(rows) < 0.1, np.nan, x[:, 3]),
            "skewed": np.exp(x[:, 4]),
            "noise": x[:, 5],
            "group": group,
            "y": np.where(y > 1, "yes", "no") if binary else y,
        }
    )


def _append(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([old, new[: len(old) // 10]], ignore_index=True)


def _reversed(changes: Changes) -> bool:
    return any(driver.name == "strong" and driver.change == "reversed" for driver in changes.drivers)


def _left(changes: Changes) -> bool:
    return any(driver.name == "strong" and driver.material for driver in changes.drivers)


def _shifted(changes: Changes) -> bool:
    return any(shift.name == "moving" for shift in changes.shifts)


# How the later table is drawn, whether it is appended to the first, and what counts as reporting it.
SCENARIOS: dict[str, tuple[dict[str, float], bool, Callable[[Changes], bool]]] = {
    "same population, 10% appended": ({}, True, lambda changes: changes.material),
    "same population, all rows new": ({}, False, lambda changes: changes.material),
    "an effect reversed": ({"slope": -1}, False, _reversed),
    "an effect gone": ({"slope": 0}, False, _left),
    "a predictor shifted by 0.5 SD": ({"shift": 0.5}, False, _shifted),
    "10% appended, shifted by 1.5 SD": ({"shift": 1.5}, True, _shifted),
}


def simulate(seed: int, models: str, rows: int, scenarios: list[str]) -> dict[str, Changes]:
    random, binary = np.random.default_rng(seed), seed % 3 == 2
    settings = Settings(response="y", models=models)
    first = population(random, rows, binary)
    before = pipeline.analyse(read_table(settings, first), settings).result
    found = {}
    for name in scenarios:
        drawn, appended, _ = SCENARIOS[name]
        later = population(random, rows, binary, **drawn)
        table = read_table(settings, _append(first, later) if appended else later)
        found[name] = compare_runs(before, pipeline.analyse(table, settings).result, table)
    return found


def main(updates: str = "50", models: str = "") -> None:
    reported = dict.fromkeys(SCENARIOS, 0)
    with tasks.workers(None):
        for seed in range(FIRST_SEED, FIRST_SEED + int(updates)):
            for name, changes in simulate(seed, models, (300, 600, 1200, 3000)[seed % 4], list(SCENARIOS)).items():
                reported[name] += SCENARIOS[name][2](changes)
    for name, count in reported.items():
        print(f"{name:34} reported in {count} of {updates}")


if __name__ == "__main__":
    main(*sys.argv[1:])
