"""The reported fits, by statsmodels, to complete and linearly independent terms (terms × rows, the intercept first)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from statsmodels.regression.linear_model import OLS, OLSResults

from reporter.models.inference.covariance import are_clusters, survey_covariance
from reporter.models.inference.estimates import NORMAL_DF, chi_squared_test, f_test
from reporter.models.inference.layout import Units
from reporter.models.linear.families.base import Maximum, maximise
from reporter.models.linear.families.censored import Cox
from reporter.models.linear.families.choice import family_of, fit_family
from reporter.models.linear.families.glm import Generalised
from reporter.results.linear import Summary, TermTest
from reporter.stats.descriptive import kurtosis, skewness
from reporter.study.kinds import Amount
from reporter.study.sample import Sample

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False)
class Solution:
    """One maximum-likelihood fit to standardised terms.

    `parameters` are the coefficients, output by output, and then any others of the family. Their `covariance` is
    usually the inverse information times the dispersion. `inverse` is (Z′Z)⁻¹. `maximum` is None for least squares.
    `weights` are a generalised linear model's working weights.
    """

    parameters: np.ndarray
    covariance: np.ndarray
    inverse: np.ndarray
    residuals: np.ndarray
    summary: Summary
    df: float
    completely_separated: bool = False
    exact: bool = False
    maximum: Maximum | None = None
    weights: np.ndarray | None = None


def solve(z: np.ndarray, sample: Sample, like: Solution | None = None) -> Solution:
    """A likelihood starts from the solution of a `like` problem: another imputation of the same terms."""
    start = like.maximum.parameters if like and like.maximum and not like.completely_separated else None
    plain = family_of(sample) == "gaussian" and sample.row_weights is None
    return least_squares(z, sample.y) if plain else maximum_likelihood(z, sample, start)


def least_squares(z: np.ndarray, y: np.ndarray) -> Solution:
    """R's `summary(lm(...))`. AIC and BIC count the residual variance as a parameter, as R does."""
    terms, rows = z.shape
    model = OLS(y, z.T, hasconst=True)
    # Left to itself, statsmodels would find the known rank again by decomposing the whole matrix.
    model.df_model, model.df_resid = terms - 1, rows - terms
    # Its own `fit` takes a singular value decomposition too. The triangle of a QR decomposition is all that is needed.
    triangle = np.asarray(np.linalg.qr(np.vstack([z, y]).T, mode="r"))[:terms]
    root = solve_triangular(triangle[:, :-1], np.eye(terms))
    fit = OLSResults(model, solve_triangular(triangle[:, :-1], triangle[:, -1]), root @ root.T)
    residuals = fit.resid
    with np.errstate(divide="ignore", invalid="ignore"):
        overall = TermTest(statistic=fit.fvalue, df=terms - 1, df_residual=rows - terms, p_value=fit.f_pvalue)
        summary = Summary(
            df_residual=rows - terms,
            overall=overall if terms > 1 else None,
            log_likelihood=fit.llf,
            aic=-2 * fit.llf + 2 * (terms + 1),
            bic=-2 * fit.llf + np.log(rows) * (terms + 1),
            residual_quantiles=np.quantile(residuals, QUARTILES).tolist(),
            sigma=fit.scale**0.5,
            r2=fit.rsquared,
            adjusted_r2=fit.rsquared_adj,
            skewness=skewness(residuals),
            kurtosis=kurtosis(residuals),
            durbin_watson=np.sum(np.diff(residuals) ** 2) / fit.ssr,
        )
    b, inverse = fit.params, fit.normalized_cov_params
    rounding = 1e-10 * y.std() + 1e-14 * np.abs(y).max()
    exact = bool(np.abs(residuals).max() <= rounding)
    if exact:
        b = np.where(np.abs(b) <= rounding, 0, b)
        summary = Summary(df_residual=rows - terms, sigma=0, r2=1, adjusted_r2=1)
    return Solution(b, fit.scale * inverse, inverse, residuals, summary, rows - terms, exact=exact)


