"""The LASSO: R's `cv.glmnet(alpha = 1)`."""

from reporter.models.family import Fit, Request
from reporter.models.shrinkage.paths import ElasticNet
from reporter.models.shrinkage.tuning import PenaltyParameters as Parameters
from reporter.models.shrinkage.tuning import fit_penalised

__all__ = ["Parameters", "fit"]


def fit(request: Request) -> Fit:
    return fit_penalised(request, ElasticNet(alpha=1.0))
