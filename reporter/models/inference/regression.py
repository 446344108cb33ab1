"""A fitted explanatory regression, and what can be asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.models.inference.estimates import Wald
from reporter.models.inference.frame import Frame
from reporter.models.inference.layout import Units
from reporter.models.inference.stages import Stage, fit_stages
from reporter.models.inference.terms import Indicators, Key
from reporter.models.linear.predictor import Link
from reporter.models.nesting import some_rows
from reporter.results.linear import FamilyName
from reporter.study.study import Study

MOST_STANDARDISED_ROWS = 5_000
MOST_INTERACTION_TERMS = 40
# Rows × terms² of the refit that tests an interaction.
MOST_INTERACTION_WORK = 2e8


@dataclass(frozen=True, eq=False)
class Regression:
    """`rows` are the positions in the study's sample that were fitted. `screened` says that others chose the variables.

    A variable is known by its position in the sample. What the model adds has a name: "trend", "season", "units:…"
    for units that are held fixed, and "missing:…" for the gaps of a variable that could not be imputed. `trend` and
    `season` are the keys that play those parts. `columns` has each key's values in all the sample's rows.
    `stands_for` weights the fitted rows, where rare classes were kept whole and the others sampled.
    """

    frame: Frame
    stages: dict[Units | None, Stage]
    rows: np.ndarray
    columns: dict[Key, np.ndarray]
    study: Study
    screened: bool = False
    trend: Key | None = None
    season: Key | None = None
    stands_for: np.ndarray | None = None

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
    def _estimated(self) -> list[Key]:
        return [block.key for block in self.frame.blocks if self.stages[block.level].estimated[block.terms].any()]

    @property
    def included(self) -> tuple[int, ...]:
        return tuple(sorted(key for key in self._estimated if isinstance(key, int)))

    @property
    def added(self) -> tuple[str, ...]:
        absorbed = [units.key for stage in self.stages.values() for units in stage.first.absorbed]
        return tuple(dict.fromkeys([key for key in self._estimated if isinstance(key, str)] + absorbed))

    @property
    def separated(self) -> tuple[Key, ...]:
        """The keys whose estimates would be infinite but for a weak prior."""
        return tuple(b.key for b in self.frame.blocks if self.stages[b.level].first.separated[b.terms].any())

    @property
    def imputations(self) -> int:
        return len(self.frame.matrices) if len(self.frame.matrices) > 1 else 0

    @property
    def _finest(self) -> Stage:
        return next(iter(self.stages.values()))

    @property
    def outputs(self) -> int:
        return len(self._finest.coefficients)

    @property
    def family(self) -> FamilyName:
        return self._finest.first.family

    @property
    def link(self) -> str:
        return self.frame.sample.kind.link

    @property
    def inverse_link(self) -> Link:
        return self._finest.first.link

    def values(self, key: Key) -> np.ndarray:
        return self.columns[key]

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

    def contrast(self, key: Key, weights: np.ndarray, output: int | np.ndarray = 0) -> Wald:
        """Each row of `weights` applied to the key's coefficients, on the link scale; of one output or a mix."""
        mix = np.eye(self.outputs)[output] if np.ndim(output) == 0 else np.asarray(output, float)
        stage, weights = self._stage(key), np.atleast_2d(weights)
        wald = stage.uncertainty.combine(stage.index(self.frame.block(key).terms), np.kron(mix, np.nan_to_num(weights)))
        return _undefined(wald, self._aliased(key, weights))

    def test(self, key: Key, straight: bool = False) -> float:
        """The p-value of all the key's terms or, for a number or an ordered category, of its `straight` line alone."""
        block, stage = self.frame.block(key), self._stage(key)
        terms = block.terms[:1] if straight and not isinstance(block.coding, Indicators) else block.terms
        terms = terms[stage.estimated[terms]]
        return stage.uncertainty.p_value(stage.index(terms)) if len(terms) else np.nan

    def interaction(self, first: Key, second: Key) -> float:
        """The p-value of the products of two keys' indicators or straight lines, at the level at which those vary."""
        frame = self._light
        blocks = [frame.block(key) for key in (first, second)]
        a, b = (frame.matrices[0][k.terms if isinstance(k.coding, Indicators) else k.terms[:1]] for k in blocks)
        if len(a) * len(b) > min(MOST_INTERACTION_TERMS, len(frame.sample) / 4):
            return np.nan
        products = (a[:, None] * b).reshape(-1, len(frame.sample))
        frame = frame.extended("interaction", 2 * (products - products.mean(axis=1, keepdims=True)))
        return Regression(frame, fit_stages(frame), self.rows, {}, self.study).test("interaction")

    def difference(self, key: Key, a: np.ndarray, b: np.ndarray, classes: Sequence[int] | None = None) -> Wald:
        """The mean response if every row had the terms `b` for this key, less that with `a`, by the delta method.

        For classes it is the probability of these, by default the last. R's `marginaleffects::avg_comparisons`.
        """
        means, gradients = self._standardise(key, np.array([a, b]), classes)
        wald = self._delta(key, np.diff(means), np.diff(gradients, axis=0))
        return _undefined(wald, self._aliased(key, (b - a)[None]))

    def curve(self, key: Key, weights: np.ndarray, classes: Sequence[int] | None = None) -> Wald:
        """The mean response if every row had these terms for the key, for each row of `weights`."""
        return _undefined(self._delta(key, *self._standardise(key, weights, classes)), np.isnan(weights).any(axis=1))

    def shares(self, key: Key, a: np.ndarray, b: np.ndarray, output: int | np.ndarray = 0) -> dict[Key, float]:
        """Each other key's part in the gap from rows `a` to rows `b`, on the link scale: Gelbach's decomposition.

        The masks cover the study's sample.
        """
        stage = self._stage(key)
        lower, upper = (self._row_weights * mask[self.rows] for mask in (a, b))
        if not lower.any() or not upper.any():
            return {}
        signs = upper / upper.sum() - lower / lower.sum()
        mix = np.eye(self.outputs)[output] if np.ndim(output) == 0 else np.asarray(output, float)
        gaps = mix @ stage.coefficients * (self.frame.average @ signs)
        parts = {block.key: float(gaps[block.terms].sum()) for block in self.frame.blocks if gaps[block.terms].any()}
        parts |= {units.key: float(effects[units.labels] @ signs) for units, effects in stage.first.absorbed.items()}
        return {other: part for other, part in parts.items() if other != key}

    def _stage(self, key: Key) -> Stage:
        return self.stages[self.frame.block(key).level]

    def _aliased(self, key: Key, weights: np.ndarray) -> np.ndarray:
        """Which contrasts rest on a level that has no estimate. A spline that lost a bend is merely straighter."""
        block = self.frame.block(key)
        lost = ~self._stage(key).estimated[block.terms]
        if not isinstance(block.coding, Indicators):
            lost[1:] = False
        return np.isnan(weights).any(axis=1) | (np.abs(weights[:, lost]) > 1e-9).any(axis=1)

    @cached_property
    def _light(self) -> Frame:
        z = self.frame.matrices[0]
        most = max(int(MOST_INTERACTION_WORK / (self.outputs * len(z)) ** 2), 20 * len(z), 2_000)
        return self.frame.take(some_rows(z.shape[1], most, 0)) if most < z.shape[1] else self.frame

    def _standardise(
        self, key: Key, weights: np.ndarray, classes: Sequence[int] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The standardised means, and their gradients in the stage's coefficients."""
        stage, own, sample = self._stage(key), self.frame.block(key).terms, self.frame.sample
        rows = some_rows(len(sample), MOST_STANDARDISED_ROWS, 0)
        if self.link == "identity":
            # The mean of a straight function is the function at the mean.
            z, eta = (sample.mean(v.T)[:, None] for v in (self.frame.matrices[0], stage.first.eta))
            shares = np.ones(1)
        else:
            z, eta = self.frame.matrices[0][:, rows], self._eta(stage)[:, rows]
            shares = self._row_weights[rows]
        shares = shares / shares.sum()
        rest = eta - stage.first.coefficients[:, own] @ z[own]

        def mean(scores: np.ndarray) -> np.ndarray:
            predicted = stage.first.link(_with_first_class(scores))
            return (
                predicted
                if predicted.ndim == 1
                else predicted[:, [-1] if classes is None else list(classes)].sum(axis=1)
            )

        means, gradients = [], []
        for terms in np.nan_to_num(weights):
            scores = rest + (stage.coefficients[:, own] @ terms)[:, None]
            steps = 1e-4 * np.eye(self.outputs)[:, :, None]
            slopes = np.array([(mean(scores + step) - mean(scores - step)) / 2e-4 for step in steps])
            slopes = shares * (np.ones_like(slopes) if self.link == "identity" else slopes)
            gradient = slopes @ z.T
            gradient[:, own] = np.outer(slopes.sum(axis=1), terms)
            means.append(mean(scores) @ shares)
            gradients.append(gradient.ravel())
        return np.array(means), np.array(gradients)

    def _delta(self, key: Key, estimates: np.ndarray, gradients: np.ndarray) -> Wald:
        stage = self._stage(key)
        index = stage.index(np.flatnonzero(stage.estimated))
        wald = stage.uncertainty.combine(index, gradients[:, index])
        return Wald(estimates, wald.std_error, wald.df)


def _with_first_class(scores: np.ndarray) -> np.ndarray:
    return scores if len(scores) == 1 else np.vstack([np.zeros(scores.shape[1]), scores])


def _undefined(wald: Wald, where: np.ndarray) -> Wald:
    return Wald(np.where(where, np.nan, wald.estimate), np.where(where, np.nan, wald.std_error), wald.df)
