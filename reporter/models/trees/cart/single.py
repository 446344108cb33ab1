"""One pruned tree, with rpart's complexity table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from reporter.models.trees.cart import surrogates
from reporter.models.trees.cart.encoding import EXACT_BINS, Encoded, encode
from reporter.models.trees.cart.growth import Grown, grow, risk_of
from reporter.models.trees.cart.kernels import Rules
from reporter.results.trees import CpRow
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample


@dataclass(frozen=True, eq=False)
class Tree:
    grown: Grown
    filling: Filling
    surrogate_splits: dict[int, list[surrogates.Surrogate]]
    saved_as: ClassVar = "tree"

    @classmethod
    def learn(
        cls, sample: Sample, rules: Rules, encoded: Encoded | None = None, with_surrogates: bool = True
    ) -> "Tree":
        encoded = encoded or encode(sample, EXACT_BINS)
        grown = grow(encoded.ranks, sample.y, np.ones(len(sample)), len(sample.classes), rules)
        return cls(grown, encoded.filling, surrogates.learn_surrogates(grown, encoded) if with_surrogates else {})

    @cached_property
    def complexity(self) -> np.ndarray:
        """The risk per split at which each split is pruned, capped at its parent's; −∞ for a leaf."""
        details = self.grown.details
        complexity = np.where(self.grown.is_split, details["complexity"], -np.inf)
        for depth in range(1, details["depth"].max() + 1):
            level = details["depth"] == depth
            complexity[level] = np.minimum(complexity[level], complexity[details["parent"][level]])
        return complexity

    @property
    def is_regression(self) -> bool:
        return self.grown.values.shape[1] == 1

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Each leaf's class shares gain one row, spread evenly, so that none is 0 and the majority stays the same."""
        leaves = np.zeros(len(x), np.intp)
        for rows, nodes in self._levels(x):
            leaves[rows] = nodes
        values = self.grown.values
        if self.is_regression:
            return values[leaves, 0]
        return ((values + 1 / values.shape[1]) / (values.sum(axis=1, keepdims=True) + 1))[leaves]

    def losses_by_node(self, sample: Sample) -> np.ndarray:
        """Σe and Σe² over the rows that pass each node, where e is a row's squared error or miss were it a leaf."""
        values = self.grown.values
        guesses = values[:, 0] if self.is_regression else values.argmax(axis=1)
        sums = np.zeros((len(values), 2))
        for rows, nodes in self._levels(sample.x[:]):
            errors = sample.y[rows] - guesses[nodes]
            losses = errors**2 if self.is_regression else 1.0 * (errors != 0)
            sums += np.column_stack([np.bincount(nodes, losses**power, len(values)) for power in (1, 2)])
        return sums

    def over_leaves(self, by_node: np.ndarray, strength: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """For each threshold, the sum of `by_node` over the leaves that remain when only stronger splits are kept."""
        splits = np.flatnonzero(self.grown.is_split)
        splits = splits[np.argsort(-strength[splits], kind="stable")]
        children = self.grown.nodes["child"][splits]
        changes = by_node[children] + by_node[children + 1] - by_node[splits]
        totals = np.cumsum(np.concatenate([by_node[:1], changes]), axis=0)
        return np.maximum(totals[np.searchsorted(-strength[splits], -thresholds)], 0)

    def _levels(self, x: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each depth, the rows that get that far and their nodes."""
        x = self.filling.apply(x)
        is_factor = np.array([variable.kind == "categorical" for variable in self.filling.variables])
        variables, children, cuts = (self.grown.nodes[name] for name in ("variable", "child", "cut"))
        rows, nodes = np.arange(len(x)), np.zeros(len(x), np.intp)
        while len(rows):
            yield rows, nodes
            going = variables[nodes] >= 0
            rows, nodes = rows[going], nodes[going]
            values, cut, by_level = x[rows, variables[nodes]], cuts[nodes], is_factor[variables[nodes]]
            second = values >= cut
            second[by_level] = cut[by_level].astype(np.int64) >> values[by_level].astype(np.int64) & 1
            for at in self.surrogate_splits.keys() & set(np.flatnonzero(np.bincount(nodes[by_level]))):
                here = nodes == at
                second[here] = surrogates.follow(self.surrogate_splits[at], x[rows[here]], second[here])
            nodes = children[nodes] + second


def root_risk(sample: Sample) -> float:
    return risk_of(sample.y, np.ones(len(sample)), len(sample.classes))


def trial_values(cps: np.ndarray) -> np.ndarray:
    """Where rpart tests each row of its table: at √(CPᵢ·CPᵢ₋₁), and the first row at 10·CP₁."""
    return np.concatenate([10 * cps[:1], np.sqrt(cps[1:] * cps[:-1])])


def cp_table(tree: Tree, cp: float, folds: Sequence[tuple[Tree, Sample]]) -> tuple[CpRow, ...]:
    """rpart's `cptable`, from each fold's tree and held-out rows.

    With held-out losses e, xerror = Σe / R and xstd = √(Σe² − (Σe)²/n) / R, where R is the root's risk. If some rows
    are never held out, as in time order, R is scaled to those that are. Like rpart, a tree with no split gives 0.
    """
    details = tree.grown.details
    risk, rows = details["risk"][0], details["weight"][0]
    if len(details) == 1:
        return (CpRow(cp=details["complexity"][0] / risk if risk else cp, nsplit=0, rel_error=1, xerror=0, xstd=0),)
    alphas = np.append(np.unique(tree.complexity[tree.grown.is_split])[::-1], cp * risk)
    by_node = np.column_stack([np.ones(len(details)), details["risk"]])
    leaves, risks = tree.over_leaves(by_node, tree.complexity, alphas).T
    sums, held_rows = np.zeros((len(alphas), 2)), 0
    for fold_tree, held in folds:
        thresholds = trial_values(alphas) * fold_tree.grown.details["weight"][0] / rows
        sums += fold_tree.over_leaves(fold_tree.losses_by_node(held), fold_tree.complexity, thresholds)
        held_rows += len(held)
    scale = risk * held_rows / rows
    spreads = np.sqrt(np.maximum(sums[:, 1] - sums[:, 0] ** 2 / held_rows, 0))
    return tuple(
        CpRow(cp=alpha / risk, nsplit=round(count) - 1, rel_error=own / risk, xerror=loss / scale, xstd=spread / scale)
        for alpha, count, own, loss, spread in zip(alphas, leaves, risks, sums[:, 0], spreads, strict=True)
    )
