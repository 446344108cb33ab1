"""Do the linear model's tests stay valid when values are missing?

y = x + noise, and a bystander z is correlated 0.8 with x but has no effect of its own. For each way of losing values,
prints how often z has p < 0.05 and how often the 95% interval for x holds the truth, beside plain median filling.

    python -m benchmarks.missing_inference [RUNS]
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from reporter.models.linear.tabulation.basis import estimation_sample
from reporter.models.linear.tabulation.coefficients import coefficient_table
from reporter.models.linear.tabulation.fitted import Inference
from reporter.study.encodings.design import Design
from reporter.study.encodings.filling import MISSING_LEVEL
from reporter.study.kinds import plain_kind
from reporter.study.sample import Sample, Variable


@dataclass(frozen=True)
class Case:
    """`lost` is the share of x that is missing, and `scattered` the share of each of `others` further predictors."""

    rows: int = 1000
    lost: float = 0.3
    others: int = 0
    scattered: float = 0.0
    binary: bool = False
    factor: bool = False


CASES = {
    "30% of x missing": Case(),
    "the same, and 25% of 8 other predictors": Case(others=8, scattered=0.25),
    "the same, binary response": Case(others=8, scattered=0.25, binary=True),
    "the same, x a two-level factor": Case(others=8, scattered=0.25, factor=True),
    "100 rows, 12% of 20 predictors": Case(rows=100, lost=0.12, others=18, scattered=0.12),
}


def simulate(case: Case, seed: int) -> Sample:
    random = np.random.default_rng(seed)
    x = random.normal(size=case.rows)
    z = 0.8 * x + 0.6 * random.normal(size=case.rows)
    x = (x > 0) * 1.0 if case.factor else x
    y = (x + random.logistic(size=case.rows) > 0) * 1.0 if case.binary else x + random.normal(size=case.rows)
    table = np.column_stack([x, z, random.normal(size=(case.rows, case.others))])
    table[random.random(table.shape) < [case.lost, 0, *[case.scattered] * case.others]] = np.nan
    variables = [Variable(f"v{j}", f"v{j}", "numeric") for j in range(table.shape[1])]
    if case.factor:
        variables[0] = Variable("v0", "v0", "categorical", ("a", "b"))
    return Sample(table, y, tuple(variables), np.arange(case.rows), plain_kind(("no", "yes") if case.binary else ()))


def median_filled(sample: Sample) -> Sample:
    """The prediction model's own terms, indicators included, as if they were complete data. z comes second."""
    design = Design.learn(sample)
    matrix = design.matrix(sample.x)[np.argsort([term.level == MISSING_LEVEL for term in design.terms], kind="stable")]
    variables = tuple(Variable(f"t{j}", f"t{j}", "numeric") for j in range(1, len(design)))
    return replace(sample, x=matrix[1:].T, variables=variables)


def judge(sample: Sample, seed: int) -> tuple[str, bool, bool]:
    """The method chosen, whether the bystander is significant, and whether the interval for x holds 1."""
    ground = estimation_sample(sample, seed)
    _, x, z, *_ = coefficient_table(Inference.fit(ground))
    return ground.basis.method, z.p_value < 0.05, x.lower <= 1 <= x.upper


def main(runs: int) -> None:
    print(
        "| Case | Method | Bystander significant | Coverage for x | Bystander, median filling |\n|---|---|---|---|---|"
    )
    for name, case in CASES.items():
        samples = [simulate(case, seed) for seed in range(runs)]
        methods, false, covered = zip(*(judge(sample, seed) for seed, sample in enumerate(samples)), strict=True)
        filled = [judge(median_filled(sample), 0)[1] for sample in samples]
        method = Counter(methods).most_common(1)[0][0]
        print(f"| {name} | {method} | {np.mean(false):.1%} | {np.mean(covered):.1%} | {np.mean(filled):.1%} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
