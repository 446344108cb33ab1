"""Scoring with a saved model.

python -m benchmarks.scoring parity    `reporter predict` against `build --predict`, for every model and kind
python -m benchmarks.scoring coverage  intervals for complete rows and for rows that lack drivers
python -m benchmarks.scoring speed     1,000 and a million rows against the time of the build
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit

import reporter
from reporter.analyses.prediction.saved import load_scorer, save_scorer
from reporter.models import registry
from reporter.models.protocol import WeightedAverage
from reporter.runs.folder.publishing import MODEL_FILE

RATINGS = ["poor", "fair", "good", "excellent"]
# The settings under which each kind's table is read as that kind.
KINDS = {
    "quantity": {"task": "regression"},
    "binary": {},
    "multiclass": {},
    "count": {"task": "count", "exposure": "years"},
    "amount": {"task": "amount"},
    "proportion": {"task": "proportion"},
    "ordinal": {"task": "ordinal"},
    "duration": {"task": "duration", "event": "ended"},
}


def table(kind: str, rows: int, seed: int) -> pd.DataFrame:
    """`size` is the main driver. `age` bends, `plan` adds, and `noise` and `zone` do nothing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{seed}-{i:07}" for i in range(rows)],
            "size": random.normal(50, 10, rows).round(1),
            "age": random.integers(18, 80, rows),
            "plan": random.choice(["Monthly", "Yearly", "Trial"], rows, p=[0.55, 0.35, 0.1]),
            "noise": random.normal(size=rows).round(3),
            "zone": random.choice(list("NESW"), rows),
        }
    )
    score = (frame["size"] - 50) / 8 + 0.8 * (frame.plan == "Monthly") - np.abs(frame.age - 50) / 25
    latent = score + random.logistic(size=rows) / 2
    if kind == "count":
        years = random.uniform(1, 6, rows).round(2)
        return frame.assign(years=years, y=random.poisson(years * np.exp(score / 2)))
    if kind == "duration":
        lasts, followed = random.exponential(20 * np.exp(-score / 2)), random.uniform(5, 60, rows)
        return frame.assign(ended=(lasts < followed).astype(int), y=np.minimum(lasts, followed).round(2) + 0.01)
    responses = {
        "quantity": 100 + 10 * score + random.normal(0, 4, rows),
        "binary": np.where(latent > 1, "left", "stayed"),
        "multiclass": np.array(["bus", "car", "bike"])[np.searchsorted([-0.5, 1], latent)],
        "amount": random.gamma(4, 25 * np.exp(score / 2)),
        "proportion": expit(latent / 2),
        "ordinal": pd.Categorical.from_codes(np.searchsorted([-1, 0, 1], latent), RATINGS, ordered=True),
    }
    return frame.assign(y=responses[kind])


def awkward(frame: pd.DataFrame) -> pd.DataFrame:
    """New rows with gaps, a level that is new and a value far out of range."""
    new = frame.drop(columns=["y", "ended"], errors="ignore").astype({"size": float})
    new.loc[0, "size"], new.loc[1, "plan"], new.loc[2, "plan"], new.loc[3, "size"] = np.nan, None, "Lifetime", 900
    return new


def run(*arguments: object) -> tuple[float, float, float]:
    """A command's seconds, seconds of processor time, and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "reporter", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def scored_by(key: str, kind: str, rows: int, new: object, **options: object) -> reporter.Analysis:
    """An analysis whose predictions come from this model, whether or not it is the best."""
    combines = registry.MODELS[key].traits.combines
    models = ["linear", "tree", "boosting", key] if combines else [key]
    with patch("reporter.analyses.prediction.scorer.chosen_model", return_value=key):
        given = {"models": models, "predict": new, "save_model": True, "jobs": 1, **KINDS[kind], **options}
        return reporter.analyze(table(kind, rows, 0), "y", **given)


def parity(folder: Path) -> None:
    for kind in KINDS:
        awkward(table(kind, 60, 1)).to_csv(folder / "new.csv", index=False)
        for key in (key for key, model in registry.MODELS.items() if kind in model.traits.kinds):
            options = {"exposure": False} if registry.MODELS[key].traits.unweighted else {}
            out = folder / f"{kind}-{key}"
            scored_by(key, kind, 300, folder / "new.csv", **options).save(out)
            run("predict", out, folder / "new.csv", "--out", folder / "later.csv")
            same = (folder / "later.csv").read_bytes() == (out / "predictions.csv").read_bytes()
            print(kind, key, "same" if same else "DIFFERENT", flush=True)


def coverage(folder: Path, tables: int = 8) -> None:
    warnings.filterwarnings("ignore", "In data frame")
    gaps = {"complete": [], "no size": ["size"], "no size, plan": ["size", "plan"]}
    for kind in ("quantity", "amount", "count", "proportion"):
        for key in ("linear", "boosting"):
            covered = {name: [] for name in gaps}
            for seed in range(tables):
                given = {"models": [key], "save_model": True, "jobs": 1, **KINDS[kind]}
                analysis, new = reporter.analyze(table(kind, 1000, seed), "y", **given), table(kind, 4000, 100 + seed)
                for name, columns in gaps.items():
                    found = analysis.predict(new.assign(**dict.fromkeys(columns, np.nan)))
                    covered[name].append(new.y.between(found.lower, found.upper).mean())
            shown = (f"{name} {np.mean(own):.1%} ({min(own):.1%} to {max(own):.1%})" for name, own in covered.items())
            print(kind, key, *shown, sep="; ", flush=True)


def slowest(path: Path, train: Path) -> None:
    """Replaces a saved model by the worst case: a blend of the three models that are slowest to predict."""
    keys = ("forest", "boosting", "smoother")
    for key in keys:
        reporter.analyze(train, "y", models=[key], save_model=True).save(train.parent / key)
    scorers = [load_scorer(train.parent / key / MODEL_FILE) for key in keys]
    save_scorer(replace(scorers[0], predict=WeightedAverage(tuple(own.predict for own in scorers), (1 / 3,) * 3)), path)


def speed(folder: Path, rows: int = 5000) -> None:
    for name, size, seed in (("train", rows, 0), ("thousand", 1000, 1), ("million", 10**6, 2)):
        table("binary", size, seed).to_csv(folder / f"{name}.csv", index=False)
    for models in sys.argv[2:] or ["all", "linear", "forest", "forest,boosting,smoother,blend"]:
        chosen = [] if models == "all" else ["--models", models]
        out = folder / f"report-{models}"
        measured = {
            "build": run("build", folder / "train.csv", "--response", "y", "--save-model", "--out", out, *chosen)
        }
        if models == "forest,boosting,smoother,blend":
            slowest(out / MODEL_FILE, folder / "train.csv")
        for name in ("thousand", "million"):
            measured[name] = run("predict", out, folder / f"{name}.csv", "--out", folder / "out.csv")
        shown = (f"{name} {own[0]:.1f} s ({own[1]:.1f} s of CPU, {own[2]:.2f} GB)" for name, own in measured.items())
        print(models, reporter.load(out).best_model, *shown, sep="; ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"parity": parity, "coverage": coverage, "speed": speed}[sys.argv[1]](Path(scratch))
