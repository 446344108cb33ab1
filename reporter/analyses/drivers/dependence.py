"""How predictors depend on each other: which move together, and how to shuffle one while keeping those ties."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from reporter.analyses.first_look.correlation import STRONG, correlations
from reporter.stats.descriptive import mid_ranks
from reporter.study.sample import Sample

_MOST_STRATA = 40
_LEVEL_PRIOR_ROWS = 10


@dataclass(frozen=True, eq=False)
class Dependence:
    """The original columns, by position in `names`, over some rows.

    `variables` holds each column's positions in the sample. `scores` puts every column on one scale, normal scores of
    its ranks, with 0 where `missing`; a factor's levels are ranked by their response.
    """

    names: tuple[str, ...]
    variables: tuple[tuple[int, ...], ...]
    scores: np.ndarray
    missing: np.ndarray
    response: np.ndarray
    units: int
    _related: dict[tuple[int, int], bool] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: Sample) -> "Dependence":
        members: dict[str, list[int]] = {}
        for j, variable in enumerate(sample.variables):
            members.setdefault(variable.column, []).append(j)
        firsts = [positions[0] for positions in members.values()]
        response = _response_scores(sample)
        scores = np.column_stack([_column_scores(sample, j, response) for j in firsts])
        variables = tuple(tuple(positions) for positions in members.values())
        units = len(np.unique(sample.units))
        return cls(tuple(members), variables, scores, np.isnan(sample.x[:, firsts]), response, units)

    @cached_property
    def correlations(self) -> np.ndarray:
        return correlations(np.where(self.missing, np.nan, self.scores))

    def groups(self) -> list[list[int]]:
        """Every column in one group. The one most related to the response leads, and takes those that move with it."""
        order = np.argsort(-np.linalg.norm(self.scores.T @ self.response, axis=1), kind="stable")
        free, groups = np.ones(len(order), dtype=bool), []
        for lead in order.tolist():
            if free[lead]:
                free[lead] = False
                close = order[(free & (np.abs(self.correlations[lead]) >= STRONG))[order]].tolist()
                free[close] = False
                groups.append([lead, *close])
        return groups

    def related(self, column: int, others: list[int]) -> list[int]:
        """Those of `others` that say something about `column`, along a curve as well as a line."""
        for other in others:
            if (column, other) not in self._related:
                present = ~self.missing[:, column]
                own, basis = self.scores[present, column], self._basis([other])[present]
                explained = np.var(basis @ np.linalg.lstsq(basis, own)[0]) if len(own) else 0
                self._related[column, other] = explained > 0.02 + 2 * basis.shape[1] / self.units
        return [other for other in others if self._related[column, other]]

    def donors(self, column: int, given: list[int], entries: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A permutation of `entries` that only swaps rows for which `given` predict about the same `column`."""
        if not given:
            return random.permutation(len(entries))
        basis = self._basis(given)[entries]
        expected = basis @ np.linalg.lstsq(basis, self.scores[entries, column])[0]
        order = np.lexsort((random.random(len(entries)), expected.round(9)))
        strata = np.arange(len(entries)) * np.clip(self.units // 5, 2, _MOST_STRATA) // len(entries)
        donors = np.empty(len(entries), dtype=np.intp)
        donors[order] = order[np.lexsort((random.random(len(entries)), strata))]
        return donors

    def _basis(self, columns: list[int]) -> np.ndarray:
        """A line for each column, with as many steps as the rows can afford."""
        steps = int(np.clip(self.units // (40 * len(columns)), 0, 12))
        edges = ndtri(np.arange(1, steps + 1) / (steps + 1))
        scores = self.scores[:, columns]
        above = (scores[:, :, None] > edges).reshape(len(scores), -1)
        return np.column_stack([np.ones(len(scores)), scores, above])


def _normal_scores(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    scores = np.zeros(len(values))
    if present.any() and np.ptp(values[present]):
        found = ndtri((mid_ranks(values[present]) - 0.5) / present.sum())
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
