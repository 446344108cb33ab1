"""The LASSO: R's `cv.glmnet(alpha = 1)`."""

from reporter.models.linear.shrinkage.paths import ElasticNet
from reporter.models.linear.shrinkage.tuning import PenaltyParameters as Parameters
from reporter.models.linear.shrinkage.tuning import fit_penalised
from reporter.models.protocol import Fit, Request

__all__ = ["Parameters", "fit"]


def fit(request: Request) -> Fit:
    return fit_penalised(request, ElasticNet(alpha=1.0))
