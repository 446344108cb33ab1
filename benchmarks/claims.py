"""How often the default report's claims are wrong, on simulated tables whose truth is known.

python benchmarks/claims.py noise --tables 200
python benchmarks/claims.py drivers --tables 60
python benchmarks/claims.py coverage --tables 40
python benchmarks/claims.py course --tables 500
"""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter.analyses.associations.analysis import associate
from reporter.analyses.performance.comparison import compare
from reporter.analyses.performance.scoring import predict_all
from reporter.models import suite
from reporter.models.protocol import Fit
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

# Each shape has unit variance for a standard normal input.
SHAPES = {
    "linear": lambda x: x,
    "threshold": lambda x: (x > 0.4) / 0.475,
    "hump": lambda x: np.exp(-(x**2)) / 0.337,
}


@dataclass
class Planted:
    frame: pd.DataFrame
    directions: dict


def noise_table(seed):
    """40 to 1,500 rows and 2 to 60 predictors of mixed kinds, none related to a response of any kind."""
    random = np.random.default_rng([1, seed])
    rows, width = int(np.exp(random.uniform(np.log(40), np.log(1500)))), int(np.exp(random.uniform(0.7, 4.1)))
    shared = random.normal(size=rows) * random.choice([0, 1])
    frame = {}
    for j in range(width):
        values = pd.Series(random.normal(size=rows) + shared)
        kind = random.choice(["normal", "skewed", "factor", "count"], p=[0.5, 0.15, 0.25, 0.1])
        if kind == "skewed":
            values = np.exp(values)
        elif kind == "factor":
            values = pd.Series(random.choice(list("abcdefgh")[: random.integers(2, 9)], rows))
        elif kind == "count":
            values = pd.Series(random.poisson(3, rows).astype(float))
        frame[f"v{j}"] = values.mask(random.random(rows) < random.choice([0, 0, 0, 0.15]))
    responses = (
        random.normal(size=rows),
        np.exp(random.normal(size=rows)),
        random.permutation(np.where(np.arange(rows) < rows * random.uniform(0.15, 0.5), "yes", "no")),
        random.normal(size=rows),
        random.permutation(np.resize(["red", "green", "blue"], rows)),
    )
    return pd.DataFrame(frame | {"y": responses[seed % len(responses)]})


def planted_table(seed, rows=None):
    """One effect of each shape, each with 10% to 25% of the variance, among correlated bystanders."""
    random = np.random.default_rng([2, seed])
    rows = rows or int(random.integers(500, 2000))
    frame, directions, signal = {}, {}, np.zeros(rows)
    for shape, effect in SHAPES.items():
        x, sign = random.normal(size=rows), random.choice([-1, 1])
        signal += sign * random.uniform(0.5, 0.7) * (effect(x) - effect(x).mean())
        frame[shape] = x * random.choice([0.01, 1, 50]) + random.choice([0, 100])
        directions[shape] = "mixed" if shape == "hump" else "up" if sign > 0 else "down"
        follows = random.choice([0, 0.5, 0.7])
        frame[f"near_{shape}"] = follows * x + np.sqrt(1 - follows**2) * random.normal(size=rows)
    for j in range(random.integers(2, 20)):
        frame[f"v{j}"] = random.normal(size=rows) if j % 4 else random.choice(list("abcd"), rows)
    y = signal + random.normal(size=rows)
    frame["y"] = np.where(y > 0, "yes", "no") if seed % 4 == 3 else y
    return Planted(pd.DataFrame(frame), directions)


def interval_tables(seed):
    """A training table and 2,000 new rows, with even, fanning or heavy-tailed noise."""
    random = np.random.default_rng([3, seed])
    rows = int(np.exp(random.uniform(np.log(80), np.log(2000))))
    x = random.normal(size=(rows + 2000, 5))
    signal = x[:, 0] + SHAPES["hump"](x[:, 1]) / 2
    noise = random.standard_t([30, 30, 3][seed % 3], len(x)) * (np.exp(signal / 3) if seed % 3 == 1 else 1)
    frame = pd.DataFrame(x, columns=list("abcde")).assign(y=signal + noise)
    return frame[:rows], frame[rows:]


