"""A tree's nodes in the user's names and units."""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from reporter.models.trees.cart.single import Tree
from reporter.results.trees import Condition, TreeNode
from reporter.stats.rounding import significant
from reporter.study.sample import Sample, Variable

MOST_LEAVES = 16


def outline(tree: Tree, sample: Sample, original: np.ndarray | None) -> tuple[TreeNode, ...]:
    """The strongest splits, up to MOST_LEAVES leaves. `original` is the response before any transform."""
    grown = tree.grown
    leaves = np.ones(len(grown.nodes), np.intp)
    for at in np.flatnonzero(grown.is_split)[::-1]:
        leaves[at] = leaves[grown.nodes["child"][at] :][:2].sum()
    paths: dict[int, tuple[Condition, ...]] = {0: ()}
    children: dict[int, tuple[int, ...]] = {}
    waiting = [(-tree.complexity[0], 0)]
    while waiting and len(children) < MOST_LEAVES - 1:
        if not grown.is_split[at := heapq.heappop(waiting)[1]]:
            continue
        children[at] = (len(paths), len(paths) + 1)
        j, first, cut = grown.nodes[at].item()
        values = tree.filling.apply_to(j, sample.x[:, j])
        sides = [values[grown.rows_in(child)] for child in (first, first + 1)]
        for child, step in enumerate(_steps(tree.filling.variables[j], cut, sides, values), first):
            paths[child] = (*paths[at], step)
            heapq.heappush(waiting, (-tree.complexity[child], child))
    return tuple(
        TreeNode(
            rows=len(grown.rows_in(at)),
            step=path[-1] if path else None,
            conditions=merged(path),
            mean=grown.values[at, 0] if tree.is_regression else None,
            original_mean=None if original is None else original[grown.rows_in(at)].mean(),
            shares=() if tree.is_regression else tuple(grown.values[at] / grown.values[at].sum()),
            children=children.get(at, ()),
            leaves=int(leaves[at]),
        )
        for at, path in paths.items()
    )


def merged(path: Sequence[Condition]) -> tuple[Condition, ...]:
    """One condition for each variable: a later step on it narrows the earlier ones."""
    by_variable: dict[str, Condition] = {}
    for step in path:
        earlier = by_variable.get(step.variable, step)
        levels = tuple(level for level in earlier.levels if level in step.levels)
        ruled_out = dict.fromkeys((*earlier.other_levels, *earlier.levels, *step.other_levels))
        narrowed = {
            "lower": earlier.lower if step.lower is None else step.lower,
            "upper": earlier.upper if step.upper is None else step.upper,
            "digits": max(earlier.digits, step.digits),
            "levels": levels,
            "other_levels": tuple(level for level in ruled_out if level not in levels),
        }
        by_variable[step.variable] = step.model_copy(update=narrowed)
    return tuple(by_variable.values())


def _steps(variable: Variable, cut: float, sides: Sequence[np.ndarray], at_all: np.ndarray) -> list[Condition]:
    """The conditions of a split's two children. The variable has the values `sides` in them, and `at_all` overall."""
    name, ordered, below, above = variable.name, variable.kind == "ordered", sides[0].max(), sides[1].min()
    if ordered:
        first, second = variable.levels[: math.ceil(cut)], variable.levels[math.ceil(cut) :]
    elif variable.kind == "categorical":
        first, second = (tuple(variable.levels[int(code)] for code in np.unique(side)) for side in sides)
    elif np.isin(at_all, (0, 1)).all():
        first, second = ("0",), ("1",)
    else:
        # A cut halfway between two days reads as "before" the later one.
        cut = math.ceil(cut) if variable.is_date and math.ceil(cut) <= above else cut
        digits = next((digits for digits in range(3, 17) if below < significant(cut, digits) < above), 17)
        return [Condition(variable=name, upper=cut, digits=digits), Condition(variable=name, lower=cut, digits=digits)]
    return [
        Condition(variable=name, levels=first, other_levels=second, ordered=ordered),
        Condition(variable=name, levels=second, other_levels=first, ordered=ordered),
    ]
