"""A fitted regression, and what can be asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from reporter.models.inference.estimates import Wald
from reporter.models.inference.frame import Frame
from reporter.models.inference.imputation import FEWEST_IMPUTATIONS
from reporter.models.inference.layout import Units
from reporter.models.inference.separation import wald_correction
from reporter.models.inference.stages import Stage, fit_stages
from reporter.models.inference.terms import Key, Spline
from reporter.models.linear.predictor import Link
from reporter.models.nesting import some_rows
from reporter.study.study import Study

MOST_STANDARDISED_ROWS = 5_000
MOST_INTERACTION_TERMS = 40
# Rows × terms² of the refit that tests an interaction.
MOST_INTERACTION_WORK = 2e8
INTERACTION = "interaction"
SEPARATED_SHARE = 0.15

# Terms to give every row, for some keys: a row of `Regression.basis`, or a mean of such rows.
Scenario = Mapping[Key, np.ndarray]


@dataclass(frozen=True, eq=False)
class Regression:
    """`rows` are the positions in the study's sample that were fitted.

    A variable is known by its position in the sample. What the model adds has a name: "trend", "season", "units:…"
    for fixed effects, "missing:…" for the gaps of a variable that could not be imputed, and "interaction". `trend` and
    `season` are the keys that play those parts. `columns` has each key's values in all the sample's rows.
    `stands_for` weights the fitted rows, where rare classes were kept whole and the others sampled.
    """

    frame: Frame
    stages: dict[Units | None, Stage]
    rows: np.ndarray
    columns: dict[Key, np.ndarray]
    study: Study
    trend: Key | None = None
    season: Key | None = None
    stands_for: np.ndarray | None = None
    _averaged: dict[tuple[Stage, bool], tuple[np.ndarray, ...]] = field(default_factory=dict, init=False)

    @cached_property
    def _row_weights(self) -> np.ndarray:
        weights = self.frame.sample.row_weights if self.stands_for is None else self.stands_for
        return np.ones(len(self.rows)) if weights is None else weights

    def _eta(self, stage: Stage) -> np.ndarray:
        """Sampling by class moves only the intercepts of a logistic model, and by a known amount."""
        if self.stands_for is None:
            return stage.first.eta
        logs = np.zeros(self.outputs + 1)
        logs[self.frame.sample.y.astype(np.intp)] = np.log(self.stands_for)
        return stage.first.eta + (logs[1:] - logs[0])[:, None]

    @cached_property
    def estimated(self) -> frozenset[Key]:
        """The keys that are not aliased, and the fixed effects that were absorbed."""
        own = [block.key for block in self.frame.blocks if self.stages[block.level].estimated[block.terms].any()]
        return frozenset(own + [units.key for stage in self.stages.values() for units in stage.first.absorbed])

    @property
    def included(self) -> tuple[int, ...]:
        return tuple(sorted(key for key in self.estimated if isinstance(key, int)))

    @property
    def _finest(self) -> Stage:
        return next(iter(self.stages.values()))

    @property
    def outputs(self) -> int:
        return len(self._finest.coefficients)

    @property
    def inverse_link(self) -> Link:
        return self._finest.first.link

    @cached_property
    def doubtful_rows(self) -> float:
        """For classes, how many rows a draw from the fitted probabilities would put in the wrong one."""
        y = self.frame.sample.y.astype(np.intp)
        return float(np.sum(1 - self.inverse_link(_with_first_class(self._finest.first.eta))[np.arange(len(y)), y]))

    @property
    def separates(self) -> bool:
        """Whether those are fewer than the coefficients, and a small part of what they are with no predictor."""
        counts, fitted = np.bincount(self.frame.sample.y.astype(np.intp)), self.outputs * len(self._finest.first.terms)
        return bool(self.doubtful_rows < min(fitted, SEPARATED_SHARE * counts @ (1 - counts / counts.sum())))

    def basis(self, key: Key, values: np.ndarray) -> np.ndarray:
        """The key's terms at these values, values × terms. A missing value gets the average, which is zero."""
        coding = self.frame.block(key).coding
        assert coding is not None
        return coding(np.asarray(values, float))

    def coefficients(self, key: Key) -> np.ndarray:
        """Outputs × terms."""
        return self._stage(key).coefficients[:, self.frame.block(key).terms]

    def units(self, key: Key) -> tuple[int, tuple[str, ...]]:
        """How many independent units the key's estimate rests on, and the columns that name them; none for rows."""
        block = self.frame.block(key)
        holding = (units for units in self.frame.layout.strata if units.holds(self.frame.average[block.terms]))
        level = block.level or (None if block.names else next(holding, None))
        return (level.count, level.columns) if level else (len(self.rows), ())

    def score(self, x: np.ndarray) -> np.ndarray:
        """The linear predictor of any rows, for `inverse_link`, with whatever the model added at its average."""
        parts = (self.coefficients(j) @ np.nan_to_num(self.basis(j, x[:, j])).T for j in self.included)
        return _with_first_class(sum(parts, self._eta(self._finest).mean(axis=1, keepdims=True) + np.zeros(len(x))))

    def contrast(self, key: Key, weights: np.ndarray) -> Wald:
        """Each row of `weights` applied to the key's coefficients in the first output, on the link scale."""
        wald = self._stage(key).uncertainty.combine(self.frame.block(key).terms, np.nan_to_num(weights))
        return _undefined(wald, self._aliased(key, weights))

    def slope(self, key: Key) -> Wald:
        """The straight line of a number or of a caller's term, for each 1 more of it, on the link scale."""
        step = np.diff(self.basis(key, np.array([0, 1])), axis=0)
        return self.contrast(key, step * (np.arange(step.size) == 0))

    def test(self, key: Key, straight: bool = False) -> float:
        """The p-value of all the key's terms or, for a number or an ordered category, of its `straight` line alone."""
        block, stage = self.frame.block(key), self._stage(key)
        terms, fit = block.leading if straight else block.terms, stage.first
        if not len(terms := terms[stage.estimated[terms]]):
            return np.nan
        own, separated = np.flatnonzero(np.isin(fit.terms, terms)), bool(fit.separated[terms].any())
        correction = wald_correction(fit.maximum, own, separated) if fit.maximum else 1
        return stage.uncertainty.p_value(stage.index(terms), correction)

    def with_interaction(self, first: Key, second: Key) -> "Regression | None":
        """With the products of two keys' indicators or straight lines, under the key INTERACTION. None if too many.

        `compare` then carries a change in either key into the products.
        """
        count = len(self.frame.block(first).leading) * len(self.frame.block(second).leading)
        if count > min(MOST_INTERACTION_TERMS, len(self.frame.sample) / 4):
            return None
        products = self.frame.products((first, second), self.frame.matrices)
        frame = self.frame.extended(INTERACTION, products, (first, second))
        return replace(self, frame=frame, stages=fit_stages(frame))

    def interaction(self, first: Key, second: Key) -> float:
        """The p-value of those products, at the level at which they vary. It is quick, as it may sample the rows."""
        frame, (terms, rows) = self.frame, self.frame.matrices[0].shape
        most = max(int(MOST_INTERACTION_WORK / (self.outputs * terms) ** 2), 20 * terms, 2_000)
        if most < rows:
            frame = frame.take(some_rows(rows, most, 0))
        else:
            frame = replace(frame, matrices=list(islice(frame.matrices, FEWEST_IMPUTATIONS)))
        crossed = replace(self, frame=frame).with_interaction(first, second)
        return crossed.test(INTERACTION) if crossed else np.nan

    def compare(
        self,
        scenarios: Sequence[Scenario],
        weights: ArrayLike,
        classes: Sequence[int] | None = None,
        mix: np.ndarray | None = None,
    ) -> Wald:
        """Each row of `weights` applied to the mean responses under `scenarios`, by the delta method.

        This states the estimand, as in R's `marginaleffects::avg_predictions(hypothesis =)`: weights (1, −1, −1, 1) on
        four cells are a difference in differences. Means are over all rows. For classes they are the probability of
        these, by default the last. With `mix`, which weights the outputs, they are on the link scale.
        """
        weights, stage = np.atleast_2d(np.asarray(weights, float)), self._stage(next(iter(scenarios[0])))
        straight = mix is not None or self.frame.sample.kind.link == "identity"
        z, eta, shares = self._averaged_over(stage, straight)
        changes = [self._changed(scenario, z) for scenario in scenarios]
        places = {key: (self._stage(key), self.frame.block(key).terms) for key in changes[0]}
        rest = eta - sum(own.first.coefficients[:, terms] @ z[terms] for own, terms in places.values())
        steps, mean = 1e-4 * np.eye(self.outputs)[:, :, None], partial(_mean, stage.first.link, classes)
        means, gradients = [], []
        for changed in changes:
            scores = rest + sum(own.coefficients[:, terms] @ changed[key] for key, (own, terms) in places.items())
            if straight:
                slopes = np.ones((1, 1)) if mix is None else mix[:, None]
            else:
                slopes = shares * np.array([(mean(scores + step) - mean(scores - step)) / 2e-4 for step in steps])
            means.append(float(slopes[:, 0] @ scores[:, 0]) if straight else mean(scores) @ shares)
            as_they_are = slopes @ z.T
            gradient = {stage: as_they_are.copy()}
            for key, (own, terms) in places.items():
                moved = _summed(changed[key], slopes).T - as_they_are[:, terms]
                gradient.setdefault(own, 0 * as_they_are)[:, terms] += moved
            gradients.append(gradient)
        parts = []
        for own in gradients[0]:
            index = own.index(np.flatnonzero(own.estimated))
            uncertainty = own.uncertainty if straight else own.of_means
            parts.append(uncertainty.combine(index, weights @ [g[own].ravel()[index] for g in gradients]))
        unknown = np.abs(weights) @ [any(np.isnan(new).any() for new in own.values()) for own in scenarios] > 0
        for key in changes[0]:
            moved = weights @ [_summed(changed[key], shares[None])[:, 0] for changed in changes]
            unknown |= self._aliased(key, moved) & (np.abs(weights.sum(axis=1)) < 1e-9)
        return _undefined(_sum(weights @ means, parts), unknown)

    def shares(self, key: Key, a: np.ndarray, b: np.ndarray, mix: np.ndarray) -> dict[Key, float]:
        """Each confounder's part in the gap from rows `a` to rows `b`, on the link scale: Gelbach's decomposition.

        The masks cover the study's sample.
        """
        stage = self._stage(key)
        lower, upper = (self._row_weights * mask[self.rows] for mask in (a, b))
        if not lower.any() or not upper.any():
            return {}
        signs = upper / upper.sum() - lower / lower.sum()
        gaps = mix @ stage.coefficients * (self.frame.average @ signs)
        parts = {block.key: float(gaps[block.terms].sum()) for block in self.frame.blocks if gaps[block.terms].any()}
        parts |= {units.key: float(mix @ own[:, units.labels] @ signs) for units, own in stage.first.absorbed.items()}
        return {other: part for other, part in parts.items() if other != key}

    def _stage(self, key: Key) -> Stage:
        return self.stages[self.frame.block(key).level]

    def _aliased(self, key: Key, weights: np.ndarray) -> np.ndarray:
        """Which contrasts rest on a level that has no estimate. A spline that lost a bend is merely straighter."""
        block = self.frame.block(key)
        lost = ~self._stage(key).estimated[block.terms]
        if isinstance(block.coding, Spline):
            lost[1:] = False
        return np.isnan(weights).any(axis=1) | (np.abs(weights[:, lost]) > 1e-9).any(axis=1)

    def _averaged_over(self, stage: Stage, straight: bool) -> tuple[np.ndarray, ...]:
        """Terms, linear predictors and shares of the rows. The mean of a `straight` function is that of their mean."""
        if (stage, straight) not in self._averaged:
            z, eta, weights = self.frame.matrices[0], self._eta(stage), self._row_weights
            if straight:
                found = z @ weights[:, None] / weights.sum(), eta @ weights[:, None] / weights.sum(), np.ones(1)
            else:
                rows = np.flatnonzero(weights)
                rows = rows[some_rows(len(rows), MOST_STANDARDISED_ROWS, 0)]
                found = z.take(rows, axis=1), eta[:, rows], weights[rows] / weights[rows].sum()
            self._averaged[stage, straight] = found
        return self._averaged[stage, straight]

    def _changed(self, scenario: Scenario, z: np.ndarray) -> dict[Key, np.ndarray]:
        """The terms of each key that the scenario sets, as one column, and the terms × rows of any interaction."""
        changed = {key: np.nan_to_num(terms)[:, None] for key, terms in scenario.items()}
        for block in self.frame.blocks:
            if block.factors and not scenario.keys().isdisjoint(block.factors):
                moved = z.copy()
                for key in scenario:
                    moved[self.frame.block(key).terms] = changed[key]
                (changed[block.key],) = self.frame.products(block.factors, [moved])
        return changed


