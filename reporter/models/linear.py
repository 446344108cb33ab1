"""Least squares, logistic and multinomial regression: R's `lm`, `glm(family = binomial)` and `nnet::multinom`."""

from functools import partial

import numpy as np

from reporter import tasks
from reporter.models.family import Fit, Parameters, Request, Skipped, from_folds
from reporter.models.shrinkage.folds import outer_splits
from reporter.models.shrinkage.problem import Problem, independent_terms
from reporter.results.linear import LinearResult

__all__ = ["Parameters", "fit"]


def fit(request: Request) -> Fit:
    problems = [split.problem for split in outer_splits(request.training)]
    if problems[0].terms + 1 >= len(request.training.sample):
        raise Skipped("too_many_terms")
    final, *by_fold = tasks.run([partial(_fit, problem) for problem in problems])
    return from_folds(request.training, final, by_fold, LinearResult())


def _fit(problem: Problem):
    terms = independent_terms(problem.correlations())
    b = np.zeros_like(problem.null)
    b[:, terms] = problem.restrict(terms).solve(np.zeros((1, len(terms))), np.array([1e-9]), 1e-10)[0]
    return problem.predictor(b)
