"""Weighted least squares within fixed units and in time order, of a quantity or a working response."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import block_diag

from reporter.models.inference.autoregression import LOG_PRIOR, PROCESSES, Order
from reporter.models.inference.layout import Units, sweep
from reporter.models.linear.shrinkage.problem import independent_terms

# Beyond this many rows × terms², the process of the errors is chosen from the residuals alone.
MOST_AVERAGED_WORK = 2e7
# A process is plausible within this much of the highest log likelihood. A faint drift under noise can seldom be ruled
# out, so it counts only if it passes a one-sided test at 5%, any other at 1%, and the faintest never.
PLAUSIBLE = np.array([2.7 if ratio > 0.5 else 1.35 if ratio > 0.1 else 0 for _, ratio in PROCESSES])
UNSAFE_EXCESS = 1.5


@dataclass(frozen=True, eq=False)
class WorkingFit:
    """`coefficients` are responses × `kept` terms. `root` and `residuals` are weighted and whitened."""

    kept: np.ndarray
    coefficients: np.ndarray
    covariance: np.ndarray
    bread: np.ndarray
    root: np.ndarray
    residuals: np.ndarray
    df: int
    log_likelihood: float

    @property
    def influence(self) -> np.ndarray:
        return self.bread @ (self.root * self.residuals)


def regress(
    terms: np.ndarray,
    responses: np.ndarray,
    weights: np.ndarray,
    absorbed: list[Units],
    prior: np.ndarray,
    order: Order | None = None,
    series: Units | None = None,
    sampling: np.ndarray | None = None,
) -> WorkingFit:
    """The first of `responses` decides the errors; the others are only projected. The intercept is absorbed too.

    Aliased terms are dropped, as are the last ones if they would leave too few degrees of freedom. In `order`, the
    estimate is averaged over PROCESSES by their restricted likelihood, so its covariance allows for not knowing which.
    `sampling` is the survey's part of `weights`, which says nothing of the errors.
    """
    rows, everyone = len(weights), Units((), np.zeros(len(weights), np.intp))
    table = np.vstack([terms, responses])
    sweep(table, weights, [everyone])
    spread = np.sqrt(table[: len(terms)] ** 2 @ weights) + 1e-150
    sweep(table, weights, absorbed)
    free = rows - 1 - sum(units.count - 1 for units in absorbed)
    unit = table[: len(terms)] * np.sqrt(weights) / spread[:, None]
    kept = independent_terms(unit @ unit.T, 1e-9)[: max(free - max(1, free // 10), 0)].astype(np.intp)
    table = np.delete(table, np.setdiff1d(np.arange(len(terms)), kept), axis=0)
    solve = partial(_least_squares, kept=kept, prior=prior[kept], df=free - len(kept))
    plain = solve(table * np.sqrt(weights), weights=weights)
    if order is None or not plain.residuals.any():
        return plain

    periods = next((units for units in absorbed if units.times is not None), None)
    whitened = partial(_whitened, order, weights, np.ones(rows) if sampling is None else sampling, periods)
    levels = series if series in absorbed else everyone
    if rows * len(table) ** 2 > MOST_AVERAGED_WORK:
        alone = partial(_least_squares, kept=kept[:0], prior=prior[:0], df=plain.df)
        residuals = (plain.residuals / np.sqrt(weights))[None]
        tried = [whitened(alone, residuals, series or everyone, process) for process in PROCESSES]
        best = PROCESSES[np.argmax(LOG_PRIOR + [fit.log_likelihood for fit in tried])]
        return whitened(solve, table, levels, best)
    return _averaged([whitened(solve, table, levels, process) for process in PROCESSES])


def regress_labelled(
    labels: np.ndarray,
    terms: np.ndarray,
    response: np.ndarray,
    weights: np.ndarray,
    absorbed: list[Units],
    prior: np.ndarray,
    order: Order | None,
    series: Units | None,
    sampling: np.ndarray | None,
) -> WorkingFit:
    """As `regress`, where the terms marked as `labels` name the series.

    A random walk has no level, so these compare the series' means over the periods seen, less the other terms' part.
    """
    assert order and series
    named, rest = np.flatnonzero(labels), np.flatnonzero(~labels)
    inner = regress(terms[rest], response, weights, [*absorbed, series], prior[rest], order, series, sampling)
    others = terms[rest[inner.kept]]
    left = np.vstack([response - inner.coefficients @ others, others])
    outer = regress(terms[named], left, weights, absorbed, prior[named])
    covariance = block_diag(order.long_run_ratio(outer.residuals) * outer.covariance, inner.covariance)
    carried = np.eye(len(covariance))
    carried[: len(outer.kept), len(outer.kept) :] = -outer.coefficients[1:].T
    return replace(
        inner,
        kept=np.r_[named[outer.kept], rest[inner.kept]],
        coefficients=np.hstack([outer.coefficients[:1], inner.coefficients]),
        covariance=carried @ covariance @ carried.T,
        bread=block_diag(0 * outer.bread, inner.bread),
        root=np.vstack([outer.root, inner.root]),
    )


def no_surer_than(fit: WorkingFit, other: WorkingFit) -> WorkingFit:
    """With variances widened until no term that stands out does so by more than in the `other` fit."""
    if not np.array_equal(fit.kept, other.kept):
        return fit
    own, limit = (np.abs(f.coefficients[0]) / np.sqrt(f.covariance.diagonal() + 1e-300) for f in (fit, other))
    stretch = np.maximum(own / np.maximum(limit, 1), 1)
    return replace(fit, covariance=fit.covariance * np.outer(stretch, stretch))


def _least_squares(
    table: np.ndarray, kept: np.ndarray, prior: np.ndarray, df: int, weights: np.ndarray | float = 1, volume: float = 0
) -> WorkingFit:
    """Of a table that is already weighted. `volume` is the rest of the restricted likelihood's log determinants."""
    root, responses = table[: len(kept)], table[len(kept) :]
    information = root @ root.T + np.diag(prior)
    bread = np.linalg.inv(information)
    coefficients = responses @ root.T @ bread
    residuals = responses[0] - coefficients[0] @ root
    # Pearson's statistic is ruled by a few rows of tiny weight, so squares count in proportion to their weights.
    variance = np.mean(weights * residuals**2) / np.mean(weights) * len(residuals) / max(df, 1)
    log_likelihood = -(volume + np.linalg.slogdet(information)[1] + df * np.log(variance + 1e-300)) / 2
    return WorkingFit(kept, coefficients, variance * bread, bread, root, residuals, df, log_likelihood)