def _summed(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Terms × rows, or one column that all rows share, summed under each row of `weights`."""
    return terms @ (weights.T if terms.shape[1] > 1 else weights.sum(axis=1)[None])


def _mean(link: Link, classes: Sequence[int] | None, scores: np.ndarray) -> np.ndarray:
    predicted = link(_with_first_class(scores))
    return predicted if predicted.ndim == 1 else predicted[:, [-1] if classes is None else list(classes)].sum(axis=1)


def _sum(estimates: np.ndarray, parts: list[Wald]) -> Wald:
    """Stages are independent, like the strata of an analysis of variance. Degrees of freedom are Satterthwaite's."""
    variances = np.array([part.std_error**2 for part in parts]) + 1e-300
    shares = variances / variances.sum(axis=0)
    return Wald(estimates, np.sqrt(variances.sum(axis=0)), 1 / (shares**2 / [part.df for part in parts]).sum(axis=0))


def _with_first_class(scores: np.ndarray) -> np.ndarray:
    return scores if len(scores) == 1 else np.vstack([np.zeros(scores.shape[1]), scores])


def _undefined(wald: Wald, where: np.ndarray) -> Wald:
    return Wald(np.where(where, np.nan, wald.estimate), np.where(where, np.nan, wald.std_error), wald.df)
