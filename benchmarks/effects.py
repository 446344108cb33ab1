"""Coverage and false claims of the effects, on simulated designs: `python benchmarks/effects.py [RUNS] [NAME…]`.

Each run is made with no effect, and again with one. Changes call the estimators on a grid; experiments go through the
whole analysis of a study, whose table is read once and then given each run's arms and response. The designs named
"unflagged" are whole tables with only a response named, which must first be recognised.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from reporter.analyses.effects.analysis import Effects, estimate_effects
from reporter.analyses.effects.change import diverged
from reporter.analyses.effects.experiment import Trial, analyse_experiment
from reporter.analyses.effects.interrupted import Interrupted
from reporter.analyses.effects.panel import Panel
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.study.series import Calendar
from reporter.study.study import Study
from reporter.tables.read import read_table

Verdicts = dict[str, bool]


def autoregression(rng: np.random.Generator, shape: tuple[int, ...], rho: float) -> np.ndarray:
    noise = rng.normal(size=shape)
    noise[..., 0] /= np.sqrt(1 - rho**2)
    for t in range(1, shape[-1]):
        noise[..., t] += rho * noise[..., t - 1]
    return noise


def panel(rng: np.random.Generator, starts: list[float], gaps: float = 0, periods: int = 24) -> Verdicts:
    """The effect grows with the time since each unit changed."""
    begun = np.array(starts)
    y = 3 * rng.normal(size=(len(begun), 1)) + rng.normal(size=periods).cumsum()
    y += autoregression(rng, y.shape, 0.5)
    y[rng.random(y.shape) < gaps] = np.nan
    lift = np.where(np.arange(periods) >= begun[:, None], 1 + 0.05 * (np.arange(periods) - begun[:, None]).clip(0), 0)
    null, real = Panel(y, begun), Panel(y + lift, begun)
    none, some, drift = null.effect(), real.effect(), null.pretended().effect()
    assert none and some and drift
    return {
        "covered": covers(some[0].interval().model_dump(), lift[real.treated].mean()),
        "false effect": not covers(none[0].interval().model_dump(), 0),
        "false caution": diverged(drift[0], none[0]),
    }


def series(rng: np.random.Generator, rho: float, length: int, unit: str, season: int, noise: float = 0) -> Verdicts:
    periods = np.arange(length)
    after, calendar = periods >= 0.7 * length, Calendar(unit=unit, clock="number", start=0, step=1, season=season)
    y = (
        0.05 * periods
        + 2 * np.sin(2 * np.pi * periods / (calendar.per_year or 1))
        + autoregression(rng, (length,), rho)
        + noise * rng.normal(size=length)
    )
    none, some = (Interrupted(y + lift * after, periods, after, calendar).effect() for lift in (0, 2))
    assert none and some
    return {
        "covered": covers(some.interval().model_dump(), 2),
        "false effect": not covers(none.interval().model_dump(), 0),
    }


@cache
def blank(kind: str, rows: int, arms: int) -> Study:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"arm": np.resize(["control", "b", "c"][:arms], rows), "baseline": rng.normal(size=rows)})
    frame["device"] = rng.choice(["desktop", "mobile"], rows)
    frame["y"] = {"binary": rng.integers(0, 2, rows), "count": rng.poisson(3, rows)}.get(kind, rng.normal(size=rows))
    if kind == "blocks":
        frame = frame[["arm", "y"]].assign(block=np.char.add("b", (np.arange(rows) // arms).astype(str)))
    settings = Settings(response="y", task="count" if kind == "count" else None)
    return prepare(read_table(settings, frame), settings)


def experiment(rng: np.random.Generator, kind: str, rows: int, arms: int) -> Verdicts:
    study, verdicts = blank(kind, rows, arms), {}
    names, x = [variable.name for variable in study.sample.variables], study.sample.x.copy()
    j = names.index("arm")
    x[:, j] = x[:, j] if kind == "blocks" else rng.integers(0, arms, rows)
    treated = x[:, j] != study.sample.variables[j].levels.index("control")
    shift = np.repeat(rng.normal(size=rows // arms), arms) if kind == "blocks" else x[:, names.index("baseline")]
    for real in (False, True):
        if kind == "binary":
            truth = 0.04 * real
            y = rng.random(rows) < 0.08 + 0.04 * np.tanh(shift) + truth * treated
        elif kind == "count":
            truth = 0.5 * real
            y = rng.poisson(rng.gamma(2, 1.5, rows) * np.exp(0.3 * shift) * (1 + truth * treated))
        else:
            truth = 0.5 * real
            y = shift + rng.normal(size=rows) + truth * treated
        trial = Trial.of(study.recoded(replace(study.sample, x=x, y=y.astype(float))), "arm", declared=True)
        found = trial and analyse_experiment(trial, 0)
        assert found
        record, effects = found
        sizes = [effect.relative if kind == "count" else effect.difference for effect in effects]
        if real:
            verdicts["covered"] = all(size and covers(size.model_dump(), truth) for size in sizes)
        else:
            verdicts["false effect"] = any(effect.clear for effect in effects) or bool(record.between)
            verdicts |= {"false caution": record.short is not None, "false segment": bool(record.heterogeneity)}
    return verdicts


def visitors(rng: np.random.Generator, selection: float) -> tuple[pd.DataFrame, np.ndarray]:
    """With `selection`, the treated are older by so many standard deviations."""
    treated = rng.random(300) < 0.5
    age, device = rng.normal(size=300) + selection * treated, rng.choice(["desktop", "mobile"], 300)
    frame = pd.DataFrame({"variant": np.where(treated, "new", "control"), "age": 40 + 8 * age, "device": device})
    return frame.assign(y=age + rng.normal(size=300)), treated


def stores(rng: np.random.Generator, name: str, count: int, length: int) -> tuple[pd.DataFrame, np.ndarray]:
    store, month = np.divmod(np.arange(count * length), length)
    on = (store < 0.4 * count) & (month >= 0.6 * length)
    y = 2 * rng.normal(size=count)[store] + 0.05 * month + autoregression(rng, (count, length), 0.3).ravel()
    frame = pd.DataFrame({"month": pd.date_range("2020-01", periods=length, freq="MS")[month], name: 1 * on, "y": y})
    return frame.assign(store=np.char.add("S", store.astype(str))) if count > 1 else frame, on


def visits(rng: np.random.Generator, arms: int) -> tuple[pd.DataFrame, np.ndarray]:
    patient, visit = np.divmod(np.arange(48 * 3), 3)
    arm, y = patient % arms, 2 * rng.normal(size=48)[patient] + autoregression(rng, (48, 3), 0.5).ravel()
    frame = pd.DataFrame({"patient": patient + 1, "arm": np.array(["placebo", "low", "high"])[arm], "week": 4 * visit})
    return frame.assign(y=y), (arm > 0) & (visit > 0)


def phases(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    test, after = rng.random((2, 200)) < 0.5
    frame = pd.DataFrame({"group": np.where(test, "test", "control"), "phase": np.where(after, "after", "before")})
    return frame.assign(y=1.0 * test + after + rng.normal(size=200)), test & after


def unflagged(rng: np.random.Generator, draw: Callable[..., tuple[pd.DataFrame, np.ndarray]], **form: Any) -> Verdicts:
    """Coverage and false effects are among the runs in which the design is found."""
    (frame, treated), settings = draw(rng, **form), Settings(response="y")

    def effects(lift: float) -> Effects | None:
        return estimate_effects(
            prepare(read_table(settings, frame.assign(y=50 + frame.y + lift * treated)), settings), settings
        )

    if (some := effects(1)) is None:
        return {"found": False}
    verdicts = {"found": True, "covered": all(covers(own.difference.model_dump(), 1) for own in some.effects)}
    if none := effects(0):
        between = none.experiment and none.experiment.between
        verdicts["false effect"] = bool(between) or any(effect.clear for effect in none.effects)
    return verdicts


def covers(limits: dict[str, float], truth: float) -> bool:
    return bool(limits["lower"] <= truth <= limits["upper"])


def designs() -> Iterator[tuple[str, Callable[[np.random.Generator], Verdicts]]]:
    never = [np.inf]
    yield "panel, 14 of 40", partial(panel, starts=[12] * 14 + never * 26)
    yield "panel, 6 of 12, gaps", partial(panel, starts=[12] * 6 + never * 6, gaps=0.15)
    yield "panel, staggered", partial(panel, starts=[6, 10, 14, 18] * 5 + never * 10)
    yield "panel, all in the end", partial(panel, starts=[6, 10, 14, 18] * 6)
    yield "panel, 1 of 20", partial(panel, starts=[12, *never * 19])
    yield "panel, 3 of 10", partial(panel, starts=[8, 12, 16, *never * 7])
    yield "panel, 1 of 2", partial(panel, starts=[30, *never], periods=60)
    yield "series, weekly", partial(series, rho=0, length=156, unit="week", season=52)
    yield "series, monthly, persistent", partial(series, rho=0.6, length=72, unit="month", season=12)
    yield "series, monthly, near a walk", partial(series, rho=0.99, length=72, unit="month", season=12)
    yield "series, monthly, walk and noise", partial(series, rho=0.99, length=72, unit="month", season=12, noise=1)
    yield "experiment, rate", partial(experiment, kind="binary", rows=1500, arms=3)
    yield "experiment, small", partial(experiment, kind="quantity", rows=60, arms=2)
    yield "experiment, count", partial(experiment, kind="count", rows=120, arms=2)
    yield "experiment, blocks", partial(experiment, kind="blocks", rows=24, arms=3)
    yield "unflagged, assigned", partial(unflagged, draw=visitors, selection=0)
    yield "unflagged, self-selected", partial(unflagged, draw=visitors, selection=0.5)
    yield "unflagged, policy in some", partial(unflagged, draw=stores, name="policy", count=15, length=12)
    yield "unflagged, chosen switch", partial(unflagged, draw=stores, name="upgraded", count=15, length=12)
    yield "unflagged, policy everywhere", partial(unflagged, draw=stores, name="policy", count=1, length=60)
    yield "unflagged, baseline, two arms", partial(unflagged, draw=visits, arms=2)
    yield "unflagged, baseline, three arms", partial(unflagged, draw=visits, arms=3)
    yield "unflagged, before and after", partial(unflagged, draw=phases)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    for name, design in designs():
        if all(word in name for word in sys.argv[2:]):
            shares = pd.DataFrame([design(np.random.default_rng(seed)) for seed in range(runs)], dtype=float).mean()
            print(f"{name:30}", "  ".join(f"{key} {share:.1%}" for key, share in shares.items()), flush=True)
