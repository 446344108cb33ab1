"""How often the leak search catches planted leaks, and how often it removes an honest predictor.

Run from the checkout: python -m benchmarks.leaks [RUNS]
"""

import sys
import time

import numpy as np

from reporter.results.data import Source
from reporter.settings import Settings
from reporter.study.kinds import plain_kind
from reporter.study.leaks.search import find_leaks
from reporter.study.sample import Sample
from reporter.tables.table import Column, Table

SIZES = (40, 150, 2000)


def column(name, values):
    """Numbers stay numbers; text and booleans become a factor."""
    values = np.asarray(values)
    if values.dtype.kind in "iuf":
        return Column(name, "numeric", values.astype(float))
    levels, codes = np.unique(values, return_inverse=True)
    return Column(name, "categorical", codes.astype(np.int32), tuple(map(str, levels)))


def search(columns, response="y", unused=(), **settings):
    """The leaks among `columns`, a mapping from name to values. `unused` are not offered as predictors."""
    table = Table(tuple(column(*item) for item in columns.items()), Source(name="simulated", format="", sha256=""))
    target = table.column(response)
    sample = Sample(np.empty((len(table), 0)), target.numbers(), (), np.arange(len(table)), plain_kind(target.levels))
    predictors = [name for name in columns if name != response and name not in unused]
    return find_leaks(table, response, predictors, sample, Settings(**settings), ())


def background(rng, n):
    """Honest predictors, and a positive response that depends on them."""
    columns = {f"x{j}": rng.normal(size=n).round(2) for j in range(6)}
    columns["region"] = rng.choice(list("nsew"), n)
    return columns | {"y": (50 + 5 * columns["x0"] - 3 * columns["x1"] + rng.normal(0, 4, n)).round(2)}


def blank(rng, values, share):
    return np.where(rng.random(len(values)) < share, np.nan, values)


def recoding(recode):
    def plant(rng, y):
        return {"leak": recode(rng, y)}

    return plant


def formula(terms, combine, draw=lambda rng, n: rng.uniform(5, 50, n).round(1), gaps=0.0):
    def plant(rng, y):
        parts = np.array([draw(rng, len(y)) for _ in range(terms)])
        return {f"leak{j}": blank(rng, part, gaps) for j, part in enumerate(parts)} | {"y": combine(parts)}

    return plant


def ratings(rng, n, items):
    trait = rng.normal(size=n)
    return np.clip(np.round(3 + trait + rng.normal(0, 0.8, (items, n))), 1, 5)


def questionnaire(items, decimals, gaps=0.0):
    def plant(rng, y):
        answers = np.array([blank(rng, item, gaps) for item in ratings(rng, len(y), items)])
        answers[0, np.isnan(answers).all(axis=0)] = 3
        return {f"leak{j}": item for j, item in enumerate(answers)} | {"y": np.nanmean(answers, axis=0).round(decimals)}

    return plant


def duration(rng, y):
    start = rng.uniform(0, 1e5, len(y)).round()
    return {"start": start, "leak_end": start + y}


def rate(rng, y):
    amount, size = rng.uniform(5, 50, (2, len(y))).round(1)
    return {"leak": amount, "size": size, "y": (1000 * amount / size**2).round(1)}


def rounded_parts(rng, y):
    parts = rng.uniform(0, 20, (3, len(y)))
    return {f"leak{j}": part.round(1) for j, part in enumerate(parts)} | {"y": parts.sum(axis=0).round(1)}


def event_details(rng, y):
    event = y > np.quantile(y, 0.6)
    return {"y": event, "leak": np.where(event & (rng.random(len(y)) < 0.9), rng.normal(size=len(y)), np.nan)}


def diagnosis(rng, y):
    answers = ratings(rng, len(y), 7)
    return {f"leak{j}": item for j, item in enumerate(answers)} | {"y": answers.sum(axis=0) >= 23}


def dummies(rng, y):
    band = np.digitize(y, [47, 53])
    return {"y": np.array(list("bac"))[band]} | {f"leak{k}": (band == k).astype(int) for k in range(2)}


