"""Cubist: rules that each end in a linear formula, with committees and a correction from neighbours."""

from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import ClassVar

import numpy as np
from pydantic import Field

from reporter.models import protocol
from reporter.models.cubist.rule_sets import Rule, RuleCondition, level_id, predict_each, read_committees, variable_id
from reporter.models.nesting import informants, some_rows
from reporter.models.protocol import Fit, Request, Skipped, cross_fit, from_folds
from reporter.models.shares import ranked_shares
from reporter.models.trees.cart.outline import merged
from reporter.results.trees import Condition, CubistResult, CubistRule, Share, Trial
from reporter.stats.descriptive import one_hot
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample, Variable

# The library is slow and holds the interpreter lock, so by default a fit sees at most this many values.
MOST_CELLS = 75_000
FEWEST_ROWS = 500
MOST_VARIABLES = 500
COMMITTEES = (1, 3, 5)
NEIGHBOURS = (0, 5, 9)
TUNING_ROWS = 2000
RULES_KEPT = 30


class Parameters(protocol.Parameters):
    """`committees` and `neighbors` are tuned unless they are set."""

    committees: int | None = Field(default=None, ge=1, le=100)
    neighbors: int | None = Field(default=None, ge=0, le=9)
    rules: int = Field(default=100, ge=1, le=1_000_000)
    rows: int | None = Field(default=None, ge=10)


