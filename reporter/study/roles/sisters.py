"""Sister outcomes: columns that go with the response because they are results too, and not reasons for it.

No one sign settles that, so the signs are added up as log odds. `python benchmarks/sisters.py` fits their weights to
public tables, and measures them on tables left out of the fit.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from reporter.stats.descriptive import mid_ranks
from reporter.study.related.autocorrelation import means_by
from reporter.study.roles import kinship
from reporter.study.roles.decided import Roles
from reporter.study.roles.evidence import rank_correlation
from reporter.study.sample import Sample, Variable
from reporter.tables.table import Table
from reporter.tables.types import lexicon, naming

_MOST_ROWS, _MOST_COLUMNS = 3000, 60
# Below this rank correlation, or one that chance could give, a column would not mislead whatever it is.
_RELATED, _ERRORS = 0.25, 3
# The log odds that it takes to set aside the only column that goes with the response.
_SURE = 1
# The closest column is asked about if it is within these log odds of being a sister.
_DOUBT = 0.7
_FILLS, _SAME = 0.4, 0.999
_CLOSE, _OFTEN = 0.9, 0.1
_COMPARABLE = 0.03
_SYLLABLE = 4
_RIDGE = 0.02
# A rule holds if it does in this share of the rows.
_NEARLY_ALL = 0.97
# A near-copy misses the response by less than this share of its variance.
_NEARLY_EQUAL = 0.1


class Signs(NamedTuple):
    """Each runs from 0 to 1."""

    base: float
    # Its name: holds the response's or shares its last word; has its number; begins or ends like it.
    worded: float
    numbered: float
    kindred: float
    # Its name is that of a size, or of something that is set, such as a dose or a price.
    given: float
    # Its values: have the response's centre and spread; nearly or often equal it; never cross it; share its zeros.
    scaled: float
    equal: float
    tied: float
    bounded: float
    floored: float
    # It follows the response very closely; does so beyond all other columns; runs against it; hides another column.
    close: float
    direct: float
    opposed: float
    rivalled: float
    # It is near the response, after it or before; the response is at an end of the table, as a lone outcome is.
    follows: float
    late: float
    alone: float


WEIGHTS = Signs(
    base=-3.0,
    worded=2.8,
    numbered=1.8,
    kindred=1.2,
    given=-1.2,
    scaled=1.0,
    equal=1.9,
    tied=1.9,
    bounded=0.1,
    floored=0.7,
    close=0.7,
    direct=0.9,
    opposed=-0.9,
    rivalled=1.4,
    follows=1.1,
    late=1.2,
    alone=-1.6,
)


def find_sisters(
    table: Table, sample: Sample, response: str, roles: Roles, settled: Collection[str]
) -> tuple[list[str], list[str]]:
    """The sisters, the closest first, and a column to ask about. The user has said what `settled` ones are."""
    weighed = [
        (name, signs, float(np.dot(WEIGHTS, signs))) for name, signs in weigh_columns(table, sample, response, roles)
    ]
    found = [name for name, signs, log_odds in weighed if is_sister(signs, log_odds)]
    found = [name for name in dict.fromkeys([*found, *_other_parts(table, sample, response)]) if name not in settled]
    doubted = [name for name, _, log_odds in weighed[:1] if name in found or log_odds > -_DOUBT]
    return found, [name for name in doubted if name not in settled]


def is_sister(signs: Signs, log_odds: float) -> bool:
    """A column's scale and its place in the table add to the evidence, and are none by themselves."""
    own = (signs.worded, signs.numbered, signs.kindred, signs.equal, signs.tied, signs.floored, signs.close)
    if signs.rivalled <= _RELATED:
        return log_odds > _SURE
    return bool(signs.equal or (log_odds > 0 and max(own) > _OFTEN))


def _other_parts(table: Table, sample: Sample, response: str) -> Iterator[str]:
    """Where the response counts some of each row's trials, a count that fits within the rest is another outcome."""
    if sample.exposure is None or sample.kind.link != "logit":
        return
    rest = sample.exposure - table.column(response).numbers()
    for variable, x in zip(sample.variables, sample.x.T, strict=True):
        counted = variable.kind == "numeric" and not (x % 1 > 0).any() and np.nanmin(x) >= 0
        if (
            counted
            and not (x > rest).any()
            and _scores(x) @ _scores(rest) > _FILLS
            and np.nansum(x) > _FILLS * rest.sum()
        ):
            yield variable.name


