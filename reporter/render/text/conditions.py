"""The conditions of trees and rules, in words. All of it is plain text."""

from collections.abc import Sequence

from reporter.render.text import numbers
from reporter.render.text.labels import label
from reporter.render.text.markup import listing, one_line
from reporter.render.text.names import Names
from reporter.results.trees import Condition, TreeNode


def predicate(names: Names, condition: Condition, most: int = 6) -> str:
    """What follows the variable's name: "is under 42 km²", "is red or blue". Up to `most` levels are listed."""
    levels, others = condition.levels, condition.other_levels
    if condition.ordered and len(levels) > 2:
        return label("conditions.is", levels=numbers.between(one_line(levels[0]), one_line(levels[-1])))
    if len(levels) > 3 and 0 < len(others) < len(levels):
        return label("conditions.is_not", levels=_either(others, most))
    if levels:
        return label("conditions.is", levels=_either(levels, most))
    column = names.columns.get(condition.variable)
    is_date = column is not None and column.kind == "date"
    lower, upper = (_limit(names, condition, value) for value in (condition.lower, condition.upper))
    scale, limits = "date" if is_date else "number", "both" if lower and upper else "lower" if lower else "upper"
    return label(f"conditions.{scale}.{limits}", lower=lower, upper=upper)


def rule(names: Names, conditions: Sequence[Condition]) -> str:
    return "; ".join(f"{names.label(own.variable)} {predicate(names, own, 25)}" for own in conditions) or label(
        "conditions.always"
    )


def leaves_in_order(nodes: Sequence[TreeNode], at: int = 0) -> list[int]:
    """The leaves below a node, from left to right. Their places in the root's list number them."""
    return [leaf for child in nodes[at].children for leaf in leaves_in_order(nodes, child)] or [at]


def _limit(names: Names, condition: Condition, value: float | None) -> str:
    if value is None:
        return ""
    return names.in_units(numbers.exact(value, condition.digits), value, condition.variable)


def _either(levels: Sequence[str], most: int) -> str:
    shown = [one_line(level) for level in levels]
    if len(shown) > most:
        shown[most - 1 :] = [label("text.others", count=len(shown) - most + 1)]
    return listing(shown, label("text.or"))
