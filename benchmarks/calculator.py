"""How often the calculator refuses new rows, and cases that no row is near. Run: python -m benchmarks.calculator"""

import numpy as np
from scipy.spatial import KDTree

from reporter.analyses.prediction.support import distances, learn_support
from reporter.results.calculator import CalculatorInput


def shapes(random, rows):
    a, b, c, d = random.normal(size=(4, rows))
    months, price, group = random.uniform(1, 72, rows), random.uniform(20, 110, rows), random.integers(3, size=rows)
    return {
        "unrelated": np.c_[a, b, c, d],
        "correlated": np.c_[a, a + 0.3 * b, c, c - a + 0.5 * d],
        "product": np.c_[months, price, months * price],
        "curved": np.c_[a, a**2 + 0.2 * b, c],
        "clusters": np.c_[a + 6 * group, b + 6 * (group == 1), c],
    }


def rates(shape, rows, seed):
    """Shares refused: of new rows, and of cases in range that are twice as far from every row as 99% of new rows."""
    random = np.random.default_rng(seed)
    known, new = shapes(random, rows)[shape], shapes(random, 1000)[shape]
    low, high, sd = known.min(axis=0), known.max(axis=0), known.std(axis=0)
    inputs = [CalculatorInput(name="x", grid=ends, step=np.ptp(ends) / 200, effects=()) for ends in np.c_[low, high]]
    support, tree = learn_support(known, inputs, 3), KDTree(known / sd)
    cases = random.uniform(low, high, (4000, len(low)))
    far = cases[tree.query(cases / sd)[0] > 2 * np.quantile(tree.query(new / sd)[0], 0.99)]
    return [np.mean(distances(support, inputs, own).min(axis=1) > support.reach) for own in (new, far)]


if __name__ == "__main__":
    for rows in (150, 1000, 5000):
        for shape in shapes(np.random.default_rng(0), 1):
            new, far = np.nanmean([rates(shape, rows, seed) for seed in range(20)], axis=0)
            print(f"{rows:>5} rows, {shape:<10} new rows refused {new:.1%}, far cases refused {far:.1%}")