def _whitened(
    order: Order,
    weights: np.ndarray,
    sampling: np.ndarray,
    periods: Units | None,
    solve: partial[WorkingFit],
    table: np.ndarray,
    levels: Units,
    process: tuple[float, float],
) -> WorkingFit:
    """Generalised least squares, with a free level for each of `levels`. Kish's design effect allows for `sampling`."""
    whitened, spreads = order.whiten(np.vstack([table, np.ones(len(weights))]), weights / sampling, process)
    whitened *= np.sqrt(sampling)
    table, constant = whitened[:-1], whitened[-1]
    if periods and np.ptp(weights):
        # Weighted means of periods hand each series a changing part of the others' levels, which goes out again here.
        scale = np.sqrt(sampling) / spreads
        table -= scale * periods.means(table / scale, scale**2)[:, periods.labels]
    sizes = levels.totals(constant**2)
    table -= constant * (levels.totals(table * constant) / sizes)[:, levels.labels]
    fit, effect = (
        solve(table, volume=2 * np.log(spreads).sum() + np.log(sizes).sum()),
        np.mean(sampling**2) / sampling.mean() ** 2,
    )
    return replace(fit, covariance=effect * fit.covariance, log_likelihood=fit.log_likelihood / effect)


def _averaged(fits: list[WorkingFit]) -> WorkingFit:
    """The mean and variance of the mixture, with the likeliest fit's residuals.

    A trend's variance differs so much between processes that no average is safe: a random walk looks like a trend
    around a steady level. Such a term takes its widest variance among the processes that the data do not rule out.
    """
    likelihoods = np.array([fit.log_likelihood for fit in fits])
    logs = LOG_PRIOR + likelihoods
    posterior = np.exp(logs - logs.max())
    posterior /= posterior.sum()
    means = np.array([fit.coefficients for fit in fits])
    mean = np.tensordot(posterior, means, 1)
    apart = means[:, 0] - mean[0]
    covariance = np.tensordot(posterior, [fit.covariance for fit in fits], 1) + (apart.T * posterior) @ apart
    variances = np.array([fit.covariance.diagonal() for fit in fits])
    excess = variances[likelihoods >= likelihoods.max() - PLAUSIBLE].max(axis=0) / (covariance.diagonal() + 1e-300)
    stretch = np.sqrt(np.where(excess > UNSAFE_EXCESS, excess, 1))
    covariance *= np.outer(stretch, stretch)
    return replace(fits[np.argmax(logs)], coefficients=mean, covariance=covariance)
