"""Sister outcomes: columns that go with the response because they are results too, and not reasons for it.

Unless it is `evident`, no one sign settles that, so the signs are added up as log odds.
`python -m benchmarks.sisters` fits their weights to public tables, and measures them on tables left out of the fit.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reporter.results.base import Note
from reporter.stats.descriptive import mid_ranks
from reporter.study.related.autocorrelation import means_by
from reporter.study.roles import kinship
from reporter.study.roles.decided import Roles
from reporter.study.roles.evidence import rank_correlation
from reporter.study.roles.evident import evident_results
from reporter.study.sample import Sample, Variable
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon, naming

_MOST_ROWS, _MOST_COLUMNS = 3000, 60
# Below this rank correlation, or one that chance could give, a column would not mislead whatever it is.
_RELATED, _ERRORS = 0.25, 3
# The log odds that it takes to set aside the only column that goes with the response.
_SURE = 1
# The closest column is asked about if it is within these log odds of being a sister.
_DOUBT = 0.7
# A column that is this many standard errors from unrelated goes with the response at all.
_HINT = 2
_SAME, _CLOSE, _OFTEN = 0.999, 0.9, 0.1
# Values that are this alike in centre and spread may be in the same units.
_COMPARABLE = 0.1
# A pile of one value lies at one end of the response if the area under the ROC curve is this high.
_AT_ONE_END, _FEWEST = 0.95, 10
# The rank correlation that makes a column the twin of an evident result, and of a likely one, which is often just as
# close to a size; and how much of it must be left at a given response.
_TWIN, _TWIN_OF_LIKELY, _TWIN_BEYOND = 0.9, 0.98, 0.6
_SYLLABLE = 4
_RIDGE = 0.02
# A rule holds if it does in this share of the rows.
_NEARLY_ALL = 0.97
# A near-copy misses the response by less than this share of its variance.
_NEARLY_EQUAL = 0.1


class Signs(NamedTuple):
    """Each runs from 0 to 1."""

    base: float
    # Its name: holds the response's or shares its last word; has its number; begins or ends like it; is the same but
    # for the number; is one of a run of like names that reaches the response.
    worded: float
    numbered: float
    kindred: float
    serial: float
    blocked: float
    # Its name is that of a size, or of something that is set, such as a dose or a price.
    given: float
    # Its values: have the response's centre and spread; are as finely graded; nearly or often equal it; never cross
    # it; share its zeros; have one value throughout one end of it.
    scaled: float
    graded: float
    equal: float
    tied: float
    bounded: float
    floored: float
    piled: float
    # It follows the response very closely; does so beyond all other columns; runs against it; hides another column;
    # follows a result that was left out, at a given response.
    close: float
    direct: float
    opposed: float
    rivalled: float
    shadowing: float
    # It is near the response, after it or before; the response is at an end of the table, as a lone outcome is.
    follows: float
    late: float
    alone: float


WEIGHTS = Signs(
    base=-4.1,
    worded=2.4,
    numbered=1.8,
    kindred=1.2,
    serial=3.5,
    blocked=0.9,
    given=-0.8,
    scaled=0.7,
    graded=1.2,
    equal=1.7,
    tied=2.7,
    bounded=0.7,
    floored=0.7,
    piled=1.8,
    close=0.0,
    direct=0.5,
    opposed=-1.0,
    rivalled=1.4,
    shadowing=1.8,
    follows=1.2,
    late=1.6,
    alone=-1.4,
)


def find_sisters(
    table: Table, sample: Sample, response: str, roles: Roles, excluded: Mapping[str, Note], settled: Collection[str]
) -> tuple[list[str], list[str]]:
    """The sisters, the closest first, and a column to ask about. The user has said what `settled` ones are."""
    weighed = dict(weigh_columns(table, sample, response, roles))
    found = choose_sisters(table, sample, response, roles, excluded, weighed, WEIGHTS, settled)
    doubted = [name for name in list(weighed)[:1] if name in found or np.dot(WEIGHTS, weighed[name]) > -_DOUBT]
    return found, [name for name in doubted if name not in settled]


def choose_sisters(
    table: Table,
    sample: Sample,
    response: str,
    roles: Roles,
    excluded: Mapping[str, Note],
    weighed: Mapping[str, Signs],
    weights: Signs,
    settled: Collection[str] = (),
) -> list[str]:
    """The likely and the evident, and then their like; or none, if that leaves nothing."""
    rows, names = _rows(sample), [column.name for column in table.columns]
    free = [name for name in _may_follow(sample, response, names) if _is_open(name, roles)]
    evident = evident_results(table, sample, response, [table.column(name) for name in free], excluded)
    found = [name for name in dict.fromkeys([*_likely(weighed, weights), *evident]) if name not in settled]
    # What goes with a leak is mostly a size.
    ended = [c.name for c in _left_out(table, roles) if c.name not in excluded or excluded[c.name].code != "leak"]
    y = _scores(table.column(response).numbers()[rows])
    results = [
        (_scores(table.column(name).numbers()[rows]), _TWIN if name in (*evident, *ended) else _TWIN_OF_LIKELY)
        for name in (*found, *ended)
    ]
    others = [table.column(name) for name in free if results and name not in (*found, *settled)]
    # Being close to a likely result does not outweigh a column's own signs.
    unlikely = {name for name, signs in weighed.items() if np.dot(weights, signs) <= -_DOUBT}
    sure = [result for result in results if result[1] == _TWIN]
    found += [c.name for c in others if _is_twin(c.take(rows), sure if c.name in unlikely else results, y)]
    # A number that the response lacks dates a column, and makes no block of results.
    weak = {
        c.name for c in others if c.name not in weighed and {*kinship.numbers(c.name)} <= {*kinship.numbers(response)}
    }
    # A column too weak to be weighed goes the way of its block, as does one named or dated like a result.
    found += [
        name
        for name in (column.name for column in others if column.name not in found)
        if any(kinship.holds(name, result) for result in (*found, *roles.having("outcome")))
        or any(kinship.same_occasion(name, result, response, names) for result in found)
        or (name in weak and any(kinship.in_one_block(name, result, names) for result in found))
    ]
    lines = {v.name: _line(v, sample.x[rows, j], y) @ y for j, v in enumerate(sample.variables) if found}
    related = {name for name, closeness in lines.items() if abs(closeness) > _HINT / len(rows) ** 0.5}
    # With nothing else to tell, what moves with the response is the page's point.
    has_point = related - set(found) or roles.having("treatment") or roles.having("time")
    return [name for name in found if name in related or name in evident] if has_point else []


def _likely(weighed: Mapping[str, Signs], weights: Signs) -> list[str]:
    """Scale, place and a like syllable add to the evidence, and by themselves must leave no doubt.

    Columns whose only sign is closeness or size are like each other too, and so stand or fall together.
    """
    odds = {name: float(np.dot(weights, signs)) for name, signs in weighed.items()}
    marked = {
        name
        for name, s in weighed.items()
        if max(s.worded, s.numbered, s.serial, s.blocked, s.equal, s.tied, s.floored, s.piled) > _OFTEN
    }
    block = [name for name, signs in weighed.items() if signs.close and not signs.opposed and name not in marked]
    marked |= {*block, *(name for name, signs in weighed.items() if signs.bounded)}
    odds |= dict.fromkeys(block, sum(odds[name] for name in block) / max(len(block), 1))
    return [
        name
        for name, signs in weighed.items()
        if (
            odds[name] > _SURE
            if signs.rivalled <= _RELATED
            else signs.equal or odds[name] > _DOUBT * (name not in marked)
        )
    ]


def _is_twin(column: Column, results: Sequence[tuple[np.ndarray, float]], y: np.ndarray) -> bool:
    """Whether it, or its being filled in, is a result once more, and follows that more closely than the response."""
    forms = [
        column.missing.astype(float),
        *[column.numbers()] * (column.kind != "categorical" or len(column.levels) == 2),
    ]
    return any(
        abs(own @ result) > max(least, abs(own @ y)) and _beyond(own, result, y) > _TWIN_BEYOND
        for own in map(_scores, forms)
        for result, least in results
    )


def _beyond(own: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """The size of the partial correlation of two sets of scores, given those of the response."""
    left = (1 - (own @ y) ** 2) * (1 - (other @ y) ** 2)
    return float(abs(own @ other - (own @ y) * (other @ y)) / np.sqrt(max(left, _RIDGE / 2)))


def _left_out(table: Table, roles: Roles) -> list[Column]:
    return [column for column in map(table.column, roles.having("outcome")) if column.kind != "text"]


def _rows(sample: Sample) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(len(sample))[:_MOST_ROWS])


def _plainest(table: Table, response: str) -> str:
    """A response such as lwage is compared with others as wage, where the table has that too."""
    sources = (c for c in table.columns if c.kind == "numeric" and c.name != response and response.endswith(c.name))
    return next((c.name for c in sources if rank_correlation(c, table.column(response)) > _SAME), response)


def weigh_columns(table: Table, sample: Sample, response: str, roles: Roles) -> Iterator[tuple[str, Signs]]:
    """The signs of each number or flag that goes with the response, and is not plainly known before it."""
    if (sample.task == "multiclass" and table.column(response).kind == "categorical") or len(sample.variables) < 2:
        return
    rows, plain, names = _rows(sample), _plainest(table, response), [column.name for column in table.columns]
    y, x = table.column(plain).numbers()[rows], sample.x[rows]
    target = _scores(y)
    lines = np.column_stack([_line(variable, x[:, j], target) for j, variable in enumerate(sample.variables)])
    closeness = np.abs(target @ lines)
    nearest = np.argsort(-closeness, kind="stable")[:_MOST_COLUMNS]
    together = np.column_stack([target, lines[:, nearest]])
    precision = np.linalg.inv(together.T @ together + _RIDGE * np.eye(len(nearest) + 1))
    direct = np.abs(precision[0, 1:]) / np.sqrt(precision[0, 0] * np.diag(precision)[1:])
    followers = _may_follow(sample, response, names)
    used = {response, *(variable.column for variable in sample.variables), *roles.having("time")}
    order = [column.name for column in table.columns if column.name in used]
    at, results = order.index(response), [_scores(column.numbers()[rows]) for column in _left_out(table, roles)]
    for k, j in enumerate(nearest):
        variable, known = sample.variables[j], ~np.isnan(x[:, j])
        ordered = variable.kind != "categorical" or len(variable.levels) == 2
        related = closeness[j] >= max(_RELATED, _ERRORS / len(rows) ** 0.5)
        if not (related and ordered and variable.name in followers):
            continue
        name = variable.name
        if not (_is_open(name, roles) or _nearly_equal(x[known, j], y[known])):
            continue
        by_name = _of_name(name, plain, names)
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
                shadowing=max((_beyond(lines[:, j], result, target) for result in results), default=0),
                follows=1 / steps if steps > 0 else 0,
                late=min(at, at + steps) / len(order),
                alone=at in (0, len(order) - 1),
            ),
        )


def _may_follow(sample: Sample, response: str, names: Sequence[str]) -> list[str]:
    """The table's own columns, apart from dates and earlier readings."""
    own = (variable.name for variable in sample.variables if variable.name == variable.column and not variable.is_date)
    baselines = kinship.baselines(response, names)
    return [name for name in own if name not in baselines and not kinship.comes_before(name, response)]


