"""Sister outcomes: columns that go with the response because they are results too, and not reasons for it.

No one sign settles that, so the signs are added up as log odds. `python benchmarks/sisters.py` fits their weights to
public tables, and measures them on tables left out of the fit.
"""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from reporter.stats.descriptive import mid_ranks
from reporter.study.related.autocorrelation import means_by
from reporter.study.roles import kinship
from reporter.study.roles.decided import Roles
from reporter.study.sample import Sample, Variable
from reporter.tables.table import Table
from reporter.tables.types import lexicon

_MOST_ROWS, _MOST_COLUMNS = 3000, 60
# Below this rank correlation, or one that chance could give, a column would not mislead whatever it is.
_RELATED, _ERRORS = 0.25, 3
# The log odds that it takes to set aside the only column that goes with the response.
_SURE = 1
_RIDGE = 0.02
# A rule holds if it does in this share of the rows.
_NEARLY_ALL = 0.97
# A near-copy misses the response by less than this share of its variance.
_NEARLY_EQUAL = 0.1


class Signs(NamedTuple):
    """Each runs from 0 to 1."""

    base: float
    # Its name: is spelled more like the response's than others are; holds it or shares its last word; has its number.
    spelled: float
    worded: float
    numbered: float
    # Its name is that of a size, or of something that is set, such as a dose or a price.
    given: float
    # Its values: have the response's centre and spread; nearly or often equal it; never cross it; share its zeros.
    scaled: float
    equal: float
    tied: float
    bounded: float
    floored: float
    # It goes with the response beyond all other columns; runs against it; and hides another column that goes with it.
    direct: float
    opposed: float
    rivalled: float
    # It is near the response, after it or before; the response is at an end of the table, as a lone outcome is.
    follows: float
    late: float
    alone: float


WEIGHTS = Signs(
    base=-3.3,
    spelled=0.5,
    worded=2.7,
    numbered=2.0,
    given=-1.3,
    scaled=1.5,
    equal=0.7,
    tied=1.9,
    bounded=0.5,
    floored=0.7,
    direct=1.0,
    opposed=-1.0,
    rivalled=1.8,
    follows=1.1,
    late=1.0,
    alone=-1.6,
)


def find_sisters(table: Table, sample: Sample, response: str, roles: Roles, settled: Collection[str]) -> list[str]:
    """The closest first. `settled` columns were given a role by the user."""
    found = [
        (name, np.dot(WEIGHTS, signs), signs)
        for name, signs in weigh_columns(table, sample, response, roles)
        if name not in settled
    ]
    return [name for name, odds, signs in found if odds > (0 if signs.rivalled > _RELATED else _SURE)]


def weigh_columns(table: Table, sample: Sample, response: str, roles: Roles) -> Iterator[tuple[str, Signs]]:
    """The signs of each number or flag that goes with the response, and is not plainly known before it."""
    if sample.task == "multiclass" or len(sample.variables) < 2:
        return
    rows = np.sort(np.random.default_rng(0).permutation(len(sample))[:_MOST_ROWS])
    y, x = table.column(response).numbers()[rows], sample.x[rows]
    target = _scores(y)
    lines = np.column_stack([_line(variable, x[:, j], target) for j, variable in enumerate(sample.variables)])
    closeness = np.abs(target @ lines)
    nearest = np.argsort(-closeness, kind="stable")[:_MOST_COLUMNS]
    together = np.column_stack([target, lines[:, nearest]])
    precision = np.linalg.inv(together.T @ together + _RIDGE * np.eye(len(nearest) + 1))
    direct = np.abs(precision[0, 1:]) / np.sqrt(precision[0, 0] * np.diag(precision)[1:])
    used = {response, *(variable.column for variable in sample.variables), *roles.having("time")}
    order = [column.name for column in table.columns if column.name in used]
    at = order.index(response)
    usual = float(np.median([_likeness(sample.variables[j].column, response) for j in nearest[1:]]))
    for k, j in enumerate(nearest):
        variable, known = sample.variables[j], ~np.isnan(x[:, j])
        if closeness[j] < max(_RELATED, _ERRORS / len(rows) ** 0.5) or not _could_be_result(variable, response, roles):
            continue
        steps = order.index(variable.column) - at
        yield (
            variable.name,
            Signs(
                1,
                *_of_name(variable.name, response, usual),
                *_of_values(x[known, j], y[known]),
                direct=direct[k],
                opposed=variable.kind != "categorical" and target @ lines[:, j] < 0,
                rivalled=closeness[nearest[int(not k)]],
                follows=1 / steps if steps > 0 else 0,
                late=min(at, at + steps) / len(order),
                alone=at in (0, len(order) - 1),
            ),
        )


def _could_be_result(variable: Variable, response: str, roles: Roles) -> bool:
    name = variable.name
    measured = name == variable.column and not variable.is_date
    measured &= variable.kind != "categorical" or len(variable.levels) == 2
    before = roles.is_fixed(name) or roles.is_planned(name) or kinship.comes_before(name, response)
    return measured and not before and roles.of(name).role == "plain"


def _scores(values: np.ndarray) -> np.ndarray:
    """Centred ranks of unit length, with gaps in the middle."""
    scores, known = np.zeros(len(values)), ~np.isnan(values)
    scores[known] = mid_ranks(values[known]) - (known.sum() + 1) / 2
    return scores / (np.linalg.norm(scores) or 1)


def _line(variable: Variable, values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A category in no order is ranked by the response's mean in each level, if it has the rows for that."""
    if variable.kind != "categorical":
        return _scores(values)
    codes = np.nan_to_num(values, nan=len(variable.levels)).astype(np.intp)
    return _scores(means_by(codes, target[:, None])[codes, 0]) * (4 * len(variable.levels) <= len(values))


def _likeness(name: str, response: str) -> float:
    return SequenceMatcher(None, "".join(lexicon.terms(name)), "".join(lexicon.terms(response))).ratio()


def _of_name(name: str, response: str, usual: float) -> tuple[float, float, float, float]:
    own, theirs = lexicon.words(name), lexicon.words(response)
    short, long = sorted(("".join(own), "".join(theirs)), key=len)
    worded = (len(short) > 2 and short in long) or (own[-1] == theirs[-1] and len(own[-1]) > 2)
    # The same words with a number added are as often an earlier reading as a later one.
    worded &= own != theirs or bool(kinship.numbers(response))
    numbered = bool(kinship.numbers(response)) and kinship.numbers(name) == kinship.numbers(response)
    given = lexicon.mentions(name, "quantity", "exposure", "size", "lever") and not worded
    return max(_likeness(name, response) - usual, 0), worded, numbered, given


def _of_values(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float, float, float]:
    varied = len(np.unique(x)) > 2 and y.std() > 0
    apart = abs(x.mean() - y.mean()) / (x.std() + y.std())
    scaled = varied and min(x.std(), y.std()) / max(x.std(), y.std()) * np.exp(-apart)
    equal = np.mean((x - y) ** 2) < _NEARLY_EQUAL * y.var()
    bounded = varied and apart < 2 and max(np.mean(x <= y), np.mean(x >= y)) > _NEARLY_ALL
    lowest, floor = y == y.min(), x == x.min()
    floored = 0.05 < lowest.mean() < 1 and floor[lowest].mean() > _NEARLY_ALL and floor[~lowest].mean() < 0.85
    return scaled, equal, varied and np.mean(x == y), bounded, floored
