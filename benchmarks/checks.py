"""How often each check fails on tables with nothing wrong, and on tables with that check's fault planted.

Run from the checkout: python -m benchmarks.checks [RUNS]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

from reporter import pipeline
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.tables.read import read_table


def clean(seed, rows=400, classes=False):
    """Six measurements and two factors, with a linear signal and even noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)).round(3), columns=list("abcdef"))
    frame["region"] = rng.choice(["north", "south", "east", "west"], rows)
    frame["team"] = rng.choice(list("pqrstuvw"), rows)
    signal = 20 + 2 * frame.a - frame.b + (frame.region == "north")
    frame["y"] = (signal + rng.normal(0, 1.5, rows)).round(3)
    return frame.assign(y=np.where(frame.y > 20, "yes", "no")) if classes else frame


def _noisy_west(frame, rng):
    return frame.assign(y=frame.y + (frame.region == "west") * rng.normal(0, 4, len(frame)))


def _far_row(frame, rng):
    return frame.assign(c=np.where(frame.index < 1, 60, frame.c), y=np.where(frame.index < 1, 35, frame.y))


def _separated(frame, rng):
    return frame.assign(y=np.where((frame.y > 20) & (frame.team != "p"), "yes", "no"))


def _drift(frame, rng):
    test = frame.index >= 300
    return frame.assign(y=frame.y + 4 * test, held=test)


# Each check's fault, with the settings that it needs.
FAULTS = {
    "few_rows": (lambda frame, rng: frame[:40], {}),
    "missingness": (lambda frame, rng: frame.assign(a=frame.a.mask(rng.random(len(frame)) < 0.45)), {}),
    "rows_lost": (lambda frame, rng: frame.assign(f=frame.f.mask(frame.index % 2 == 0)), {"missing": "drop"}),
    "imbalance": (lambda frame, rng: frame.assign(y=frame.y > frame.y.quantile(0.9)), {}),
    "capped": (lambda frame, rng: frame.assign(y=frame.y.clip(upper=24)), {}),
    "subgroup": (_noisy_west, {}),
    "outliers": (
        lambda frame, rng: frame.assign(y=frame.y + 60 * frame.index.isin([3, 5, 8])),
        {"test_size": 0, "keep": ("y",)},
    ),
    "influence": (_far_row, {"test_size": 0, "keep": ("c",)}),
    "extreme_value": (lambda frame, rng: frame.assign(y=frame.y.mask(frame.index == 9, 100 * frame.y)), {}),
    "collinearity": (lambda frame, rng: frame.assign(g=frame.a + rng.normal(0, 0.1, len(frame))), {}),
    "non_linearity": (lambda frame, rng: frame.assign(y=frame.y + 10 * (frame.c.abs() > 0.7)), {}),
    "separation": (_separated, {}),
    "test_gap": (_drift, {"test_column": "held"}),
    "no_signal": (lambda frame, rng: frame.assign(y=rng.normal(size=len(frame))), {}),
}


def analyse(frame, models=("linear", "tree"), **options):
    settings = Settings(response="y", models=models, **options)
    with tasks.workers(1):
        return pipeline.analyse(read_table(settings, frame), settings).result


def with_fault(code, seed):
    plant, options = FAULTS[code]
    return analyse(plant(clean(seed), np.random.default_rng([seed, 1])), **options)


def failed(result):
    return {check.code: check for check in result.checks if check.outcome == "failed"}


def main(runs):
    # The plain logistic regression overfits 150 rows too badly to stand for the suite.
    models = ("linear", "lasso", "tree")
    results = [
        analyse(clean(seed, rows, classes), models)
        for seed in range(runs)
        for rows in (150, 1000)
        for classes in (0, 1)
    ]
    alarms = Counter(code for result in results for code in failed(result))
    print("| Check | Fails with its fault planted | Fails with nothing wrong |\n|---|--:|--:|")
    for code in FAULTS:
        caught = np.mean([code in failed(with_fault(code, seed)) for seed in range(runs)])
        print(f"| {code} | {caught:.0%} | {alarms.pop(code, 0) / len(results):.1%} |")
    for code, count in alarms.items():
        print(f"| {code} | | {count / len(results):.1%} |")
    critical = np.mean([any(finding.severity == "critical" for finding in result.findings) for result in results])
    print(f"\nOf {len(results)} tables with nothing wrong, {critical:.1%} had a caveat on page 1.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
