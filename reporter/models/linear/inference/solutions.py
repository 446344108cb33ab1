"""The reported fits, by statsmodels, to complete and linearly independent terms (terms × rows, the intercept first)."""

import numpy as np

from reporter.models.linear.inference.estimates import Solution, chi_squared_test
from reporter.models.linear.predictor import probabilities
from reporter.results.linear import Summary, TermTest
from reporter.stats.descriptive import one_hot, skewness
from reporter.stats.losses import log_loss
from reporter.stats.newton import newton_steps

QUARTILES = (0, 0.25, 0.5, 0.75, 1)
MOST_ITERATIONS = 60


def least_squares(z: np.ndarray, y: np.ndarray) -> Solution:
    """R's `summary(lm(...))`. AIC and BIC count the residual variance as a parameter, as R does."""
    from statsmodels.regression.linear_model import OLS

    terms, rows = z.shape
    model = OLS(y, z.T, hasconst=True)
    # Left to itself, statsmodels would find the known rank again by decomposing the whole matrix.
    model.df_model, model.df_resid = terms - 1, rows - terms
    fit = model.fit()
    residuals = fit.resid
    with np.errstate(divide="ignore", invalid="ignore"):
        overall = TermTest(statistic=fit.fvalue, df=terms - 1, df_residual=rows - terms, p_value=fit.f_pvalue)
        unit = residuals / residuals.std()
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
            kurtosis=np.mean((unit * unit) ** 2),
            durbin_watson=np.sum(np.diff(unit) ** 2) / rows,
        )
    b, inverse = fit.params[None], fit.normalized_cov_params
    rounding = 1e-10 * y.std() + 1e-14 * np.abs(y).max()
    exact = bool(np.abs(residuals).max() <= rounding)
    if exact:
        b = np.where(np.abs(b) <= rounding, 0, b)
        summary = Summary(df_residual=rows - terms, sigma=0, r2=1, adjusted_r2=1)
    return Solution(b, fit.scale * inverse, inverse, inverse, y - residuals, residuals[None], summary, exact=exact)


def logistic(z: np.ndarray, y: np.ndarray, classes: int) -> Solution:
    """R's `glm(family = binomial)`, or `nnet::multinom` against the first class. Every class must occur.

    statsmodels' own iteration fails or warns under separation, so its score and Hessian drive a damped one here. It
    runs until the likelihood stops rising, which leaves a separated coefficient with an enormous variance.
    """
    from statsmodels.discrete.discrete_model import MNLogit

    codes = y.astype(np.intp)
    model = MNLogit(codes, z.T, hasconst=True, check_rank=False)
    counts = np.bincount(codes)
    start = np.zeros((classes - 1, len(z)))
    start[:, 0] = np.log(counts[1:] / counts[0])
    jitter = 1e-14 * len(y) * np.eye(start.size)

    def losses(b: np.ndarray) -> np.ndarray:
        return log_loss(y, _probabilities(b, z).T, floor=0)

    def loss(b: np.ndarray) -> float:
        return float(losses(b).sum())

    def derivatives(b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(all="ignore"):
            return -model.score(b), jitter - model.hessian(b)

    null = before = loss(start)
    for last in newton_steps(loss, derivatives, start.ravel(), MOST_ITERATIONS):
        # A boundary that gets every row right proves that the likelihood has no maximum.
        separated = bool(losses(last.parameters).max() < np.log(2))
        if separated or (before - last.loss < 5e-11 and np.abs(last.step).max() > 1e-4):
            break
        before = last.loss
    b = last.parameters.reshape(start.shape)
    fitted = _probabilities(b, z)
    residuals = (one_hot(codes, classes).T - fitted)[1:]
    covariance = np.linalg.inv(last.hessian)
    summary = _logistic_summary(0.0 if separated else 2 * last.loss, 2 * null, b, fitted, codes, separated)
    return Solution(b, covariance, covariance, np.linalg.inv(z @ z.T), fitted[1], residuals, summary, separated)


def _probabilities(b: np.ndarray, z: np.ndarray) -> np.ndarray:
    return probabilities(np.vstack([np.zeros(z.shape[1]), b.reshape(-1, len(z)) @ z]))


def _logistic_summary(
    deviance: float, null: float, b: np.ndarray, fitted: np.ndarray, codes: np.ndarray, separated: bool
) -> Summary:
    rows, slopes = len(codes), b.size - len(b)
    residuals = np.sqrt(2 * log_loss(codes, fitted.T, floor=0)) * np.where(codes, 1, -1)
    return Summary(
        df_residual=rows * len(b) - b.size,
        overall=chi_squared_test(max(null - deviance, 0), slopes) if slopes and not separated else None,
        log_likelihood=-deviance / 2,
        aic=deviance + 2 * b.size,
        bic=deviance + np.log(rows) * b.size,
        residual_quantiles=np.quantile(residuals, QUARTILES).tolist() if len(b) == 1 and not separated else (),
        deviance=deviance,
        null_deviance=null,
        pseudo_r2=1 - deviance / null,
    )
