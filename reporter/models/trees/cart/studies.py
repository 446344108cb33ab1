"""Refits that show how a tree depends on its depth, its pruning and its rows, and what its predictions look like."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reporter.models.trees.cart.encoding import EXACT_BINS, encode
from reporter.models.trees.cart.growth import grow
from reporter.models.trees.cart.kernels import Rules
from reporter.models.trees.cart.single import Tree, root_risk
from reporter.parallel import tasks
from reporter.results.trees import ErrorCurve, Region, Regions, SplitSurvival, Steps, TreeStudies
from reporter.study.disclosure.cells import bin_points
from reporter.study.disclosure.rounding import outward
from reporter.study.sample import Fold, Sample, Training

MOST_ROWS = 10_000
MOST_CELLS = 1_000_000
DEPTHS = np.arange(13)
CPS = np.array([0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.003, 0.002, 0.001, 0.0005, 0.0002, 0.0001])
RESAMPLES = 50
DRAWN_DEPTH = 8


def most_rows(sample: Sample) -> int:
    return min(len(sample), MOST_ROWS, max(MOST_CELLS // len(sample.variables), 1000))


def study(tree: Tree, training: Training, rules: Rules, cp: float, seed: int) -> TreeStudies:
    """Each split's unpruned tree is grown once: cutting it back gives every depth and every cp."""
    random = np.random.default_rng(seed)
    sample = training.sample
    size = most_rows(sample)
    chosen = random.permutation(len(sample)) < size
    folds = [Fold(fold.train[chosen[fold.train]], fold.held[chosen[fold.held]]) for fold in training.folds]
    folds = [fold for fold in folds if len(fold.train) and len(fold.held)]
    if training.random and not training.folds[-1].repeat and size < MOST_ROWS:
        folds += _repeated_folds(sample.units, np.flatnonzero(chosen), len(folds), random)
    cps = np.unique([*CPS, cp or CPS[0]])[::-1]
    unpruned = rules._replace(alpha=0.0, maxdepth=30)
    errors = np.array(tasks.run([partial(_errors, sample, fold, unpruned, cps) for fold in folds], here=True))
    weights = np.array([len(fold.held) for fold in folds])
    survival, rival = _survival(tree, sample.take(np.flatnonzero(chosen)), rules, random)
    return TreeStudies(
        rows=size,
        splits=len(folds),
        by_depth=_curve(DEPTHS, errors[..., : len(DEPTHS)], weights, tree.is_regression),
        by_cp=_curve(cps, errors[..., len(DEPTHS) :], weights, tree.is_regression),
        resamples=RESAMPLES,
        survival=survival,
        rival=rival,
    )


def _repeated_folds(units: np.ndarray, rows: np.ndarray, count: int, random: np.random.Generator) -> list[Fold]:
    """A second round of folds, for a study that has only one."""
    distinct, unit = np.unique(units[rows], return_inverse=True)
    labels = random.permutation(len(distinct))[unit] % count
    return [Fold(rows[labels != k], rows[labels == k]) for k in np.unique(labels)]


def _errors(sample: Sample, fold: Fold, rules: Rules, cps: np.ndarray) -> np.ndarray:
    """Mean loss on the fold's training rows and on its held-out rows, at each of DEPTHS and then at each cp."""
    tree = Tree.learn(sample.take(fold.train), rules, with_surrogates=False)
    details = tree.grown.details
    held = tree.losses_by_node(sample.take(fold.held))[:, 0]
    by_node = np.column_stack([details["risk"] / len(fold.train), held / len(fold.held)])
    by_depth = tree.over_leaves(by_node, -details["depth"], -DEPTHS)
    return np.concatenate([by_depth, tree.over_leaves(by_node, tree.complexity, cps * details["risk"][0])]).T


def _curve(settings: np.ndarray, losses: np.ndarray, weights: np.ndarray, squared: bool) -> ErrorCurve:
    power = 0.5 if squared else 1
    train, held = np.average(losses, axis=0, weights=weights) ** power
    return ErrorCurve(
        settings=settings.tolist(),
        train=train.tolist(),
        held_out=held.tolist(),
        spread=(losses[:, 1] ** power).std(axis=0).tolist(),
        best=int(np.argmax(held <= held.min() * (1 + 1e-9))),
    )


