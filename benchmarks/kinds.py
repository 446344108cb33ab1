"""For each kind of response: how often 90% limits hold a new value, and how often a model beats guessing on noise.

python benchmarks/kinds.py [RUNS] [MODELS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from reporter.analyses.performance.comparison import compare
from reporter.analyses.performance.scoring import predict_all
from reporter.models import suite
from reporter.models.protocol import Fit
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.study.encodings.features import replay_features
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

RESPONSES = {
    "count": "visits",
    "rate": "claims",
    "amount": "cost",
    "zeros": "cost",
    "limit": "lead",
    "proportion": "cover_pct",
    "ordinal": "rating",
    "duration": "time",
    "survey": "y",
}


def simulate(case, seed, rows=400, effect=1.0):
    """A table in which only `x` and `arm` matter, and the true values of its response, before any censoring."""
    random = np.random.default_rng(seed)
    x, arm = random.normal(size=rows), random.integers(0, 2, rows)
    score = effect * (0.6 * x + 0.5 * arm)
    mean, others = np.exp(score), {}
    if case == "count":
        true = random.poisson(3 * mean * random.gamma(3, 1 / 3, rows))
    elif case == "rate":
        others["exposure"] = random.lognormal(4, 1, rows)
        true = random.poisson(0.1 * mean * others["exposure"])
    elif case in ("amount", "limit"):
        true = mean * random.lognormal(0, 0.8, rows)
    elif case == "zeros":
        true = 100 * mean * random.gamma(2, 1, rows) * (random.random(rows) < 0.4)
    elif case == "proportion":
        true = 100 * random.beta(6 * expit(1 + 2 * score), 6 * expit(-1 - 2 * score))
    elif case == "ordinal":
        true = 1 + np.digitize(2 * score + random.logistic(size=rows), [-1.5, 0, 1, 2.5])
    elif case == "duration":
        true = random.exponential(20 / mean)
    else:
        others["sampling_weight"] = random.lognormal(3, 0.7, rows)
        true = score + random.normal(size=rows)
    written = true
    if case == "duration":
        written = np.minimum(true, random.uniform(0, 60, rows))
        others["status"] = (written == true).astype(int)
    elif case == "limit":
        written = np.where(true < 1, "<1", true.round(3))
    columns = {"x": x, "arm": np.array(["a", "b"])[arm], "noise": random.normal(size=rows), **others}
    return pd.DataFrame(columns | {RESPONSES[case]: written}), true


def run(case, seed, effect, models):
    """Whether a model beat guessing, and for new rows their true values, predictions and limits."""
    settings = Settings(response=RESPONSES[case], models=models, repeats=1)
    study = prepare(read_table(settings, simulate(case, seed, effect=effect)[0]), settings)
    fits = suite.fit_all(suite.choose(settings), study.training, settings)
    evaluated = predict_all(study, {key: fit for key, fit in fits.items() if isinstance(fit, Fit)}, seed)
    best = compare(study, evaluated)[0]
    if study.sample.classes:
        return best != "baseline", None
    new, true = simulate(case, seed + 10**6, 2000, effect)
    x = replay_features(read_table(settings, new), study.sample.variables)[0]
    exposure = new["exposure"].to_numpy() if case == "rate" else None
    limits = evaluated[best].conformal(evaluated[best].fit.predict(x), exposure)
    return best != "baseline", (np.minimum(true, study.sample.kind.range[1]), *limits)


def main(runs=100, models="linear"):
    print("case        found  false claims  coverage")
    for case in RESPONSES:
        real, null = ([run(case, seed, effect, models) for seed in range(int(runs))] for effect in (1, 0))
        held = [np.mean((new[2] <= new[0]) & (new[0] <= new[3])) for _, new in real if new]
        coverage = f"{np.mean(held):.1%}" if held else ""
        found, false = (np.mean([beat for beat, _ in part]) for part in (real, null))
        print(f"{case:<11} {found:>5.0%} {false:>13.1%} {coverage:>9}", flush=True)


if __name__ == "__main__":
    with tasks.workers(1):
        main(*sys.argv[1:])
