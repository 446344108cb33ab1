"""The share of the response's variation that predictors account for, alone and together, by least squares.

These shares screen, choose and order. Every claim rests on the regressions instead.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special
from scipy.linalg import lapack

from reporter.analyses.associations.predictors import Predictor
from reporter.models.inference.layout import find_layout
from reporter.models.nesting import some_rows
from reporter.stats.descriptive import kurtosis, normal_scores, one_hot, skewness
from reporter.study.study import Study

_MOST_ROWS = 5000
_MOST_LEVELS = 30
# A number gets a bend for each so many rows, up to two.
_ROWS_PER_BEND = 30
# Beyond this skewness or kurtosis a few rows would hold most of the variation, so ranks stand for the values. An
# exponential distribution has 2 and 9, and Student's with six degrees of freedom has 0 and 6.
_SKEWED, _HEAVY = 1.5, 6
_ORDERINGS = 16


@dataclass(frozen=True, eq=False)
class Variance:
    """On the sample's `rows`. `response` is centred, weighted by `roots` and scaled to a sum of squares of 1."""

    rows: np.ndarray
    response: np.ndarray
    roots: np.ndarray
    _terms: dict[Predictor, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, seed: int) -> "Variance":
        sample, layout = study.sample, find_layout(study)
        rows = np.arange(len(sample))
        weights = np.ones(len(rows)) if sample.row_weights is None else sample.row_weights
        if layout.periods and layout.copied:
            rows, weights = layout.periods.of_units(rows), layout.periods.totals(weights)
        chosen = some_rows(len(rows), _MOST_ROWS, seed)
        rows, weights = rows[chosen], weights[chosen]
        y = sample.y[rows]
        target = sample.kind.pick(
            {"multiclass": sample.kind.columns, "ordinal": _tamed, "binary": _tamed, "regression": _tamed}
        )(y)
        target = target.reshape(len(rows), -1)
        roots = np.sqrt(weights / weights.sum())[:, None]
        centred = roots * (target - np.average(target, axis=0, weights=weights))
        return cls(rows, centred / (np.linalg.norm(centred) or 1), roots)

    def terms(self, predictor: Predictor) -> np.ndarray:
        """An orthonormal basis for it."""
        if predictor not in self._terms:
            self.replace(predictor, predictor.values)
        return self._terms[predictor]

    def replace(self, predictor: Predictor, values: np.ndarray) -> None:
        """From now on these values stand for it: its variation within units, say."""
        raw = self.roots * _basis(predictor, values[self.rows])
        raw -= (raw.T @ self.roots * self.roots.T).T
        sizes, axes = np.linalg.eigh(raw.T @ raw)
        kept = sizes > 1e-9 * sizes.max(initial=0)
        self._terms[predictor] = raw @ (axes[:, kept] / np.sqrt(sizes[kept]))

    def width(self, predictor: Predictor) -> int:
        return self.terms(predictor).shape[1]

    def gain(self, predictor: Predictor, given: Collection[Predictor] = ()) -> float:
        """The rise in R², less what so many terms would add by chance."""
        gained, terms, left, df = self._step(predictor, given)
        return max(gained - terms * left / df, 0)

    def share(self, predictor: Predictor) -> float:
        """Its gain alone, from all its levels however many: the adjusted R² of a one-way analysis of variance."""
        if len(predictor.levels) <= _MOST_LEVELS:
            return self.gain(predictor)
        codes = np.unique(np.nan_to_num(predictor.values[self.rows], nan=-1), return_inverse=True)[1]
        sums = np.array([np.bincount(codes, own) for own in (self.roots * self.response).T])
        left = 1 - np.sum(sums**2 / np.maximum(np.bincount(codes, self.roots[:, 0] ** 2), 1e-300))
        return max(1 - float(left) * (len(codes) - 1) / max(len(codes) - codes.max() - 1, 1), 0)

    def p_value(self, predictor: Predictor, given: Collection[Predictor] = ()) -> float:
        """The F test of that rise, for independent rows."""
        gained, terms, left, df = self._step(predictor, given)
        outputs = max(self.response.shape[1] - 1, 1)
        return float(special.fdtrc(terms * outputs, df * outputs, gained / terms / (left / df))) if terms else 1

    def residuals(self, predictors: Sequence[Predictor], values: np.ndarray | None = None) -> np.ndarray:
        """Of the response, or of other `values` for each of the sample's rows, which may be straight in raw numbers."""
        z = np.hstack([self.roots, *map(self.terms, predictors), *(self._line(p) for p in predictors if p.is_number)])
        y = self.response if values is None else self.roots * values[self.rows, None]
        return y - z @ np.linalg.lstsq(z, y)[0]

    def bends(self, predictor: Predictor, given: Collection[Predictor]) -> float:
        """The p-value of a number's bends, beside its straight line and the straight lines of others."""
        lines = [self._line(p) if p.is_number else self.terms(p) for p in given if p is not predictor]
        z = np.hstack([*lines, self._line(predictor), self.terms(predictor)])
        gains, terms = _gains(z.T @ z, z.T @ self.response), self.width(predictor) - 1
        df, outputs = max(len(z) - z.shape[1], 1), max(self.response.shape[1] - 1, 1)
        ratio = gains[-terms - 1 :].sum() / max(terms, 1) / max((1 - gains.sum()) / df, 1e-300)
        return float(special.fdtrc(terms * outputs, df * outputs, ratio)) if terms > 0 else 1

    def _line(self, predictor: Predictor) -> np.ndarray:
        values = predictor.values[self.rows, None]
        line = self.roots * np.nan_to_num(values - np.nanmean(values))
        line -= self.roots * (self.roots.T @ line)
        return line / (np.linalg.norm(line) or 1)

    def importance(self, predictors: Sequence[Predictor]) -> dict[Predictor, float]:
        """Each one's mean gain over orders of entry (Lindeman, Merenda and Gold, 1980), from a sample of them."""
        if not predictors:
            return {}
        z = np.hstack([self.terms(p) for p in predictors])
        owners = np.repeat(np.arange(len(predictors)), [self.width(p) for p in predictors])
        gram, cross = z.T @ z, z.T @ self.response
        random, total = np.random.default_rng(0), np.zeros(len(predictors))
        for _ in range(_ORDERINGS):
            places = random.permutation(len(predictors))[owners]
            for order in (np.argsort(places, kind="stable"), np.argsort(-places, kind="stable")):
                gains = _gains(gram[np.ix_(order, order)], cross[order])
                total += np.bincount(owners[order], gains, len(predictors))
        chance = (1 - total.sum() / (2 * _ORDERINGS)) / max(len(z) - 1 - len(owners), 1)
        return {p: max(total[k] / (2 * _ORDERINGS) - chance * self.width(p), 0) for k, p in enumerate(predictors)}

    def _step(self, predictor: Predictor, given: Collection[Predictor]) -> tuple[float, int, float, int]:
        z, terms = np.hstack([self.terms(p) for p in (*given, predictor)]), self.width(predictor)
        gains = _gains(z.T @ z, z.T @ self.response)
        df = max(len(z) - 1 - z.shape[1], 1)
        return float(gains[len(gains) - terms :].sum()), terms, max(1 - float(gains.sum()), 1e-12), df


