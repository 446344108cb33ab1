"""The random forest, with randomForest's out-of-bag error and its two measures of importance."""

import math
from functools import partial

import numpy as np
from pydantic import Field

from reporter.errors import InputError
from reporter.models import protocol
from reporter.models.protocol import Fit, Request
from reporter.models.shares import MOST_VARIABLES
from reporter.models.trees.cart.ensemble import ROWS_PER_TREE, Ensemble, OutOfBag, Recipe, fit_ensemble
from reporter.results.trees import ForestImportance, ForestResult
from reporter.study.sample import Sample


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
    return fit_ensemble(request, recipe, partial(_describe, sample, recipe))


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
