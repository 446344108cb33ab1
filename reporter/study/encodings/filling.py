"""Filling missing values and lumping rare levels, learned from training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.study.sample import Sample, Variable, by_variable

MAX_LEVELS = 50
MISSING_LEVEL = "(missing)"
OTHER_LEVEL = "(other)"
# The rows in which no flag of a set of dummies is 1.
NO_FLAG_LEVEL = "(none)"
# Fewer rows than this would give "(missing)" a wild effect, so they join the commonest level.
_MISSING_LEVEL_ROWS = 5


@dataclass(frozen=True, eq=False)
class Filling:
    """Replays on any rows what was learned from the training rows.

    `variables` lists the levels after recoding: those that training never saw are gone, and there are at most
    MAX_LEVELS plus "(missing)". `gaps` holds the positions of the numeric and ordered variables that were filled in
    training, so that a model can add indicators for them. Filling serves prediction; it distorts inference.
    """

    variables: tuple[Variable, ...]
    fills: np.ndarray
    recodings: dict[int, np.ndarray]
    gaps: tuple[int, ...]

    @classmethod
    def learn(cls, sample: Sample) -> "Filling":
        """A number or ordered level is filled with the median; an unordered factor gets a level for missing."""
        variables, recodings = list(sample.variables), {}
        (fills, counts), least = _medians(sample.x), max(_MISSING_LEVEL_ROWS, sample.min_count)
        for j, variable in enumerate(sample.variables):
            if variable.kind == "numeric":
                continue
            values = sample.x[:, j]
            seen = values[~np.isnan(values)]
            if variable.kind == "categorical":
                variables[j], recodings[j], fills[j] = _learn_factor(variable, seen, len(sample) - len(seen) >= least)
            else:
                variables[j], recodings[j] = _learn_ordered(variable, seen)
                fills[j] = np.floor(np.median(recodings[j][seen.astype(np.intp)])) if len(seen) else 0
        gaps = (j for j in np.flatnonzero(counts < len(sample)).tolist() if variables[j].kind != "categorical")
        return cls(tuple(variables), fills, recodings, tuple(gaps))

    def apply(self, x: np.ndarray) -> np.ndarray:
        """A complete copy of `x`, with factors as positions in the levels of `variables`."""
        filled = np.where(np.isnan(x), self.fills, x)
        for j in self.recodings:
            filled[:, j] = self.apply_to(j, x[:, j])
        return filled

    def apply_to(self, j: int, values: np.ndarray) -> np.ndarray:
        """The same for one variable."""
        if (recoding := self.recodings.get(j)) is None:
            return np.where(np.isnan(values), self.fills[j], values)
        return np.append(recoding, self.fills[j])[np.where(np.isnan(values), len(recoding), values).astype(np.intp)]


def _medians(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, or 0, and its number of values. Sorting blocks is several times quicker than nanmedian."""
    medians, counts = np.zeros(x.shape[1]), np.zeros(x.shape[1], np.intp)
    for block, ordered in by_variable(x) if len(x) else ():
        ordered.sort()
        counts[block] = count = len(x) - np.isnan(ordered).sum(axis=1)
        medians[block] = np.take_along_axis(ordered, np.column_stack([count - 1, count]) // 2, axis=1).mean(axis=1)
    return np.where(counts, medians, 0), counts


def _learn_factor(variable: Variable, seen: np.ndarray, often_missing: bool) -> tuple[Variable, np.ndarray, int]:
    """Beyond MAX_LEVELS the rarest levels share "(other)". An unseen level joins it, or else the commonest."""
    incomplete = often_missing or not len(seen)
    counts = np.bincount(seen.astype(np.intp), minlength=max(1, len(variable.levels)))
    kept = np.flatnonzero(counts)
    lumped = len(kept) > MAX_LEVELS
    if lumped:
        named = counts * [level != OTHER_LEVEL for level in variable.levels]
        kept = np.sort(np.argsort(-named, kind="stable")[: MAX_LEVELS - 1])
    levels = [variable.levels[code] for code in kept] + [OTHER_LEVEL] * lumped + [MISSING_LEVEL] * incomplete
    commonest = int(np.argmax(counts[kept])) if len(kept) else 0
    recoding = np.full(len(counts), len(kept) if lumped else commonest)
    recoding[kept] = np.arange(len(kept))
    return replace(variable, levels=tuple(levels)), recoding, len(levels) - 1 if incomplete else commonest


def _learn_ordered(variable: Variable, seen: np.ndarray) -> tuple[Variable, np.ndarray]:
    """An unseen level joins the nearest one that was seen."""
    kept = np.unique(seen).astype(np.intp) if len(seen) else np.zeros(1, np.intp)
    recoding = np.searchsorted((kept[:-1] + kept[1:]) / 2, np.arange(len(variable.levels)))
    return replace(variable, levels=tuple(variable.levels[code] for code in kept)), recoding
