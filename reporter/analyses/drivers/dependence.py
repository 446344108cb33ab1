"""Which predictors move together, and so are shuffled together."""

import numpy as np

from reporter.analyses.first_look.correlation import STRONG, correlations
from reporter.stats.descriptive import normal_scores
from reporter.study.sample import Sample

_LEVEL_PRIOR_ROWS = 10

# The names of some of the table's own columns. A date is one column, and has several variables.
Group = list[str]


def correlated_groups(sample: Sample) -> list[Group]:
    """Every column in one group. The one most related to the response leads, and takes those that move with it.

    Correlations are of the normal scores of a column's first variable; a factor's levels are ranked by their response.
    """
    columns = np.array([variable.column for variable in sample.variables], object)
    firsts, response = np.sort(np.unique(columns, return_index=True)[1]), _response_scores(sample)
    scores = np.column_stack([_column_scores(sample, j, response) for j in firsts])
    among = correlations(np.where(np.isnan(sample.x[:, firsts]), np.nan, scores))
    order = np.argsort(-np.linalg.norm(scores.T @ response, axis=1), kind="stable")
    free, groups = np.ones(len(order), dtype=bool), []
    for lead in order.tolist():
        if free[lead]:
            free[lead] = False
            close = order[(free & (np.abs(among[lead]) >= STRONG))[order]].tolist()
            free[close] = False
            groups.append(columns[firsts[[lead, *close]]].tolist())
    return groups


def _normal_scores(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    scores = np.zeros(len(values))
    if present.any() and np.ptp(values[present]):
        found = normal_scores(values[present])
        scores[present] = (found - found.mean()) / found.std()
    return scores


def _response_scores(sample: Sample) -> np.ndarray:
    if sample.task == "regression":
        return _normal_scores(sample.y)[:, None]
    indicators = sample.kind.target(sample.y)
    return indicators - indicators.mean(axis=0)


def _column_scores(sample: Sample, j: int, response: np.ndarray) -> np.ndarray:
    values, variable = sample.x[:, j].copy(), sample.variables[j]
    present = ~np.isnan(values)
    if variable.kind == "categorical" and len(variable.levels) > 2 and present.any():
        codes = values[present].astype(np.intp)
        totals = np.column_stack([np.bincount(codes, part[present]) for part in response.T])
        means = totals / (np.bincount(codes) + _LEVEL_PRIOR_ROWS)[:, None]
        values[present] = (means @ np.linalg.svd(totals, full_matrices=False)[2][0])[codes]
    return _normal_scores(values)
