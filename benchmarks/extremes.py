"""How often a sound column is said to hold a wild value, and how often a slip of the decimal point is found.

python -m benchmarks.extremes [TABLES]
"""

import sys

import numpy as np
import pandas as pd

from reporter.settings import Settings
from reporter.study.extremes import without_wild
from reporter.tables.read import read_table

# Each draws a response from a standard normal predictor.
RESPONSES = {
    "normal": lambda x, rng: 40 + 6 * x + rng.normal(0, 5, len(x)),
    "counts": lambda x, rng: rng.poisson(np.exp(2 + 0.4 * x)).astype(float),
    "log-normal, SD 0.5": lambda x, rng: np.exp(0.35 * x + rng.normal(0, 0.35, len(x))),
    "log-normal, SD 1": lambda x, rng: np.exp(0.8 * x + rng.normal(0, 0.6, len(x))),
    "log-normal, SD 2": lambda x, rng: np.exp(x + rng.normal(0, 1.7, len(x))),
    "mostly zero": lambda x, rng: (rng.random(len(x)) < 0.3) * np.exp(6 + 0.5 * x + rng.normal(size=len(x))),
    "Pareto, index 1": lambda x, rng: 1 + rng.pareto(1, len(x)),
    "Student's t, 3 df": lambda x, rng: x + rng.standard_t(3, len(x)),
}


def trial(name, rows, seed, factor=1):
    """The row that was multiplied, and the rows called wild."""
    rng = np.random.default_rng([seed, rows])
    x = rng.normal(size=rows)
    y = RESPONSES[name](x, rng)
    row = rng.choice(np.flatnonzero(y))
    y[row] *= factor
    findings = without_wild(read_table(Settings(), pd.DataFrame({"x": x, "y": y})), ["y"], Settings(), "response")[1]
    return row + 1, [number for finding in findings for number in finding.values["rows"]]


def main(tables=200):
    sizes = (30, 150, 2000)
    print("| Response | " + " | ".join(f"{rows} rows: sound flagged, slip found" for rows in sizes) + " |")
    for name in RESPONSES:
        cells = []
        for rows in sizes:
            alarms = np.mean([bool(trial(name, rows, seed)[1]) for seed in range(tables)])
            found = np.mean([[row] == wild for row, wild in (trial(name, rows, seed, 100) for seed in range(tables))])
            cells.append(f"{alarms:.1%}, {found:.0%}")
        print(f"| {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
