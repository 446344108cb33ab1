"""Multi-item scales: questions with the same answers that move together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from reporter.analyses.first_look.correlation import correlations
from reporter.study.sample import Variable
from reporter.study.study import Study

_FEWEST_ANSWERS, _MOST_ANSWERS = 4, 11
# Without a theme to vouch for it, a family needs so many questions, and the survey so many rows for each question.
_FEWEST_ITEMS, _ROWS_PER_ITEM = 3, 5
# Nunnally's lowest reliability for exploratory work.
_LEAST_ALPHA = 0.6
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Items:
    """`positions` are in the sample, and `signs` is −1 for a question that runs against the first."""

    names: tuple[str, ...]
    positions: list[int]
    signs: np.ndarray
    alpha: float
    theme: str | None

    def score(self, study: Study) -> np.ndarray:
        """The mean of the answers given, each from its question's own mean, so that a skipped one moves nothing."""
        x = study.sample.x[:, self.positions] * self.signs
        answered = (~np.isnan(x)).sum(axis=1)
        return np.nansum(x - np.nanmean(x, axis=0), axis=1) / np.where(answered, answered, np.nan)


_FOUND: WeakKeyDictionary[Study, list[Items]] = WeakKeyDictionary()


def find_scales(study: Study) -> list[Items]:
    """None unless there are two to rank. Series move together for other reasons."""
    if study not in _FOUND:
        batteries = defaultdict(list)
        for j, variable in enumerate(study.sample.variables if study.series is None else ()):
            if answers := _answers(study, variable, study.sample.x[:_MOST_ROWS, j]):
                batteries[answers].append(j)
        found = [items for battery in batteries.values() if len(battery) > 1 for items in _divide(study, battery)]
        _FOUND[study] = found if len(found) > 1 else []
    return _FOUND[study]


def _answers(study: Study, variable: Variable, values: np.ndarray) -> tuple[object, ...] | None:
    """What tells one rating scale from another: its top answer."""
    if variable.kind == "categorical" or variable.name != variable.column or study.roles.is_cyclic(variable.name):
        return None
    seen = np.unique(values[~np.isnan(values)])
    if not _FEWEST_ANSWERS <= len(seen) <= _MOST_ANSWERS or (seen % 1).any():
        return None
    if variable.levels:
        return variable.levels[-1:]
    # Counts start at 0 and trail off, so numbers pass only if they start at 1, or stop at 10.
    return (seen[-1],) if (seen[0] in (1, 2) and seen[-1] <= 10) or (seen[0] >= 0 and seen[-1] == 10) else None


def _divide(study: Study, battery: list[int]) -> Iterator[Items]:
    """By the dictionary's themes. The rest are cut, by average linkage, into as many as Kaiser's rule finds."""
    variables = [study.sample.variables[j] for j in battery]
    r = np.nan_to_num(correlations(study.sample.x[:_MOST_ROWS, battery]))
    groups: dict[str | int, list[int]] = defaultdict(list)
    for k, variable in enumerate(variables):
        groups[study.table.column(variable.column).theme or 0].append(k)
    rest = groups.pop(0, [])
    if _FEWEST_ITEMS <= len(rest) <= len(study.sample) / _ROWS_PER_ITEM:
        own = r[np.ix_(rest, rest)]
        tree = linkage(np.maximum(1 - np.abs(own), 0)[np.triu_indices(len(rest), 1)], "average")
        for k, label in zip(rest, fcluster(tree, max(np.sum(np.linalg.eigvalsh(own) > 1), 1), "maxclust"), strict=True):
            groups[int(label)].append(k)
    for key, members in groups.items():
        theme, count, own = key if isinstance(key, str) else None, len(members), r[np.ix_(members, members)]
        if count < (2 if theme else _FEWEST_ITEMS):
            continue
        loadings = np.linalg.eigh(own)[1][:, -1]
        signs = np.where(loadings * loadings[0] < 0, -1, 1)
        alpha = count / (count - 1) * (1 - count / (signs @ own @ signs))
        if alpha >= _LEAST_ALPHA:
            yield Items(tuple(variables[k].name for k in members), [battery[k] for k in members], signs, alpha, theme)
