"""The random forest, with randomForest's out-of-bag error and its two measures of importance."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field

from reporter.errors import InputError
from reporter.models import protocol
from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit, Request
from reporter.models.shares import MOST_VARIABLES
from reporter.models.trees.cart.ensemble import ROWS_PER_TREE, Ensemble, OutOfBag, Recipe, fit_ensemble, learn
from reporter.parallel import tasks
from reporter.results.trees import ForestImportance, ForestResult
from reporter.study.sample import Sample, Training

LARGE_TABLE = 30_000
# Cheaper forests for a large table, the cheapest first: the trees, and `nodesize` as a share of the rows drawn.
LIGHTER = ((50, 1 / 800), (100, 1 / 5000))
PILOT_TREES = 6
PILOT_SCORED_ROWS = 40_000


class Parameters(protocol.Parameters):
    """`mtry` defaults to √variables. No node of `nodesize` rows or fewer is split: 5, or 1 for classes."""

    trees: int = Field(default=300, ge=1, le=10_000)
    mtry: int | None = Field(default=None, ge=1)
    nodesize: int | None = Field(default=None, ge=1, le=10**9)
    rows: int = Field(default=ROWS_PER_TREE, ge=10)


def fit(request: Request) -> Fit:
    sample, chosen = request.training.sample, request.parameters
    variables = len(sample.variables)
    # A refit on a subset of the predictors simply tries them all.
    if request.explain and (chosen.mtry or 0) > variables:
        raise InputError(f"--set forest.mtry: {chosen.mtry} is more than the {variables} variables that there are.")
    recipe = Recipe(
        trees=chosen.trees,
        mtry=min(chosen.mtry or math.isqrt(variables), variables),
        minsplit=(chosen.nodesize or sample.kind.pick({"regression": 5, "binary": 1, "multiclass": 1})) + 1,
        minbucket=1,
        rows_per_tree=chosen.rows,
        shuffle=request.explain,
    )
    if len(sample) > LARGE_TABLE and not (request.workshop or chosen.model_fields_set - {"rows"}):
        recipe = _lightest(request.training, recipe, request.seed)
    return fit_ensemble(request, recipe, partial(_describe, sample, recipe))


def _lightest(training: Training, usual: Recipe, seed: int) -> Recipe:
    """The cheapest recipe whose pilot predicts the last fold as well as that of the `usual` one.

    Trees with larger leaves and more variables to choose from agree more, so fewer are needed. Each is also quicker
    to grow and to descend.
    """
    sample, fold = training.sample, training.folds[-1]
    train, held = (
        sample.take(rows[some_rows(len(rows), most, seed)])
        for rows, most in ((fold.train, 2 * usual.rows_per_tree), (fold.held, PILOT_SCORED_ROWS))
    )
    error = partial(_projected_error, train, held, seed)
    mtry = int(np.clip(len(sample.variables) // 3, usual.mtry, 2 * usual.mtry))
    drawn, to_match = min(len(sample), usual.rows_per_tree), error(usual)
    lighter = (
        replace(usual, trees=trees, mtry=mtry, minsplit=max(usual.minsplit, round(share * drawn) + 1))
        for trees, share in LIGHTER
    )
    return next((recipe for recipe in lighter if error(recipe) <= to_match), usual)


def _projected_error(train: Sample, held: Sample, seed: int, recipe: Recipe) -> float:
    """The squared error of the whole forest, from two small ones that miss by a and b.

    Endless trees would leave mean(ab), and one tree's variance is PILOT_TREES × mean((a − b)²) / 2.
    """
    pilot = replace(recipe, trees=PILOT_TREES, shuffle=False)
    halves = tasks.run([partial(learn, train, pilot, tasks.seed_for(seed, k), False) for k in "ab"], here=True)
    # Class shares are drawn toward the prior by the weight of one tree, which would count for too much among so few.
    extra = 1 / PILOT_TREES if held.classes else 0
    votes = (half.predict(held.x) * (1 + extra) - extra * half.prior for half in halves)
    a, b = (predicted - held.kind.target(held.y) for predicted in votes)
    return float(np.mean(a * b) + PILOT_TREES * np.mean((a - b) ** 2) / 2 / recipe.trees)


def _describe(sample: Sample, recipe: Recipe, final: Ensemble, out_of_bag: OutOfBag) -> ForestResult:
    y, predicted = out_of_bag
    error = np.mean(sample.kind.mistakes(y, predicted) ** 2)
    return ForestResult(
        parameters={"trees": recipe.trees, "mtry": recipe.mtry, "nodesize": recipe.minsplit - 1},
        variables=len(sample.variables),
        mean_leaves=final.mean_leaves,
        rows_per_tree=recipe.sampled(sample),
        oob_error=error,
        explained=1 - error / y.var() if sample.task == "regression" and y.var() else None,
        importance=_importance(final, sample),
    )


def _importance(final: Ensemble, sample: Sample) -> tuple[ForestImportance, ...]:
    """z = mean(d) / (sd(d) / √trees) for each tree's increase d; as in randomForest, just mean(d) if sd(d) is 0."""
    increase, purity = final.increases.mean(axis=0), final.gains.mean(axis=0)
    error = final.increases.std(axis=0) / math.sqrt(len(final.increases))
    z = increase / np.where(error > 0, error, 1)
    shares = purity / (purity.sum() or 1)
    return tuple(
        ForestImportance(
            variable=sample.variables[j].name, increase=increase[j], z=z[j], purity=purity[j], purity_share=shares[j]
        )
        for j in np.argsort(-increase, kind="stable")[:MOST_VARIABLES]
    )