@dataclass(frozen=True, eq=False)
class Model:
    """The committees, and the filled rows that they were fitted to."""

    committees: list[list[Rule]]
    filling: Filling
    x: np.ndarray
    y: np.ndarray

    def predict_many(self, choices: list[tuple[int, int]], x: np.ndarray) -> np.ndarray:
        """For each choice of committees and neighbours: the rules' value plus the neighbours' mean residual.

        A neighbour at distance d has weight 1 / (d + ½).
        """
        x = self.filling.apply(x)
        committees = self.committees[: max(count for count, _ in choices)]
        each = predict_each(committees, x, self.y.mean())
        predicted = np.array([each[:count].mean(axis=0) for count, _ in choices])
        if most := min(max(neighbours for _, neighbours in choices), len(self.y)):
            nearest, distances = self._nearest(x, most)
            fitted = predict_each(committees, self.x, self.y.mean())
            for own, (count, k) in zip(predicted, choices, strict=True):
                if k:
                    residuals = self.y - fitted[:count].mean(axis=0)
                    own += np.average(residuals[nearest[:, :k]], axis=1, weights=1 / (distances[:, :k] + 0.5))
        return predicted

    def _nearest(self, x: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """By Manhattan distance, in steps of five standard deviations; a different level counts as 2 / levels."""
        from scipy.spatial import KDTree

        def placed(values: np.ndarray) -> np.ndarray:
            parts = [
                one_hot(column, len(variable.levels)) / len(variable.levels)
                if variable.kind == "categorical"
                else column / (5 * sd or np.inf)
                for variable, column, sd in zip(self.filling.variables, values.T, self.x.std(axis=0), strict=True)
            ]
            return np.column_stack(parts)

        distances, nearest = KDTree(placed(self.x), leafsize=40).query(placed(x), range(1, count + 1), p=1)
        return nearest, distances


@dataclass(frozen=True, eq=False)
class Tuned:
    model: Model
    committees: int
    neighbours: int
    saved_as: ClassVar = "rules"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.model.predict_many([(self.committees, self.neighbours)], x)[0]


def fit(request: Request) -> Fit:
    """The final settings have the least error over all folds; each fold's come from the other folds alone."""
    training, sample, chosen = request.training, request.training.sample, request.parameters
    if not find_spec("cubist"):
        raise Skipped("not_installed")
    if len(sample.variables) > MOST_VARIABLES:
        raise Skipped("too_many_variables")
    rows = chosen.rows or max(MOST_CELLS // max(len(sample.variables), 8), FEWEST_ROWS)
    committees = (chosen.committees,) if chosen.committees else COMMITTEES
    # Neighbours among a small sample of the rows are too far away to help.
    neighbours = (NEIGHBOURS if len(sample) <= 2 * rows else (0,)) if chosen.neighbors is None else (chosen.neighbors,)
    choices = [(count, k) for k in neighbours for count in committees]
    final, by_fold = cross_fit(request, partial(_learn, chosen.rules, max(committees), rows))

    held = [sample.take(fold.held[some_rows(len(fold.held), TUNING_ROWS, request.seed)]) for fold in training.folds]
    errors = np.array(
        [
            ((model.predict_many(choices, own.x) - own.y) ** 2).sum(axis=1)
            for model, own in zip(by_fold, held, strict=True)
        ]
    )
    best = choices[errors.sum(axis=0).argmin()]
    rmse = np.sqrt(errors.sum(axis=0) / sum(map(len, held)))
    result = CubistResult(
        parameters={"committees": best[0], "neighbors": best[1], "rules": chosen.rules},
        sampled_rows=rows if len(sample) > rows else None,
        trials=tuple(
            Trial(settings={"committees": count, "neighbors": k}, error=error, chosen=(count, k) == best)
            for (count, k), error in sorted(zip(choices, rmse, strict=True))
        ),
        rule_count=len(final.committees[0]),
        rules=tuple(_shown(rule, final) for rule in sorted(final.committees[0], key=lambda r: -r.rows)[:RULES_KEPT]),
        **_usage([rule for rules in final.committees[: best[0]] for rule in rules], sample.variables),
    )
    own_choices = [choices[errors[others].sum(axis=0).argmin()] for others in informants(training)]
    predictors = [Tuned(model, *choice) for model, choice in zip(by_fold, own_choices, strict=True)]
    return from_folds(training, Tuned(final, *best), predictors, result)


def _learn(rules: int, committees: int, rows: int, sample: Sample, seed: int) -> Model:
    import pandas as pd
    from cubist import Cubist

    sample = sample.take(some_rows(len(sample), rows, seed))
    filling = Filling.learn(sample)
    x = filling.apply(sample.x)
    frame = pd.DataFrame(
        {
            variable_id(j): [level_id(int(code)) for code in x[:, j]] if variable.kind == "categorical" else x[:, j]
            for j, variable in enumerate(filling.variables)
            if np.ptp(x[:, j])  # The library refuses a factor with one level.
        }
    )
    if frame.empty or not np.ptp(sample.y):
        return Model([[]], filling, x, sample.y)
    # R's default for how far a rule may extrapolate; the library's is 0.05.
    library = Cubist(rules, n_committees=committees, extrapolation=1.0, random_state=seed).fit(frame, sample.y)
    return Model(read_committees(library.model_), filling, x, sample.y)


def _shown(rule: Rule, model: Model) -> CubistRule:
    variables = model.filling.variables
    by_size = sorted(rule.slopes, key=lambda j: -abs(rule.slopes[j]) * model.x[:, j].std())
    return CubistRule(
        conditions=merged(
            [_condition(test, variables[test.variable], model.x[:, test.variable]) for test in rule.tests]
        ),
        rows=rule.rows,
        mean=rule.mean,
        intercept=rule.intercept,
        slopes={variables[j].name: rule.slopes[j] for j in by_size},
    )


def _condition(test: RuleCondition, variable: Variable, values: np.ndarray) -> Condition:
    """Cubist cuts at a value of the data; the next value up gives the same rows in a tree's form, "under" or "from"."""
    if variable.kind == "numeric":
        cut = test.lower if np.isfinite(test.lower) else test.upper
        above = values[values.astype(np.float32) > cut]
        limit = above.min() if len(above) else cut
        return Condition(variable=variable.name, **{"lower" if np.isfinite(test.lower) else "upper": limit})
    holds = [k in test.levels if test.levels else test.lower < k <= test.upper for k in range(len(variable.levels))]
    return Condition(
        variable=variable.name,
        levels=tuple(level for level, kept in zip(variable.levels, holds, strict=True) if kept),
        other_levels=tuple(level for level, kept in zip(variable.levels, holds, strict=True) if not kept),
        ordered=variable.kind == "ordered",
    )


def _usage(rules: list[Rule], variables: tuple[Variable, ...]) -> dict[str, tuple[Share, ...]]:
    """The share of covered rows whose rule tests each variable, and whose formula uses it."""
    tested, used = np.zeros((2, len(variables)))
    for rule in rules:
        tested[[test.variable for test in rule.tests]] += rule.rows
        used[list(rule.slopes)] += rule.rows
    whole = sum(rule.rows for rule in rules)
    return {"tested": ranked_shares(tested, variables, whole), "used": ranked_shares(used, variables, whole)}
