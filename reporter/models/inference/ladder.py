"""The ladder of models: the mean, the best predictors alone, then one more at a time, and finally all of them."""

from functools import partial

import numpy as np

from reporter import tasks
from reporter.models.shrinkage.folds import Split
from reporter.models.shrinkage.problem import Problem
from reporter.results.linear import Ladder, Rung
from reporter.study.sample import Training

SINGLES = 3
TALLEST = 7
# A gain in squared error or deviance below this share is not worth a predictor, however sure it is.
NEGLIGIBLE = 0.01


def climb(training: Training, splits: list[Split], full: list[np.ndarray]) -> Ladder | None:
    """`splits` and their `full` models are for all rows and then each fold.

    Each fold picks its own predictors, so held-out errors include the cost of picking.
    """
    variables = training.sample.variables
    if len(variables) < 2:
        return None
    used = [0] + [k + 1 for k, fold in enumerate(training.folds) if fold.repeat == 0]
    (choices, train), *folds = tasks.run([partial(_climb, splits[k], full[k]) for k in used], here=True)
    errors = np.array([losses for _, losses in folds])
    held_out = np.average(errors, axis=0, weights=[splits[k].held[0].rows for k in used[1:]])
    score = (lambda deviance: deviance / 2) if training.sample.classes else np.sqrt
    rungs = tuple(
        Rung(
            kind="mean"
            if not chosen
            else "single"
            if len(chosen) == 1
            else "all"
            if i == len(choices) - 1
            else "added",
            variable=variables[chosen[-1]].name if 0 < i < len(choices) - 1 else None,
            size=len(chosen),
            train=score(train[i]),
            held_out=score(held_out[i]),
        )
        for i, chosen in enumerate(choices)
    )
    # The runners-up among single predictors are shown, but nothing is built on them.
    steps = [i for i, rung in enumerate(rungs) if rung.kind != "single" or i == 1]
    best = min(steps, key=lambda i: held_out[i])
    noise = (errors - errors[:, [best]]).std(axis=0) / np.sqrt(max(len(errors) - 1, 1))
    ties = held_out - held_out[best] <= np.maximum(noise, NEGLIGIBLE * held_out[best])
    return Ladder(rungs=rungs, enough=min(rungs[i].size for i in steps if ties[i]))


def _climb(split: Split, full: np.ndarray) -> tuple[list[list[int]], np.ndarray]:
    """The variables of each rung, and its error on the held-out rows or, without any, on the problem's own."""
    problem = split.problem
    gram, owners = problem.correlations(), problem.design.owners
    count = len(problem.design.filling.variables)
    singles, order = _rank(problem, gram, min(TALLEST, count - 1))
    choices = [[], *([j] for j in singles), *(order[:size] for size in range(2, len(order) + 1))]
    fits = [problem.unpenalised(np.flatnonzero(np.isin(owners, [-1, *chosen])), gram) for chosen in choices] + [full]
    errors = split.losses(np.array(fits), split.held[0]) if split.held else np.array([problem.loss(b) for b in fits])
    return [*choices, list(range(count))], errors


def _rank(problem: Problem, gram: np.ndarray, steps: int) -> tuple[list[int], list[int]]:
    """The best variables alone, and in forward order, by Mallows' Cp of least squares on the response or classes."""
    owners = problem.design.owners
    widths = np.bincount(owners[1:], minlength=len(problem.design.filling.variables))
    blocks = {int(j): np.flatnonzero(owners == j) for j in np.flatnonzero(widths > 1)}
    gram, pull = gram.copy(), problem.gradient.copy()
    shares = problem.target @ problem.weights if problem.classes else None
    remaining = 1.0 if shares is None else float(shares @ (1 - shares))
    singles: list[int] = []
    order: list[int] = []
    for _ in range(steps):
        alone = (pull**2).sum(axis=0) / np.maximum(gram.diagonal(), 1e-9)
        gains = np.bincount(owners[1:], alone[1:], len(widths))
        for j, terms in blocks.items():
            gains[j] = np.sum(pull[:, terms] @ _inverse(gram, terms) * pull[:, terms])
        worth = gains - 2 * widths * remaining / problem.rows
        worth[order] = -np.inf
        ranked = np.argsort(-worth, kind="stable").tolist()
        singles = singles or ranked[:SINGLES]
        order.append(ranked[0])
        terms = np.flatnonzero(owners == ranked[0])
        projection = _inverse(gram, terms) @ gram[terms]
        pull -= pull[:, terms] @ projection
        gram -= gram[:, terms] @ projection
        remaining -= gains[ranked[0]]
    return singles, order


def _inverse(gram: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.linalg.inv(gram[terms][:, terms] + 1e-9 * np.eye(len(terms)))