LEAKS = {
    "copy": recoding(lambda rng, y: y),
    "copy with gaps": recoding(lambda rng, y: blank(rng, y, 0.5)),
    "copy with typing errors": recoding(lambda rng, y: np.where(rng.random(len(y)) < 0.02, 10 * y, y)),
    "copy with 1% noise": recoding(lambda rng, y: y + rng.normal(0, 0.01 * y.std(), len(y))),
    "other units, rounded": recoding(lambda rng, y: (1.8 * y + 32).round(1)),
    "logarithm, rounded": recoding(lambda rng, y: np.log(y).round(3)),
    "reciprocal": recoding(lambda rng, y: 1 / y),
    "logistic curve": recoding(lambda rng, y: 1 / (1 + np.exp((50 - y) / 5))),
    "rank": recoding(lambda rng, y: np.argsort(np.argsort(y))),
    "bands": recoding(lambda rng, y: np.array(list("cadb"))[np.digitize(y, [45, 50, 55])]),
    "above the median": recoding(lambda rng, y: (y > np.median(y)).astype(int)),
    "relabelled classes": lambda rng, y: {"y": y > 50, "leak": np.where(y > 50, "gone", "stayed")},
    "class cut from a score": lambda rng, y: {"y": y > 52, "leak": y},
    "dummy-coded classes": dummies,
    "class cut from a sum of 7 ratings": diagnosis,
    "amount that is zero for non-events": lambda rng, y: {"y": y > 52, "leak": (y > 52) * rng.lognormal(3, 1, len(y))},
    "sum": formula(3, lambda parts: parts.sum(axis=0)),
    "sum with gaps": formula(3, lambda parts: parts.sum(axis=0), gaps=0.1),
    "sum of rounded parts": rounded_parts,
    "difference of close columns": duration,
    "mean of 5 ratings": questionnaire(5, 2),
    "mean of 5 ratings, to a whole number": questionnaire(5, 0),
    "mean of the answered among 10": questionnaire(10, 2, gaps=0.15),
    "product": formula(2, lambda parts: parts.prod(axis=0).round(2)),
    "ratio with a square": rate,
    "filled only for events": event_details,
}


def signal(noise, draw=lambda rng, n: rng.uniform(0, 10, n).round(3), shape=lambda x: 2 * x):
    def plant(rng, y):
        x = draw(rng, len(y))
        return {"x": x, "y": (shape(x) + rng.normal(0, noise, len(y))).round(4)}

    return plant


def clusters(apart):
    def plant(rng, y):
        kind = rng.integers(2, size=len(y))
        return {"x": (apart * kind + rng.normal(size=len(y))).round(1), "y": kind == 1}

    return plant


def treatments(rng, y):
    arm = rng.integers(3, size=len(y))
    return {"arm": np.array(list("abc"))[arm], "y": 6 * arm + rng.normal(size=len(y))}


def steep(rng, y, terms=1):
    x = rng.normal(size=(terms, len(y)))
    return {f"z{j}": term for j, term in enumerate(x)} | {"y": 8 * x.sum(axis=0) + rng.logistic(size=len(y)) > 0}


def three_terms(rng, y):
    x = rng.normal(size=(3, len(y))).round(3)
    return {"a": x[0], "b": x[1], "c": x[2], "y": x.sum(axis=0) + rng.normal(0, 0.02, len(y))}


def one_more_rating(rng, y):
    answers = ratings(rng, len(y), 9)
    return {f"q{j}": item for j, item in enumerate(answers[1:])} | {"y": answers[0]}


def adults_only(rng, y):
    adult = rng.random(len(y)) < 0.5
    return {"asked": np.where(adult, y, np.nan), "y": adult & (rng.random(len(y)) < 0.15)}


HONEST = {
    "ordinary signal": lambda rng, y: {},
    "pure noise, 300 columns": lambda rng, y: {f"n{j}": rng.normal(size=len(y)).round(1) for j in range(300)},
    "R² 0.9997": signal(0.1),
    "R² 0.999997": signal(0.01),
    "slope 1, R² 0.9997": signal(0.05, shape=lambda x: x),
    "whole-number dose, R² 0.999": signal(0.2, lambda rng, n: rng.integers(1, 11, n)),
    "even grid, a curve with little noise": signal(0.02, lambda rng, n: np.linspace(1, 10, n), np.square),
    "three terms, R² 0.9999": three_terms,
    "treatments 6 SD apart": treatments,
    "classes 5 SD apart": clusters(5),
    "classes 8 SD apart": clusters(8),
    "steep logistic": steep,
    "steep logistic in two terms": lambda rng, y: steep(rng, y, 2),
    "one rating from eight others": one_more_rating,
    "question for adults only": adults_only,
}


def excluded(plant, rows, seed):
    """The columns left out of one simulated table, and those that should be."""
    rng = np.random.default_rng(seed)
    columns = background(rng, rows)
    columns |= plant(rng, columns["y"])
    return set(search(columns).excluded), {name for name in columns if name.startswith("leak")}


def main(runs):
    for title, scenarios in (("Leak caught, and nothing else", LEAKS), ("Honest predictor lost", HONEST)):
        print(f"\n| {title} | " + " | ".join(f"{rows} rows" for rows in SIZES) + " |\n|---|" + "--:|" * len(SIZES))
        for name, plant in scenarios.items():
            outcomes = [[excluded(plant, rows, seed) for seed in range(runs)] for rows in SIZES]
            rates = [np.mean([got == want if want else bool(got) for got, want in found]) for found in outcomes]
            print(f"| {name} | " + " | ".join(f"{rate:.0%}" for rate in rates) + " |")
    print()
    rng = np.random.default_rng(0)
    for rows, width in ((10_000, 35), (1_000_000, 30), (5_000, 2_000)):
        columns = {f"v{j}": blank(rng, rng.normal(size=rows), 0.1 * (j % 3 == 0)) for j in range(width)}
        columns["y"] = columns["v1"] + columns["v2"] + rng.normal(size=rows)
        start = time.process_time()
        search(columns)
        print(f"{rows:,} x {width:,}: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