def _plainest(table: Table, response: str) -> str:
    """A response such as lwage is compared with others as wage, where the table has that too."""
    sources = (c for c in table.columns if c.kind == "numeric" and c.name != response and response.endswith(c.name))
    return next((c.name for c in sources if rank_correlation(c, table.column(response)) > _SAME), response)


def weigh_columns(table: Table, sample: Sample, response: str, roles: Roles) -> Iterator[tuple[str, Signs]]:
    """The signs of each number or flag that goes with the response, and is not plainly known before it."""
    if sample.task == "multiclass" or len(sample.variables) < 2:
        return
    rows = np.sort(np.random.default_rng(0).permutation(len(sample))[:_MOST_ROWS])
    plain = _plainest(table, response)
    y, x = table.column(plain).numbers()[rows], sample.x[rows]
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
    for k, j in enumerate(nearest):
        variable, known = sample.variables[j], ~np.isnan(x[:, j])
        if closeness[j] < max(_RELATED, _ERRORS / len(rows) ** 0.5) or not _is_measured(variable, response):
            continue
        name, equal = variable.name, _nearly_equal(x[known, j], y[known])
        if not equal and (roles.is_fixed(name) or roles.is_planned(name) or roles.of(name).role != "plain"):
            continue
        by_name = _of_name(name, plain)
        steps = order.index(variable.column) - at
        yield (
            variable.name,
            Signs(
                1,
                *by_name,
                *_of_values(x[known, j], y[known], any(by_name[:3])),
                close=closeness[j] > _CLOSE,
                direct=direct[k],
                opposed=variable.kind != "categorical" and target @ lines[:, j] < 0,
                rivalled=closeness[nearest[int(not k)]],
                follows=1 / steps if steps > 0 else 0,
                late=min(at, at + steps) / len(order),
                alone=at in (0, len(order) - 1),
            ),
        )


def _is_measured(variable: Variable, response: str) -> bool:
    """A number or a flag of the table's own, and not an earlier reading of the response."""
    ordered = variable.kind != "categorical" or len(variable.levels) == 2
    own = variable.name == variable.column and not variable.is_date
    return ordered and own and not kinship.comes_before(variable.name, response)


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


def _of_name(name: str, response: str) -> tuple[float, float, float, float]:
    # A word such as "real" or "total" qualifies many measures, and relates none.
    own, theirs = (
        [word for word in words if word not in lexicon.of("qualifier")] or words
        for words in map(naming.words, (name, response))
    )
    short, long = sorted(("".join(own), "".join(theirs)), key=len)
    worded = (len(short) > 2 and short in long) or (own[-1] == theirs[-1] and len(own[-1]) > 2)
    # The same words with a number added are as often an earlier reading as a later one.
    worded &= naming.words(name) != naming.words(response) or bool(kinship.numbers(response))
    numbered = bool(kinship.numbers(response)) and kinship.numbers(name) == kinship.numbers(response)
    given = lexicon.mentions(name, "quantity", "exposure", "size", "lever") and not worded
    size = min(_SYLLABLE, max(len(long) - 1, 2))
    kindred = (
        not worded
        and own != theirs
        and len(short) > 2
        and (short[:size] == long[:size] or short[-size:] == long[-size:])
    )
    return worded, numbered, kindred, given


def _nearly_equal(x: np.ndarray, y: np.ndarray) -> bool:
    """Centred or standardised values share a scale whatever they measure, and so are not compared."""
    return bool(y.min() >= 0 and np.mean((x - y) ** 2) < _NEARLY_EQUAL * y.var())


def _of_values(x: np.ndarray, y: np.ndarray, is_named: bool) -> tuple[float, float, float, float, float]:
    varied = len(np.unique(x)) > 2 and y.std() > 0
    apart = abs(x.mean() - y.mean()) / (x.std() + y.std())
    scaled = varied and (is_named or y.min() >= 0) and min(x.std(), y.std()) / max(x.std(), y.std()) * np.exp(-apart)
    bounded = scaled > _COMPARABLE and max(np.mean(x <= y), np.mean(x >= y)) > _NEARLY_ALL
    lowest, floor = y == y.min(), x == x.min()
    floored = 0.05 < lowest.mean() < 1 and floor[lowest].mean() > _NEARLY_ALL and floor[~lowest].mean() < 0.85
    return float(scaled), _nearly_equal(x, y), float(varied and np.mean(x == y)), float(bounded), float(floored)
