"""Forecast totals of steady, skewed panels, over their true expected totals.

    python -m benchmarks.totals [RUNS] [FIRST_SEED]

Each panel has 30 log-normal series of different sizes over 48 months, with a standard deviation of 0.4 to 1.2 in
logarithms. The next six months are forecast.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.forecasts import by_reporter

FIRST_SEED = 1000


def forecast_over_truth(seed, count=30, months=48, horizon=6):
    rng = np.random.default_rng(seed)
    spread, centres = rng.uniform(0.4, 1.2), rng.normal(3, 0.5, (count, 1))
    dates = pd.date_range("2021", periods=months, freq="MS")
    values = rng.lognormal(centres, spread, (count, months)).ravel()
    names = np.repeat([f"item {k}" for k in range(count)], months)
    past = pd.DataFrame({"series": names, "date": np.tile(dates, count), "value": values})
    ((_, found),) = by_reporter(past, ("MS", 12, horizon))
    return found.prediction.sum() / (horizon * np.exp(centres + spread**2 / 2).sum())


def main(runs=40, first_seed=FIRST_SEED):
    ratios = np.array([forecast_over_truth(seed) for seed in range(first_seed, first_seed + runs)])
    error = ratios.std(ddof=1) / runs**0.5
    print(f"Mean {ratios.mean():.3f} ± {error:.3f}, from {ratios.min():.2f} to {ratios.max():.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
