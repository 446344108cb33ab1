"""Whether the linear model's assumptions hold: collinearity, influential rows, uneven spread and curvature."""

from typing import Any

import numpy as np
from scipy import special

from reporter.models.inference.covariance import leverages
from reporter.models.inference.estimates import chi_squared_test, f_test
from reporter.models.linear.families.base import Maximum
from reporter.models.linear.tabulation.basis import EstimationSample
from reporter.models.linear.tabulation.solutions import Solution
from reporter.results.cells import Cells
from reporter.results.linear import Diagnostics, Inflation, Influence, Proportionality, Residuals
from reporter.study.disclosure.cells import bin_points, cell_means, joined, runs

MOST_INFLUENTIAL = 5
MOST_POINTS = 20_000


def diagnose(estimation: EstimationSample, solution: Solution) -> Diagnostics:
    """Under imputation, of the first completed table."""
    z, sample = estimation.matrices[0], estimation.sample
    inflation = _inflation(estimation, solution.inverse)
    if solution.completely_separated or solution.exact:
        return Diagnostics(inflation=inflation)
    if solution.maximum and solution.weights is None:
        return Diagnostics(inflation=inflation, proportionality=_proportionality(estimation, solution.maximum))
    residuals, weights = solution.residuals, 1 if solution.weights is None else solution.weights
    bread = solution.maximum.bread if solution.maximum else solution.inverse
    variance = np.maximum(weights, 1e-12) * solution.covariance[0, 0] / bread[0, 0]
    leverage = np.clip(weights * leverages(z, bread), 0, 1)
    # A row that has a term to itself is fitted exactly, and R gives it no standardised residual or Cook's distance.
    free = np.where(leverage < 1 - 1e-8, 1 - leverage, np.inf)
    standardised = residuals / np.sqrt(variance * free)
    cooks = standardised**2 * leverage / free / len(z)
    by_influence = np.argsort(-cooks, kind="stable")
    influential = tuple(
        Influence(row=estimation.positions[i], cooks_distance=cooks[i], leverage=leverage[i])
        for i in by_influence[:MOST_INFLUENTIAL]
    )
    if solution.maximum:
        return Diagnostics(inflation=inflation, influential=influential)
    fitted = sample.y - residuals
    scores = (fitted - fitted.mean()) / fitted.std() if len(z) > 1 and np.ptp(fitted) else None
    return Diagnostics(
        inflation=inflation,
        influential=influential,
        far_share=np.mean(np.abs(standardised) > 3),
        residuals=residual_panels(fitted, residuals, standardised, leverage, sample.min_count),
        **({} if scores is None else _spread(z, solution, scores, leverage) | _curvature(z, solution, scores)),
    )


def _inflation(estimation: EstimationSample, inverse: np.ndarray) -> tuple[Inflation, ...]:
    """Fox and Monette's generalised VIF, det(R₁₁) det((R⁻¹)₁₁), to the power 1/df. R's `car::vif` for least squares."""
    z, found = estimation.matrices[0], []
    for j, terms in estimation.blocks().items():
        block = z[terms] - z[terms].mean(axis=1, keepdims=True)
        logs = np.linalg.slogdet(block @ block.T @ inverse[np.ix_(terms, terms)])[1]
        found.append(Inflation(variable=estimation.sample.variables[j].name, vif=np.exp(logs / len(terms))))
    return tuple(sorted(found, key=lambda entry: -entry.vif))


def _proportionality(estimation: EstimationSample, fit: Maximum) -> tuple[Proportionality, ...]:
    """For each variable, the score test that its effect changes over time or from threshold to threshold."""
    if (trend := fit.likelihood.trend_test(fit.parameters)) is None:
        return ()
    variance, found = trend.information - trend.shared @ fit.bread @ trend.shared.T, []
    for j, terms in estimation.blocks().items():
        score = trend.score[terms]
        statistic = score @ np.linalg.pinv(variance[np.ix_(terms, terms)], 1e-8, hermitian=True) @ score
        test = chi_squared_test(max(statistic, 0), len(terms))
        found.append(Proportionality(variable=estimation.sample.variables[j].name, test=test))
    return tuple(found)


def _spread(z: np.ndarray, solution: Solution, fitted: np.ndarray, leverage: np.ndarray) -> dict[str, Any]:
    """Koenker's form of the Breusch–Pagan test, n R² of the squared residuals on the terms: R's `lmtest::bptest`.

    That misses a spread that grows toward both ends of a predictor, which harms intervals most. So a short form of
    White's test also tries the fitted value, its square and the leverage.
    """
    squares = solution.residuals**2
    centred = squares - squares.mean()
    if not centred.any():
        return {}
    per_sum = len(squares) / (centred @ centred)
    pull = z @ centred
    suspects = np.array([fitted, fitted * fitted, leverage / leverage.mean()])
    explained, df = _explained(suspects - suspects.mean(axis=1, keepdims=True), centred)
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    lowest, highest = squares[fitted <= low].mean(), squares[fitted >= high].mean()
    return {
        "heteroscedasticity_p": chi_squared_test(per_sum * (pull @ solution.inverse @ pull), len(z) - 1).p_value,
        "white_p": chi_squared_test(per_sum * explained, df).p_value,
        "spread_ratio": np.sqrt(highest / lowest) if lowest else None,
    }


def _explained(terms: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """The sum of squares of `values` that a few terms explain, and how many of the terms are independent."""
    sizes, directions = np.linalg.eigh(terms @ terms.T)
    real = sizes > 1e-8 * len(values)
    return float(np.sum((directions.T @ (terms @ values))[real] ** 2 / sizes[real])), int(real.sum())


def _curvature(z: np.ndarray, solution: Solution, fitted: np.ndarray) -> dict[str, Any]:
    """Ramsey's RESET, with the square and cube of the fitted values: R's `lmtest::resettest`."""
    residuals, df = solution.residuals, solution.summary.df_residual - 2
    powers = np.array([fitted * fitted, fitted * fitted * fitted])
    explained, count = _explained(powers - powers @ z.T @ solution.inverse @ z, residuals)
    # With one factor alone, the terms already fit any function of the fitted values.
    if not count or df < 1:
        return {}
    share = min(explained / (residuals @ residuals), 1 - 1e-15)
    df += 2 - count
    return {"curvature_p": f_test(share / count / ((1 - share) / df), count, df).p_value, "curvature_share": share}


def residual_panels(
    fitted: np.ndarray, residuals: np.ndarray, standardised: np.ndarray, leverage: np.ndarray, min_count: int
) -> Residuals:
    """R's `plot.lm` from binned counts. The normal plot has the means of runs of ranks, shortest in the tails."""
    rows = len(fitted)
    shown = slice(None, None, -(-rows // MOST_POINTS))
    quantiles = special.ndtri((np.arange(rows) + 0.5) / rows)
    step = np.unique(np.round(10 * quantiles), return_inverse=True)[1]
    run = joined(np.bincount(step), min_count)[step]
    order, band = np.argsort(fitted), runs(rows, min_count, int(np.clip(rows // 25, 2, 16)))
    return Residuals(
        spread=bin_points(fitted[shown], residuals[shown], min_count),
        normal=Cells(
            x=cell_means(run, quantiles).tolist(),
            y=cell_means(run, np.sort(standardised)).tolist(),
            rows=np.bincount(run).tolist(),
        ),
        influence=bin_points(leverage[shown], standardised[shown], min_count),
        far=np.count_nonzero(np.abs(standardised) > 3),
        bin_fitted=cell_means(band, fitted[order]).tolist(),
        bin_residual=cell_means(band, residuals[order]).tolist(),
    )
