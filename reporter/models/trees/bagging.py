"""Bagging, as ipred does it: rpart's default pruned trees for a quantity, and fully grown trees for classes."""

from functools import partial

import numpy as np
from pydantic import Field

from reporter.models import protocol
from reporter.models.protocol import Fit, Request
from reporter.models.shares import ranked_shares
from reporter.models.trees.cart.ensemble import ROWS_PER_TREE, Ensemble, OutOfBag, Recipe, fit_ensemble
from reporter.results.trees import BaggingResult
from reporter.study.kinds import Classes
from reporter.study.sample import Sample


class Parameters(protocol.Parameters):
    trees: int = Field(default=50, ge=1, le=10_000)
    rows: int = Field(default=ROWS_PER_TREE, ge=10)


def fit(request: Request) -> Fit:
    sample, trees, rows = request.training.sample, request.parameters.trees, request.parameters.rows
    if isinstance(sample.kind, Classes):
        recipe = Recipe(trees, len(sample.variables), minsplit=2, minbucket=1, rows_per_tree=rows)
    else:
        recipe = Recipe(trees, len(sample.variables), minsplit=20, minbucket=7, rows_per_tree=rows, cp=0.01)
    return fit_ensemble(request, recipe, partial(_describe, sample, recipe))


def _describe(sample: Sample, recipe: Recipe, final: Ensemble, out_of_bag: OutOfBag) -> BaggingResult:
    firsts = final.trees.nodes["variable"][final.trees.first_node[:-1]]
    counts = np.bincount(firsts[firsts >= 0], minlength=len(sample.variables))
    return BaggingResult(
        parameters={"trees": recipe.trees, "minsplit": recipe.minsplit, "cp": recipe.cp or 0.0},
        mean_leaves=final.mean_leaves,
        rows_per_tree=recipe.sampled(sample),
        first_splits=ranked_shares(counts, sample.variables, recipe.trees),
    )
