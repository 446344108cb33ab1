"""Weighted least squares within fixed units and in time order, of a quantity or a working response."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import block_diag

from reporter.models.inference.autoregression import LOG_PRIOR, PROCESSES, Order
from reporter.models.inference.layout import Units, sweep
from reporter.models.linear.shrinkage.problem import independent_terms

# Beyond this many rows × terms², the process of the errors is chosen from the residuals alone.
MOST_AVERAGED_WORK = 2e7
# Beyond this many rows few processes have any weight, so only a shortlist that suits the residuals is fitted in full.
MOST_ROWS_UNDER_ALL, SHORTLIST = 1000, 8
# A process is plausible within this much of the highest log likelihood. A faint drift under noise can seldom be ruled
# out, so it counts only if it passes a one-sided test at 5%, any other at 1%, and the faintest never.
PLAUSIBLE = np.array([2.7 if ratio > 0.5 else 1.35 if ratio > 0.1 else 0 for _, ratio in PROCESSES])
# A term keeps its average variance unless a plausible process gives it this many times more. At 1.5, a test at 5% finds
# a trend in 7.3% of random walks.
UNSAFE_EXCESS = 1.2
FEWEST_IN_SERIES = 3
# Processes are fitted together, in batches of about so many cells.
BATCH_CELLS = 2e5


@dataclass(frozen=True, eq=False)
class WorkingFit:
    """`coefficients` are responses × `kept` terms. `root` and `residuals` are weighted and whitened.

    Fits under several processes of the errors are stacked along a first axis.
    """

    kept: np.ndarray
    coefficients: np.ndarray
    covariance: np.ndarray
    bread: np.ndarray
    root: np.ndarray
    residuals: np.ndarray
    df: int
    log_likelihood: np.ndarray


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
    del unit
    table = np.delete(table, np.setdiff1d(np.arange(len(terms)), kept), axis=0)
    solve = partial(_least_squares, kept=kept, prior=prior[kept], df=free - len(kept))
    plain = solve(table * np.sqrt(weights), weights=weights)
    if order is None or not plain.residuals.any():
        return plain

    periods = next((units for units in absorbed if units.times is not None), None)
    whitened = partial(_whitened, order, weights, np.ones(rows) if sampling is None else sampling, periods)
    levels = series if series in absorbed else everyone

    def under(which: np.ndarray, solver: partial[WorkingFit], free: Units, tried: np.ndarray) -> Iterator[np.ndarray]:
        """The likelihoods, coefficients and covariances under these of the processes."""
        batches = np.array_split(which, min(int(tried.size * len(which) / BATCH_CELLS) + 1, len(which)))
        fits = (whitened(solver, free, tried, PROCESSES[batch]) for batch in batches)
        summaries = ((fit.log_likelihood, fit.coefficients, fit.covariance) for fit in fits)
        return map(np.concatenate, zip(*summaries, strict=True))

    def fitted(process: np.intp) -> WorkingFit:
        fit = whitened(solve, levels, table, PROCESSES[[process]])
        return replace(fit, **{name: own[0] for name, own in vars(fit).items() if name not in ("kept", "df")})

    which, left = np.arange(len(PROCESSES)), (plain.residuals / np.sqrt(weights))[None]
    alone = partial(_least_squares, kept=kept[:0], prior=prior[:0], df=plain.df)
    if rows * len(table) ** 2 > MOST_AVERAGED_WORK:
        # Free levels for series of a row or two would hide nearly all rows from the choice.
        own = series if series and series.size >= FEWEST_IN_SERIES else levels
        return fitted(np.argmax(LOG_PRIOR + next(under(which, alone, own, left))))
    if rows > MOST_ROWS_UNDER_ALL:
        which = np.argsort(-next(under(which, alone, levels, left)))[:SHORTLIST]
    likelihoods, means, covariances = under(which, solve, levels, table)
    return _averaged(fitted(which[np.argmax(LOG_PRIOR[which] + likelihoods)]), which, likelihoods, means, covariances)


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
    table: np.ndarray, kept: np.ndarray, prior: np.ndarray, df: int, weights: np.ndarray | float = 1
) -> WorkingFit:
    """Of a table that is already weighted, or of a stack of them. The likelihood is the restricted one."""
    root, responses = table[..., : len(kept), :], table[..., len(kept) :, :]
    information = root @ root.mT + np.diag(prior)
    bread = np.linalg.inv(information)
    coefficients = responses @ root.mT @ bread
    residuals = (responses[..., :1, :] - coefficients[..., :1, :] @ root)[..., 0, :]
    # Pearson's statistic is ruled by a few rows of tiny weight, so squares count in proportion to their weights.
    variance = np.sum(weights * residuals**2, axis=-1) / np.mean(weights) / max(df, 1)
    log_likelihood = -(np.linalg.slogdet(information)[1] + df * np.log(variance + 1e-300)) / 2
    return WorkingFit(kept, coefficients, variance[..., None, None] * bread, bread, root, residuals, df, log_likelihood)


def _whitened(
    order: Order,
    weights: np.ndarray,
    sampling: np.ndarray,
    periods: Units | None,
    solve: partial[WorkingFit],
    levels: Units,
    table: np.ndarray,
    processes: np.ndarray,
) -> WorkingFit:
    """Generalised least squares, with a free level for each of `levels`. Kish's design effect allows for `sampling`."""
    whitened, spreads = order.whiten(np.vstack([table, np.ones(len(weights))]), weights / sampling, processes)
    whitened *= np.sqrt(sampling)
    table, constant = whitened[:, :-1], whitened[:, -1:]
    if periods and np.ptp(weights):
        # Weighted means of periods hand each series a changing part of the others' levels, which goes out again here.
        scale = np.sqrt(sampling) / spreads[:, None]
        table -= scale * periods.means(table / scale, scale**2).take(periods.labels, axis=-1)
    sizes = levels.totals(constant**2)
    table -= constant * (levels.totals(table * constant) / sizes).take(levels.labels, axis=-1)
    fit, effect = solve(table), np.mean(sampling**2) / sampling.mean() ** 2
    volume = np.log(spreads).sum(axis=1) + np.log(sizes).sum(axis=(1, 2)) / 2
    # Fixed periods use up one series' worth of rows. Were those counted, the processes with most noise would win.
    volume *= (fit.df + len(fit.kept)) / max(len(weights) - levels.count, 1)
    return replace(fit, covariance=effect * fit.covariance, log_likelihood=(fit.log_likelihood - volume) / effect)


def _averaged(
    best: WorkingFit, which: np.ndarray, likelihoods: np.ndarray, means: np.ndarray, covariances: np.ndarray
) -> WorkingFit:
    """The mean and variance of the mixture over the processes `which`, with the likeliest fit's residuals.

    A trend's variance differs so much between processes that no average is safe: a random walk looks like a trend
    around a steady level. Such a term takes its widest variance among the processes that the data do not rule out.
    """
    logs = LOG_PRIOR[which] + likelihoods
    posterior = np.exp(logs - logs.max())
    posterior /= posterior.sum()
    mean = np.tensordot(posterior, means, 1)
    apart = means[:, 0] - mean[0]
    covariance = np.tensordot(posterior, covariances, 1) + (apart.T * posterior) @ apart
    variances = covariances.diagonal(axis1=1, axis2=2)
    excess = variances[likelihoods >= likelihoods.max() - PLAUSIBLE[which]].max(axis=0) / (
        covariance.diagonal() + 1e-300
    )
    stretch = np.sqrt(np.where(excess > UNSAFE_EXCESS, excess, 1))
    covariance *= np.outer(stretch, stretch)
    return replace(best, coefficients=mean, covariance=covariance)