def maximum_likelihood(z: np.ndarray, sample: Sample, start: np.ndarray | None = None) -> Solution:
    """Any other family, or weighted rows. A survey's covariance is design-based, as in R's `survey::svyglm`."""
    fit = fit_family(z, sample, start=start)
    likelihood, parameters = fit.likelihood, fit.parameters.copy()
    dispersion, separated = likelihood.dispersion(parameters), likelihood.separates(parameters)
    residuals, weights = likelihood.working(parameters)
    covariance = fit.bread * (1 if dispersion is None else dispersion)
    df = NORMAL_DF if dispersion is None else likelihood.sample_size - len(z)
    if survey := sample.weight_kind == "survey":
        # Where no sampling units are named, the rows' own groups are those.
        psus = Units.of((), sample.units if sample.psus is None else sample.psus)
        psus = psus if sample.psus is not None or are_clusters(psus) else Units((), np.arange(len(sample)))
        strata = np.zeros(psus.count) if sample.strata is None else psus.of_units(sample.strata)
        covariance, free = survey_covariance(psus.totals(fit.bread @ likelihood.scores(parameters)), strata)
        # R has no test when the terms outnumber the design's degrees of freedom. One term at a time still has them.
        df = free + 1 - len(z) if free >= len(z) else max(free, 1)
    if isinstance(likelihood, Generalised) and sample.kind.link == "log":
        parameters[0] += np.log(likelihood.unit)
    return Solution(
        parameters=parameters,
        covariance=covariance,
        inverse=np.linalg.inv(z @ z.T),
        residuals=residuals[0],
        summary=_summary(fit, dispersion, separated),
        df=df,
        completely_separated=separated,
        maximum=fit,
        weights=weights if isinstance(likelihood, Generalised) and not survey else None,
    )


def _summary(fit: Maximum, dispersion: float | None, separated: bool) -> Summary:
    """The null model keeps a negative binomial's α, as in R. A survey's likelihood is no basis for tests or AIC."""
    likelihood, sample = fit.likelihood, fit.likelihood.sample
    loss, null = 0.0 if separated else fit.loss, maximise(replace(likelihood, z=likelihood.z[:1])).loss
    slopes, size = fit.coefficients[:, 1:].size, likelihood.sample_size
    count = len(fit.parameters) - (likelihood.name == "cox")
    found: dict[str, Any] = {"df_residual": round(size * likelihood.outputs - count)}
    units = 1.0
    if isinstance(likelihood, Generalised):
        units = likelihood.unit ** (2 - sample.kind.variance_power) if isinstance(sample.kind, Amount) else 1
        found["dispersion"] = dispersion and dispersion * units
        found["theta"] = 1 / likelihood.alpha if likelihood.alpha else None
        if likelihood.name in ("binomial", "poisson", "negative_binomial") and not separated:
            residuals = likelihood.distribution.resid_dev(likelihood.observed[0], likelihood.means(fit.parameters))
            found["residual_quantiles"] = np.quantile(residuals, QUARTILES).tolist()
    if isinstance(likelihood, Generalised) or sample.classes:
        found |= {"deviance": 2 * loss * units, "null_deviance": 2 * null * units, "pseudo_r2": 1 - loss / null}
    if sample.weight_kind == "survey":
        return Summary(**found)
    gain = max(2 * (null - loss), 0)
    if slopes and not separated:
        by_f = dispersion and f_test(gain / dispersion / slopes, slopes, found["df_residual"])
        found["overall"] = by_f or chi_squared_test(gain, slopes)
    if dispersion is None:
        highest = -loss
        if isinstance(likelihood, Generalised) and not sample.classes:
            highest = likelihood.log_likelihood(fit.parameters)
        count += likelihood.name == "negative_binomial"
        size = likelihood.weights @ likelihood.ended if isinstance(likelihood, Cox) else size
        found |= {"log_likelihood": highest, "aic": 2 * (count - highest), "bic": np.log(size) * count - 2 * highest}
    return Summary(**found)
