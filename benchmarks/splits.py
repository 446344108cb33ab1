"""How often structure is found when it is there and when it is not, and how many rows keep their side of the split.

python -m benchmarks.splits [RUNS]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.study.study import Study
from reporter.tables.read import read_table


def independent(random: np.random.Generator, n: int) -> pd.DataFrame:
    """Correlated and coarsely rounded measurements, a factor, unsorted dates, and coordinates that play no part."""
    shared = random.normal(size=(n, 1)) * random.uniform(0, 3)
    x = (random.normal(size=(n, 6)) + shared) * 10.0 ** random.integers(0, 3, 6)
    frame = pd.DataFrame(x.round(), columns=list("abcdef"))
    region = random.integers(0, 25, n)
    return frame.assign(
        a_squared=frame.a**2,
        region=[f"R{k}" for k in region],
        visit=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1000, n), "D"),
        lon=random.uniform(0, 10, n),
        lat=random.uniform(40, 50, n),
        y=frame.a / frame.a.std() + random.normal(size=25)[region] + random.normal(size=n),
    )


def sites(random: np.random.Generator, n: int) -> pd.DataFrame:
    """About eight visits to each site, with three site-level values and no identifier."""
    site = random.integers(0, n // 8, n)
    values = random.normal(size=(n // 8, 4)).round(random.integers(1, 4))[site]
    frame = pd.DataFrame(values[:, :3], columns=["elev", "clay", "slope"])
    return frame.assign(temp=random.normal(size=n), y=values[:, 3] + random.normal(size=n))


def patches(random: np.random.Generator, n: int) -> pd.DataFrame:
    """Thirty tight patches of sampling, each with a level of its own."""
    patch = random.integers(0, 30, n)
    place = random.uniform(0, 10, (30, 2))[patch] + random.normal(0, 0.05, (n, 2))
    y = random.normal(size=30)[patch] + random.normal(size=n)
    return pd.DataFrame({"lon": place[:, 0], "lat": 40 + place[:, 1], "a": random.normal(size=n), "y": y})


def field(random: np.random.Generator, n: int) -> pd.DataFrame:
    """Evenly spread rows on a wavy surface."""
    lon, lat, a = random.uniform(0, 10, (3, n))
    return pd.DataFrame({"lon": lon, "lat": 40 + lat, "a": a, "y": np.sin(lon) + np.cos(lat) + random.normal(size=n)})


def study_of(frame: pd.DataFrame) -> Study:
    settings = Settings(response="y")
    return prepare(read_table(settings, frame), settings)


def test_side(study: Study) -> np.ndarray:
    return np.isin(np.arange(len(study.sample)), study.plan.test)


def main(runs: int) -> None:
    print("| Table | Rows | Schemes chosen | Mean kept | Runs keeping 95% |\n|---|---|---|---|---|")
    for make in (independent, sites, patches, field):
        for n in (300, 3000):
            schemes, kept = Counter[str](), []
            for run in range(runs):
                frame = make(np.random.default_rng([run, n]), n + n // 10)
                before, after = study_of(frame[:n]), study_of(frame)
                schemes[before.plan.record.scheme] += 1
                kept.append(np.mean(test_side(before) == test_side(after)[:n]))
            chosen = ", ".join(f"{scheme} {count}" for scheme, count in schemes.most_common())
            print(
                f"| {make.__name__} | {n:,} | {chosen} | {np.mean(kept):.1%} | {np.mean(np.array(kept) >= 0.95):.0%} |"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
