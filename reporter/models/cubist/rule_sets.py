"""Cubist's rules, read from the model file that it writes, and predictions from them.

Predicting here is far quicker than through the library, and one fit then serves every number of committees.
"""

import re
from dataclasses import dataclass

import numpy as np

_FIELD = re.compile(r'(\w+)=((?:"[^"]*",?)+)')


@dataclass(frozen=True)
class RuleCondition:
    """A variable is above `lower` and at most `upper` or, with `levels`, one of those positions."""

    variable: int
    lower: float = -np.inf
    upper: float = np.inf
    levels: tuple[int, ...] = ()


@dataclass(frozen=True)
class Rule:
    """Where all tests hold, a linear formula whose value is kept within `limits`."""

    tests: tuple[RuleCondition, ...]
    intercept: float
    slopes: dict[int, float]
    rows: int
    mean: float
    limits: tuple[float, float]


def variable_id(position: int) -> str:
    return f"v{position}"


def level_id(position: int) -> str:
    return f"l{position}"


def read_committees(model: str) -> list[list[Rule]]:
    """After a header, each committee has a line `rules=`; each rule a line `conds=`, its tests and its formula."""
    committees: list[list[Rule]] = []
    header: dict[str, str] = {}
    tests: list[RuleCondition] = []
    for line in model.splitlines():
        pairs = [(key, value.replace('"', "")) for key, value in _FIELD.findall(line)]
        kind = pairs[0][0] if pairs else ""
        if kind in ("prec", "conds"):
            header, tests = header | dict(pairs), []
        elif kind == "rules":
            committees.append([])
        elif kind == "type":
            tests.append(_test(dict(pairs)))
        elif kind == "coeff":
            slopes = {
                int(name[1:]): float(slope) for (_, name), (_, slope) in zip(pairs[1::2], pairs[2::2], strict=True)
            }
            rule = Rule(
                tuple(tests), float(pairs[0][1]), slopes, int(header["cover"]), float(header["mean"]), _limits(header)
            )
            committees[-1].append(rule)
    return committees


def predict_each(committees: list[list[Rule]], x: np.ndarray, default: float) -> np.ndarray:
    """A row for each committee: the mean over the rules that cover a case, or `default` if none does."""
    columns = np.ascontiguousarray(x.T)
    # Cubist holds its data, and so its cuts, in single precision.
    rounded = columns.astype(np.float32)
    predicted = np.full((len(committees), len(x)), default)
    for own, rules in zip(predicted, committees, strict=True):
        sums, counts = np.zeros(len(x)), np.zeros(len(x))
        for rule in rules:
            covered = np.ones(len(x), bool)
            for test in rule.tests:
                values = rounded[test.variable]
                covered &= (
                    np.isin(values, test.levels) if test.levels else (values > test.lower) & (values <= test.upper)
                )
            rows = np.flatnonzero(covered)
            formula = rule.intercept + sum(slope * columns[j, rows] for j, slope in rule.slopes.items())
            sums[rows] += np.clip(formula, *rule.limits)
            counts[rows] += 1
        np.divide(sums, counts, out=own, where=counts > 0)
    return predicted


def _test(fields: dict[str, str]) -> RuleCondition:
    variable = int(fields["att"][1:])
    if "cut" not in fields:
        return RuleCondition(
            variable, levels=tuple(int(level[1:]) for level in (fields.get("elts") or fields["val"]).split(","))
        )
    cut = float(fields["cut"])
    return RuleCondition(variable, upper=cut) if fields["result"] == "<=" else RuleCondition(variable, lower=cut)


def _limits(header: dict[str, str]) -> tuple[float, float]:
    """A rule may go beyond the responses that it covers by a share of their range, but not across zero."""
    low, high = float(header["loval"]), float(header["hival"])
    reach = float(header["extrap"]) * (high - low)
    return max(low - reach, 0) if low >= 0 else low - reach, min(high + reach, 0) if high <= 0 else high + reach
