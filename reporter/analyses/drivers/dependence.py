"""Which predictors move together, and so are shuffled together."""

from dataclasses import dataclass

import numpy as np

from reporter.analyses.first_look.correlation import STRONG, correlations
from reporter.stats.descriptive import normal_scores
from reporter.study.sample import Sample

_LEVEL_PRIOR_ROWS = 10


@dataclass(frozen=True, eq=False)
class Dependence:
    """The original columns, by position in `names`, over some rows.

    `variables` holds each column's positions in the sample. `correlations` among them, and their `relevance` to the
    response, are of normal scores of ranks; a factor's levels are ranked by their response.
    """

    names: tuple[str, ...]
    variables: tuple[tuple[int, ...], ...]
    correlations: np.ndarray
    relevance: np.ndarray

    @classmethod
    def of(cls, sample: Sample) -> "Dependence":
        members: dict[str, list[int]] = {}
        for j, variable in enumerate(sample.variables):
            members.setdefault(variable.column, []).append(j)
        firsts = [positions[0] for positions in members.values()]
        response = _response_scores(sample)
        scores = np.column_stack([_column_scores(sample, j, response) for j in firsts])
        among = correlations(np.where(np.isnan(sample.x[:, firsts]), np.nan, scores))
        variables = tuple(map(tuple, members.values()))
        return cls(tuple(members), variables, among, np.linalg.norm(scores.T @ response, axis=1))

    def groups(self) -> list[list[int]]:
        """Every column in one group. The one most related to the response leads, and takes those that move with it."""
        order = np.argsort(-self.relevance, kind="stable")
        free, groups = np.ones(len(order), dtype=bool), []
        for lead in order.tolist():
            if free[lead]:
                free[lead] = False
                close = order[(free & (np.abs(self.correlations[lead]) >= STRONG))[order]].tolist()
                free[close] = False
                groups.append([lead, *close])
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
