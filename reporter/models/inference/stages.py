"""Fitting level by level: rows within their units, and then units within theirs, as in R's `aov(… + Error())`.

A variable that varies within units is estimated with the units held fixed. One that does not is estimated from the
units' mean residuals (Donald and Lang, 2007), so it has only as many degrees of freedom as there are units.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np

from reporter.models.inference.covariance import Uncertainty
from reporter.models.inference.estimates import Estimates
from reporter.models.inference.frame import Frame
from reporter.models.inference.layout import Units
from reporter.models.inference.stage_plan import Solved, StagePlan
from reporter.parallel import tasks


@dataclass(frozen=True, eq=False)
class Stage:
    """The fits at one level, pooled. `coefficients` also has those of the finer levels, which were an offset here."""

    first: Solved
    estimated: np.ndarray
    coefficients: np.ndarray
    uncertainty: Uncertainty

    @cached_property
    def of_means(self) -> Uncertainty:
        """For standardised means. Fitted shares p̂ are too near 0 and 1: on average p̂(1 − p̂) is short by k/n.

        So the model's variance is widened by n/(n − k), and has n − k degrees of freedom, as under least squares.
        """
        maximum, classical = self.first.maximum, self.uncertainty.classical
        if not (maximum and maximum.likelihood.sample.classes):
            return self.uncertainty
        rows = maximum.likelihood.sample_size
        df = max(rows - len(self.first.terms), 1)
        return replace(self.uncertainty, classical=replace(classical, within=classical.within * rows / df, df=df))

    def index(self, terms: np.ndarray) -> np.ndarray:
        """The positions in `uncertainty` of these terms, output by output."""
        return (np.arange(len(self.coefficients))[:, None] * len(self.estimated) + terms).ravel()


def fit_stages(frame: Frame) -> dict[Units | None, Stage]:
    """Periods come before other units, whose means would otherwise differ by when they were seen."""
    levels = [None, *sorted(frame.layout.fixed, key=lambda units: units.times is None)]
    plans = [StagePlan(frame, level) for level in levels if any(block.level is level for block in frame.blocks)]
    solved = tasks.run([partial(_solve, plans, frame, k) for k in range(len(frame.matrices))], here=True)
    return {plan.level: _pool([own[plan.level] for own in solved]) for plan in plans}


def _solve(plans: list[StagePlan], frame: Frame, imputation: int) -> dict[Units | None, Solved]:
    z = frame.matrices[imputation]
    earlier: dict[Units | None, Solved] = {}
    for plan in plans:
        earlier[plan.level] = plan.between(z, plan.level, earlier) if plan.level else plan.within(z)
    return earlier


def _pool(fits: list[Solved]) -> Stage:
    first = fits[0]
    outputs, size = first.coefficients.shape
    classical = Estimates.pool([fit.coefficients for fit in fits], [fit.covariance for fit in fits], first.df)
    sandwich = reduce(np.add, [(fit.robust or fit).covariance for fit in fits])
    robust = first.robust and replace(first.robust, covariance=sandwich / len(fits))
    estimated = np.bincount(np.concatenate([fit.terms for fit in fits]), minlength=size) == len(fits)
    return Stage(first, estimated, classical.values.reshape(outputs, size), Uncertainty(classical, robust))