def _survival(
    tree: Tree, sample: Sample, rules: Rules, random: np.random.Generator
) -> tuple[tuple[SplitSurvival, ...], SplitSurvival | None]:
    """Grow the first two levels again on bootstrap samples of the units."""
    if not tree.grown.is_split[0]:
        return (), None
    ranks, rules = encode(sample, EXACT_BINS).ranks, rules._replace(alpha=-np.inf, maxdepth=2)
    distinct, unit = np.unique(sample.units, return_inverse=True)
    tops = np.full((RESAMPLES, 3), -1)
    cuts = np.zeros(RESAMPLES)
    for t in range(RESAMPLES):
        weights = np.bincount(random.integers(len(distinct), size=len(distinct)), minlength=len(distinct))[unit]
        nodes = grow(ranks, sample.y, weights, len(sample.classes), rules).nodes[:3]
        tops[t, : len(nodes)], cuts[t] = nodes["variable"], nodes["cut"][0]

    def as_first(j: int) -> SplitSurvival:
        own, variable = cuts[tops[:, 0] == j], sample.variables[j]
        limits = tuple(np.quantile(own, [0.1, 0.9])) if len(own) and variable.kind == "numeric" else None
        return SplitSurvival(variable=variable.name, depth=1, share=len(own) / RESAMPLES, cuts=limits)

    first, *seconds = dict.fromkeys(j for j in tree.grown.nodes["variable"][:3] if j >= 0)
    below = [
        SplitSurvival(variable=sample.variables[j].name, depth=2, share=(tops == j).any(1).mean()) for j in seconds
    ]
    others = tops[(tops[:, 0] != first) & (tops[:, 0] >= 0), 0]
    return (as_first(first), *below), as_first(int(np.bincount(others).argmax())) if len(others) else None


def steps(sample: Sample, leading: Sequence[int], rules: Rules, cp: float, seed: int) -> Steps | None:
    """For the first of the `leading` variables that is a number."""
    if (alone := _measured(sample, leading, 1, seed)) is None:
        return None
    tree, x = _small_tree(alone, rules, cp), alone.x[:, 0]
    ends = np.array(outward(x, sample.min_count))
    edges = np.unique([*ends, *tree.grown.nodes["cut"][tree.grown.is_split]])
    centred = x - x.mean()
    slope = (centred @ alone.y) / (centred @ centred)
    line = alone.y.mean() + slope * centred
    return Steps(
        variable=alone.variables[0].name,
        cells=bin_points(x[:MOST_ROWS], alone.y[:MOST_ROWS], sample.min_count),
        edges=edges.tolist(),
        heights=tree.predict(edges[:-1, None]).tolist(),
        line=tuple(alone.y.mean() + slope * (ends - x.mean())),
        tree_rmse=np.mean((alone.y - tree.predict(alone.x)) ** 2) ** 0.5,
        line_rmse=np.mean((alone.y - line) ** 2) ** 0.5,
    )


def regions(sample: Sample, leading: Sequence[int], rules: Rules, cp: float, seed: int) -> Regions | None:
    """For the first two of the `leading` variables that are numbers."""
    if (pair := _measured(sample, leading, 2, seed)) is None:
        return None
    tree = _small_tree(pair, rules, cp)
    if not tree.grown.is_split[0]:
        return None
    boxes = np.empty((len(tree.grown.nodes), 2, 2))
    boxes[0] = [outward(values, sample.min_count) for values in pair.x.T]
    for at in np.flatnonzero(tree.grown.is_split):
        j, child, cut = tree.grown.nodes[at].item()
        boxes[child : child + 2] = boxes[at]
        boxes[child, j, 1] = boxes[child + 1, j, 0] = cut
    return Regions(
        variables=(pair.variables[0].name, pair.variables[1].name),
        cells=bin_points(pair.x[:MOST_ROWS, 0], pair.x[:MOST_ROWS, 1], sample.min_count, groups=pair.y[:MOST_ROWS]),
        regions=tuple(
            Region(x=boxes[at, 0].tolist(), y=boxes[at, 1].tolist(), predicted=int(tree.grown.values[at].argmax()))
            for at in np.flatnonzero(~tree.grown.is_split)
        ),
        accuracy=np.mean(tree.predict(pair.x).argmax(axis=1) == pair.y),
    )


def _measured(sample: Sample, leading: Sequence[int], count: int, seed: int) -> Sample | None:
    """The first `count` numeric variables with several values, on shuffled rows where they are all known."""
    numeric = (j for j in leading if sample.variables[j].kind == "numeric")
    varied = [j for j in numeric if len(np.unique(sample.x[:MOST_ROWS, j])) > 4][:count]
    if len(varied) < count:
        return None
    narrow = sample.select(varied)
    known = narrow.take(np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(narrow.x).any(axis=1))))
    return known if len(known) and np.ptp(known.x, axis=0).all() else None


def _small_tree(sample: Sample, rules: Rules, cp: float) -> Tree:
    """With the main tree's settings, but no more leaves than can be drawn, and none too small to be shown."""
    alpha, rules = cp * root_risk(sample), rules._replace(minbucket=max(rules.minbucket, sample.min_count))
    return Tree.learn(
        sample, rules._replace(alpha=alpha, mtry=len(sample.variables), maxdepth=min(rules.maxdepth, DRAWN_DEPTH))
    )