def _is_open(name: str, roles: Roles) -> bool:
    return not (roles.is_fixed(name) or roles.is_planned(name)) and roles.of(name).role == "plain"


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


def _of_name(name: str, response: str, names: Sequence[str]) -> tuple[float, float, float, float, float, float]:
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
    serial, blocked = kinship.stem(name) == kinship.stem(response), kinship.in_one_block(name, response, names)
    return worded, numbered, kindred, serial, blocked, given


def _nearly_equal(x: np.ndarray, y: np.ndarray) -> bool:
    """Centred or standardised values share a scale whatever they measure, and so are not compared."""
    return bool(y.min() >= 0 and np.mean((x - y) ** 2) < _NEARLY_EQUAL * y.var())


def _of_values(x: np.ndarray, y: np.ndarray, is_named: bool) -> tuple[float, float, float, float, float, float, float]:
    (values, counts), grades = np.unique(x, return_counts=True), len(np.unique(y))
    varied = len(values) > 2 and y.std() > 0
    apart = abs(x.mean() - y.mean()) / (x.std() + y.std())
    scaled = varied and (is_named or y.min() >= 0) and min(x.std(), y.std()) / max(x.std(), y.std()) * np.exp(-apart)
    bounded = scaled > _COMPARABLE and max(np.mean(x <= y), np.mean(x >= y)) > _NEARLY_ALL
    lowest, floor = y == y.min(), x == x.min()
    floored = (
        lowest.mean() > 0.05
        and (~lowest).sum() >= _FEWEST
        and floor[lowest].mean() > _NEARLY_ALL
        and floor[~lowest].mean() < 0.85
    )
    pile = x == values[counts.argmax()]
    piled = varied and min(pile.sum(), (~pile).sum()) >= max(_FEWEST, _OFTEN * len(x))
    piled = piled and abs(mid_ranks(y)[pile].mean() - (len(y) + 1) / 2) / (~pile).sum() + 0.5 > _AT_ONE_END
    graded, tied = min(len(values), grades) / max(len(values), grades), varied and np.mean(x == y)
    return float(scaled), graded, _nearly_equal(x, y), float(tied), float(bounded), float(floored), float(piled)