def _gains(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Sequential sums of squares. The small ridge lets an aliased term add nothing."""
    if not len(gram):
        return np.zeros(0)
    factor = np.linalg.cholesky(gram + 1e-7 * np.eye(len(gram)))
    return (lapack.dtrtrs(factor, cross, lower=True)[0] ** 2).sum(axis=1)


def is_long_tailed(values: np.ndarray) -> bool:
    return bool(np.ptp(values)) and (abs(skewness(values)) > _SKEWED or kurtosis(values) > _HEAVY)


def _tamed(values: np.ndarray) -> np.ndarray:
    return normal_scores(values) if is_long_tailed(values) else values


def _basis(predictor: Predictor, values: np.ndarray) -> np.ndarray:
    """Indicators of the commonest levels, or a broken line. A gap, or a borrowed level, is at the average."""
    if values.ndim > 1:
        return np.hstack([_basis(predictor, column) for column in values.T])
    known = ~np.isnan(values) & ~np.isin(values, [predictor.levels.index(level) for level in predictor.borrowed])
    if not known.any():
        return np.zeros((len(values), 1))
    if predictor.levels and predictor.form != "ordered":
        _, codes, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        seen = one_hot(np.argsort(np.argsort(-counts))[codes], min(len(counts), _MOST_LEVELS))
    else:
        line = _tamed(values[known])
        line = (line - line.mean()) / (line.std() or 1)
        bends = min(len(line) // _ROWS_PER_BEND, 2)
        knots = np.quantile(line, np.arange(1, bends + 1) / (bends + 1))
        seen = np.array([line, *(np.maximum(line - knot, 0) for knot in knots)]).T
    basis = np.zeros((len(values), seen.shape[1]), order="F")
    basis[known] = seen - seen.mean(axis=0)
    return basis
