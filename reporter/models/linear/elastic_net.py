"""The elastic net: R's `cv.glmnet(alpha = 0.5)`."""

from pydantic import Field

from reporter.models.linear.shrinkage.paths import ElasticNet
from reporter.models.linear.shrinkage.tuning import PenaltyParameters, fit_penalised
from reporter.models.protocol import Fit, Request


class Parameters(PenaltyParameters):
    alpha: float = Field(default=0.5, ge=0, le=1)


def fit(request: Request) -> Fit:
    return fit_penalised(request, ElasticNet(request.parameters.alpha))
