"""Many trees on bootstrap samples, averaged: what bagging and the random forest share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit, Request, from_folds
from reporter.models.trees.cart.descent import WALKER, Trees, add_shuffled_errors, add_votes
from reporter.models.trees.cart.encoding import Ranks, encode
from reporter.models.trees.cart.growth import Grown, grow, risk_of
from reporter.models.trees.cart.kernels import QUICK_GINI, SQUARED_ERROR, Rules
from reporter.parallel import tasks
from reporter.results.model import ModelResult, PlainResult
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample

ROWS_PER_TREE = 100_000
# On a wide table the time goes on trying cuts, and finer ones would only fit noise better.
BINS, WIDE_BINS, WIDE = 1024, 256, 200
SUBSET_LEVELS = 8
TREES_PER_TASK = 25
ROWS_PER_TASK = 4096
SHUFFLED_ROWS = 2000
REPORTED_ROWS = 50_000
# With fewer trees, some rows would be out of the bag for too few of them, or for none.
FEWEST_FOR_OUT_OF_BAG = 40
# About as many trees as vote on an out-of-bag row in a forest of 300.
FOLD_TREES = 100
# On a long table a fold may have as few trees as these, if they add no more than this share to the loss.
FEWER_TREES, SETTLED = (10, 15, 25), 0.004


@dataclass(frozen=True)
class Recipe:
    """Trees are pruned at `cp` unless it is None. Each draws at most about `rows_per_tree` rows."""

    trees: int
    mtry: int
    minsplit: int
    minbucket: int
    rows_per_tree: int
    cp: float | None = None
    shuffle: bool = False

    def sampled(self, sample: Sample) -> int | None:
        return self.rows_per_tree if len(sample) > self.rows_per_tree else None


@dataclass(frozen=True, eq=False)
class Member:
    """One tree. For each variable, `gains` has the impurity it removed and `increases` the error from shuffling it."""

    nodes: np.ndarray
    values: np.ndarray
    in_bag: np.ndarray
    gains: np.ndarray
    increases: np.ndarray


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`gains` and `increases` have a row for each tree. `prior` is the mean response, or the share of each class."""

    trees: Trees
    filling: Filling
    prior: np.ndarray
    gains: np.ndarray
    increases: np.ndarray
    saved_as: ClassVar = "ensemble"

    def predict(self, x: np.ndarray, known_as: np.ndarray | None = None) -> np.ndarray:
        """With `known_as`, the rows' positions in training, only trees that did not learn from a row predict it."""
        known_as = np.empty(0, np.int64) if known_as is None else known_as.astype(np.int64)
        blocks = [slice(start, start + ROWS_PER_TASK) for start in range(0, max(len(x), 1), ROWS_PER_TASK)]
        calls = [partial(self._predict, x, block, known_as[block]) for block in blocks]
        return np.concatenate(tasks.run(calls, here=True))

    def predict_out_of_bag(self, fold: int, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        return self.predict(x, rows)

    def _predict(self, x: np.ndarray, rows: slice, known_as: np.ndarray) -> np.ndarray:
        """The class shares in training count as one more tree, so that no probability is 0."""
        x = np.ascontiguousarray(self.filling.apply(x[rows]))
        sums, voters = np.zeros((len(x), self.trees.values.shape[1])), np.zeros(len(x))
        add_votes(self.trees, x, known_as, np.empty(len(x) + 1, WALKER), np.empty(len(x) + 1, np.uint32), sums, voters)
        if len(self.prior) == 1:
            return np.divide(sums[:, 0], voters, out=np.full(len(x), self.prior[0]), where=voters > 0)
        if len(self.prior) == 2:
            sums = np.column_stack([voters - sums[:, 0], sums[:, 0]])
        return (sums + self.prior) / (voters[:, None] + 1)

    def first(self, count: int) -> "Ensemble":
        """Predicts by its first trees alone."""
        return replace(self, trees=self.trees._replace(in_bag=self.trees.in_bag[:count]))

    @property
    def mean_leaves(self) -> float:
        return (len(self.trees.nodes) / len(self.gains) + 1) / 2


@dataclass(frozen=True, eq=False)
class _Shuffled:
    """The rows on which trees measure importance. With a `filling`, `x` has yet to be filled."""

    x: np.ndarray
    y: np.ndarray
    filling: Filling | None

    @classmethod
    def of(cls, sample: Sample, filling: Filling, recipe: Recipe) -> "_Shuffled":
        """Most rows of a long table are never shuffled, so each tree fills its own."""
        y = np.require(sample.y, np.float64, ["C", "W"])
        if recipe.sampled(sample):
            return cls(sample.x, y, filling)
        return cls(np.ascontiguousarray(filling.apply(sample.x)), y, None)

    def errors(self, tree: tuple, left_out: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each variable, the rise in a tree's mean error on rows that it left out."""
        x, y, variables = self.x, self.y, self.x.shape[1]
        rows = random.choice(left_out, min(len(left_out), SHUFFLED_ROWS), replace=False)
        if self.filling:
            x, y, rows = np.ascontiguousarray(self.filling.apply(x[rows])), y[rows], np.arange(len(rows))
        room, increases = 2048 + 2 * variables, np.zeros(variables)
        scratch = np.empty(room, WALKER), np.empty(room, np.uint32), np.zeros(variables, np.int64)
        shifts = random.integers(1, len(rows), variables)
        add_shuffled_errors(tree, x, y, rows.astype(np.uint32), shifts, scratch, increases)
        return increases / len(rows)


class OutOfBag(NamedTuple):
    y: np.ndarray
    predicted: np.ndarray


def fit_ensemble(request: Request, recipe: Recipe, describe: Callable[[Ensemble, OutOfBag], ModelResult]) -> Fit:
    """Under random folds, out-of-bag predictions stand in for refits. Otherwise a sample of them is only reported."""
    training, sample = request.training, request.training.sample
    final = learn(sample, recipe, request.seed, by_unit=training.random)
    stands_in = training.random and recipe.trees >= FEWEST_FOR_OUT_OF_BAG
    if stands_in:
        rows = np.flatnonzero(np.bincount(np.concatenate([fold.held for fold in training.folds])))
    else:
        rows = some_rows(len(sample), REPORTED_ROWS * request.explain, request.seed)
    out_of_bag = OutOfBag(sample.y[rows], final.predict(sample.view(rows).x, rows))
    result = describe(final, out_of_bag) if request.explain else PlainResult()
    if stands_in:
        held_out = tuple(out_of_bag.predicted[np.searchsorted(rows, fold.held)] for fold in training.folds)
        return Fit(final.predict, final.predict_out_of_bag, held_out, result.model_copy(update={"out_of_bag": True}))
    lighter = replace(recipe, trees=_fold_trees(final, sample, recipe, request.seed), shuffle=False)
    calls = [
        partial(_learn_fold, sample, fold.train, lighter, tasks.seed_for(request.seed, "fold", k))
        for k, fold in enumerate(training.folds)
    ]
    return from_folds(training, final.predict, [ensemble.predict for ensemble in tasks.run(calls)], result)


def _fold_trees(final: Ensemble, sample: Sample, recipe: Recipe, seed: int) -> int:
    """A fold's ensemble only gives a score. On a long table the final one shows how few trees settle that."""
    most = min(recipe.trees, FOLD_TREES)
    if not recipe.sampled(sample):
        return most
    rows = some_rows(len(sample), REPORTED_ROWS, seed)
    x = sample.x[rows]

    def loss(trees: int) -> float:
        return float(sample.losses(final.first(trees).predict(x, rows), rows).mean())

    limit = (1 + SETTLED) * loss(most)
    return next((trees for trees in FEWER_TREES if trees < most and loss(trees) <= limit), most)


def learn(sample: Sample, recipe: Recipe, seed: int, by_unit: bool) -> Ensemble:
    """With `by_unit`, the rows of one unit go into a tree's sample, or stay out of it, together."""
    encoded = encode(sample, WIDE_BINS if len(sample.variables) > WIDE else BINS)
    shuffled = _Shuffled.of(sample, encoded.filling, recipe) if recipe.shuffle else None
    units = np.unique(sample.units, return_inverse=True)[1] if by_unit else np.arange(len(sample))
    seeds = [tasks.seed_for(seed, "tree", t) for t in range(recipe.trees)]
    grow_members = partial(_grow_members, encoded.ranks, shuffled, sample.y, len(sample.classes), units, recipe)
    calls = [partial(grow_members, seeds[t : t + TREES_PER_TASK]) for t in range(0, recipe.trees, TREES_PER_TASK)]
    members = [member for batch in tasks.run(calls) for member in batch]
    trees = Trees(
        nodes=np.concatenate([member.nodes for member in members]),
        values=np.concatenate([member.values for member in members]),
        first_node=np.cumsum([0, *(len(member.nodes) for member in members)], dtype=np.int64),
        first_value=np.cumsum([0, *(len(member.values) for member in members)], dtype=np.int64),
        in_bag=np.stack([member.in_bag for member in members]),
        is_factor=encoded.ranks.is_factor,
    )
    gains, increases = np.stack([m.gains for m in members]), np.stack([m.increases for m in members])
    return Ensemble(trees, encoded.filling, np.atleast_1d(sample.prior()), gains, increases)


def _learn_fold(sample: Sample, rows: np.ndarray, recipe: Recipe, seed: int) -> Ensemble:
    return learn(sample.view(rows), recipe, seed, by_unit=False)


def _grow_members(
    ranks: Ranks,
    shuffled: _Shuffled | None,
    y: np.ndarray,
    classes: int,
    units: np.ndarray,
    recipe: Recipe,
    seeds: Sequence[int],
) -> list[Member]:
    """For two classes, Gini impurity is twice the squared error of a 0/1 response, which is quicker to find."""
    criterion = QUICK_GINI if classes > 2 else SQUARED_ERROR
    rules = Rules(criterion, recipe.minsplit, recipe.minbucket, 10_000, recipe.mtry, SUBSET_LEVELS, -np.inf)
    count = int(units.max()) + 1
    draws = max(1, round(count * min(1, recipe.rows_per_tree / len(y))))
    members = []
    for seed in seeds:
        random = np.random.default_rng(seed)
        copies = np.bincount(random.integers(count, size=draws), minlength=count)[units]
        is_drawn = copies > 0
        own, responses, weights = ranks, y, copies
        if draws < count:
            # Packed together, the drawn rows of a long table stay in the processor's cache.
            rows = np.flatnonzero(is_drawn)
            own, responses, weights = ranks._replace(codes=ranks.codes.take(rows, axis=1)), y[rows], copies[rows]
        if recipe.cp is not None:
            rules = rules._replace(alpha=recipe.cp * risk_of(responses, weights, 0), maxdepth=30)
        grown = grow(own, responses, weights, classes, rules, seed)
        nodes, values = _strip(grown)
        splits = grown.is_split
        gains = np.bincount(nodes["variable"][splits], grown.details["gain"][splits], len(ranks.codes))
        increases = np.zeros(len(gains))
        if shuffled and len(left_out := np.flatnonzero(~is_drawn)) > 1:
            increases = shuffled.errors((nodes, values, ranks.is_factor), left_out, random)
        in_bag = np.packbits(is_drawn, bitorder="little")
        members.append(Member(nodes, values, in_bag, gains * (2 if classes == 2 else 1), increases))
    return members


def _strip(grown: Grown) -> tuple[np.ndarray, np.ndarray]:
    """Only what prediction needs. With many classes most leaves are pure, and those of one class share a value."""
    nodes, leaves = grown.nodes.copy(), np.flatnonzero(~grown.is_split)
    values, width = grown.values[leaves], grown.values.shape[1]
    if width == 1:
        nodes["child"][leaves] = np.arange(len(leaves))
        return nodes, values
    mixed = grown.details["risk"][leaves] > 0
    nodes["child"][leaves] = np.where(mixed, width + np.cumsum(mixed) - 1, values.argmax(axis=1))
    return nodes, np.concatenate([np.eye(width), values[mixed] / values[mixed].sum(axis=1, keepdims=True)])
