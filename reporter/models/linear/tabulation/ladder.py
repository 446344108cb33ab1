"""The ladder of models: the mean, the best predictors alone, then one more at a time, and finally all of them."""

from functools import partial

import numpy as np

from reporter.models.linear.shrinkage.folds import Split
from reporter.models.linear.shrinkage.problem import Problem
from reporter.models.linear.verdicts import NEGLIGIBLE
from reporter.parallel import tasks
from reporter.results.linear import Ladder, Rung
from reporter.study.sample import Training

SINGLES = 3
TALLEST = 7


def climb(training: Training, splits: list[Split], full: list[np.ndarray]) -> Ladder | None:
    """`splits` and their `full` models are for all rows and then each fold.

    The single predictors are the same in every fold. For the rungs that add one at a time, each fold picks its own, so
    that held-out errors include the cost of picking.
    """
    names = [variable.name for variable in training.sample.variables]
    if len(names) < 2:
        return None
    singles, order, train = _climb(splits[0], full[0], None)
    used = [k + 1 for k, fold in enumerate(training.folds) if fold.repeat == 0]
    calls = [partial(_climb, splits[k], full[k], singles) for k in used]
    errors = np.array([losses for *_, losses in tasks.run(calls, here=True)])
    held_out = np.average(errors, axis=0, weights=[splits[k].held[0].rows for k in used])
    labels = [
        {"kind": "mean", "size": 0},
        *({"kind": "single", "variable": names[j], "size": 1} for j in singles),
        *({"kind": "added", "variable": names[j], "size": size} for size, j in enumerate(order, 1)),
        {"kind": "all", "size": len(names)},
    ]
    # The deviance is twice the log loss.
    scores = (np.array([train, held_out]).T / (2 if splits[0].problem.logistic else 1)) ** training.sample.kind.power
    rungs = tuple(Rung(**label, train=own, held_out=held) for label, (own, held) in zip(labels, scores, strict=True))
    steps = [i for i, rung in enumerate(rungs) if rung.kind != "single"]
    best = min(steps, key=lambda i: held_out[i])
    noise = (errors - errors[:, [best]]).std(axis=0) / np.sqrt(max(len(errors) - 1, 1))
    ties = held_out - held_out[best] <= np.maximum(noise, NEGLIGIBLE * held_out[best])
    return Ladder(rungs=rungs, enough=min(rungs[i].size for i in steps if ties[i]))


def _climb(split: Split, full: np.ndarray, singles: list[int] | None) -> tuple[list[int], list[int], np.ndarray]:
    """The single variables, the forward order, and each rung's error on the held-out rows or else the split's own."""
    problem = split.problem
    owners = problem.design.owners

    def fit(chosen: list[int]) -> np.ndarray:
        return problem.unpenalised(np.flatnonzero(np.isin(owners, [-1, *chosen])))

    best = _rank(problem, 1)[0]
    if problem.logistic:
        # Least squares only approximates the deviance that the ladder shows.
        best.sort(key=lambda j: problem.loss(fit([j])) + 2 * np.count_nonzero(owners == j) / problem.rows)
    order = _rank(problem, min(TALLEST, len(problem.design.filling.variables) - 1), best[0])[1]
    singles = singles or best
    choices = [[], *([j] for j in singles), *(order[:size] for size in range(1, len(order) + 1))]
    fits = [*map(fit, choices), full]
    errors = split.losses(np.array(fits), split.held[0]) if split.held else np.array([problem.loss(b) for b in fits])
    return singles, order, errors


def _rank(problem: Problem, steps: int, first: int | None = None) -> tuple[list[int], list[int]]:
    """The best variables alone, and in forward order, by Mallows' Cp of least squares on the response or classes."""
    owners = problem.design.owners
    widths = np.bincount(owners[1:], minlength=len(problem.design.filling.variables))
    blocks = {int(j): np.flatnonzero(owners == j) for j in np.flatnonzero(widths > 1)}
    gram, pull = problem.correlations.copy(), problem.gradient.copy()
    shares = problem.target @ problem.weights if problem.logistic else None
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
        order.append(ranked[0] if order or first is None else first)
        terms = np.flatnonzero(owners == order[-1])
        projection = _inverse(gram, terms) @ gram[terms]
        pull -= pull[:, terms] @ projection
        gram -= gram[:, terms] @ projection
        remaining -= gains[order[-1]]
    return singles, order


def _inverse(gram: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.linalg.inv(gram[terms][:, terms] + 1e-9 * np.eye(len(terms)))