def series_table(seed, walks):
    """20 to 200 years or months of noise, or of a random walk. Every fourth is a panel of eight such series."""
    random = np.random.default_rng([4, seed])
    length, count = int(np.exp(random.uniform(np.log(20), np.log(200)))), 8 if seed % 4 == 3 else 1
    steps = random.standard_t(random.choice([4, 30]), (count, length))
    dates = pd.date_range("1820-01-01", periods=length, freq=random.choice(["YS", "MS"]))
    frame = pd.DataFrame({"date": np.tile(dates, count), "y": 100 + (steps.cumsum(1) if walks else steps).ravel()})
    return frame.assign(site=np.repeat(list("abcdefgh"), length)) if count > 1 else frame


def course_counts(seed, walks):
    settings = Settings(response="y", time="date")
    found = associate(prepare(read_table(settings, series_table(seed, walks)), settings), settings)
    course = found.course
    claimed = bool(course.trend or course.turn or course.cycle or course.season in found.overall.named)
    return Counter(claimed=claimed, described=bool(course.landmarks), either=claimed or bool(course.landmarks))


def fit(frame, models=()):
    settings = Settings(response="y", models=models)
    study = prepare(read_table(settings, frame), settings)
    outcomes = suite.fit_all(suite.choose(settings), study.training, settings)
    evaluated = predict_all(study, {key: fit for key, fit in outcomes.items() if isinstance(fit, Fit)}, settings.seed)
    return study, evaluated, *compare(study, evaluated)


def claims_skill(seed, models=()):
    return fit(noise_table(seed), models)[2] != "baseline"


def findings(frame):
    settings = Settings(response="y")
    found = associate(prepare(read_table(settings, frame), settings), settings)
    return [own for own in found.associations if own.name in found.overall.named]


def driver_counts(seed, rows=None):
    planted = planted_table(seed, rows)
    drivers = findings(planted.frame)
    return Counter(
        planted=len(planted.directions),
        named=len(drivers),
        right=sum(planted.directions.get(driver.name) == driver.direction for driver in drivers),
        false=sum(driver.name not in planted.directions for driver in drivers),
    )


def coverage(seed, models=()):
    frame, new = interval_tables(seed)
    study, evaluated, best, _ = fit(frame, models)
    x = new[[variable.name for variable in study.sample.variables]].to_numpy()
    _, lower, upper = evaluated[best].conformal(evaluated[best].fit.predict(x))
    return np.mean((lower <= new["y"]) & (new["y"] <= upper))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=["noise", "drivers", "coverage", "course"])
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--models", type=lambda text: tuple(text.split(",")), default=())
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.tables)
    with tasks.workers(None):
        if arguments.study == "noise":
            skilled = {seed for seed in seeds if claims_skill(seed, arguments.models)}
            named = {seed for seed in seeds if findings(noise_table(seed))}
            print(
                f"Of {len(seeds)} tables of noise, {len(named)} get a finding and {len(skilled)} claim skill;", end=" "
            )
            print(f"{len(named | skilled)} do either: seeds {sorted(named | skilled)}")
        elif arguments.study == "drivers":
            total = sum((driver_counts(seed) for seed in seeds), Counter())
            print(f"{total['right']} of {total['planted']} planted drivers are named with the right direction")
            print(f"{total['false']} of {total['named']} named drivers are false")
        elif arguments.study == "course":
            for name, walks in (("noise", False), ("random walks", True)):
                total = sum((course_counts(seed, walks) for seed in seeds), Counter())
                print(
                    f"Of {len(seeds)} series of {name}, {total['claimed']} get a trend, turn, season or cycle;", end=" "
                )
                print(f"{total['described']} get a shape, and {total['either']} either")
        else:
            shares = [coverage(seed, arguments.models) for seed in seeds]
            print(f"90% intervals cover {np.mean(shares):.1%} of new rows ({min(shares):.1%} to {max(shares):.1%})")


if __name__ == "__main__":
    main()
