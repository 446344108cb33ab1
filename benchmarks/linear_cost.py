"""CPU time of the five linear models with five folds, and what fitting classes on a sample of rows costs in log loss.

python -m benchmarks.linear_cost [time|sampling]
"""

import sys
import time
from unittest.mock import patch

import numpy as np

from reporter.models import registry
from reporter.models.protocol import Fit, Request
from reporter.parallel import tasks
from reporter.study.kinds import plain_kind
from reporter.study.sample import Fold, Sample, Training, Variable

KEYS = ("linear", "lasso", "elastic_net", "ridge", "ahrlr")
SHAPES = [
    (2450, 37, 0),
    (2450, 37, 2),
    (4000, 30, 20),
    (800_000, 30, 0),
    (800_000, 30, 2),
    (4000, 2000, 0),
    (4000, 2000, 2),
]


def simulate(rows: int, columns: int, classes: int, seed: int = 0) -> Training:
    """Ten correlated predictors carry the signal."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    x[:, :10] += random.normal(size=(rows, 1))
    scores = x[:, :10] @ np.random.default_rng(1).normal(0, 0.3, (10, max(classes, 1)))
    y = (
        (scores + random.gumbel(size=scores.shape)).argmax(axis=1) * 1.0
        if classes
        else scores[:, 0] + random.normal(size=rows)
    )
    variables = tuple(Variable(f"x{j}", f"x{j}", "numeric") for j in range(columns))
    units = np.arange(rows)
    folds = tuple(Fold(units[units % 5 != k], units[units % 5 == k]) for k in range(5))
    return Training(Sample(x, y, variables, units, plain_kind(tuple(map(str, range(classes))))), folds, random=True)


def fit(key: str, training: Training, explain: bool = True) -> Fit:
    family = registry.family(key)
    return family.fit(Request(training, family.Parameters(), 1, explain=explain))


def seconds(training: Training) -> float:
    start = time.process_time()
    for key in KEYS:
        fit(key, training)
    return time.process_time() - start


def time_shapes() -> None:
    for classes in (0, 2):
        seconds(simulate(200, 12, classes))
    for shape in SHAPES:
        print(
            "{:,} rows, {:,} predictors, {} classes:".format(*shape), f"{seconds(simulate(*shape)):.2f} s", flush=True
        )


def measure_sampling(rows: int = 200_000) -> None:
    for key, classes in (("linear", 2), ("lasso", 2), ("linear", 20)):
        new = simulate(100_000, 30, classes, seed=2).sample
        sampled = fit(key, simulate(rows, 30, classes), False)
        with patch("reporter.models.linear.shrinkage.folds.most_rows", return_value=rows):
            whole = fit(key, simulate(rows, 30, classes), False)
        ratio = new.losses(sampled.predict(new.x)).mean() / new.losses(whole.predict(new.x)).mean()
        print(f"{key}, {classes} classes: {ratio - 1:+.2%} against fitting all {rows:,} rows", flush=True)


if __name__ == "__main__":
    with tasks.workers(1):
        measure_sampling() if "sampling" in sys.argv else time_shapes()
