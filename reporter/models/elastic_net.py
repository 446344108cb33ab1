"""The elastic net: R's `cv.glmnet(alpha = 0.5)`."""

from pydantic import Field

from reporter.models.family import Fit, Request
from reporter.models.shrinkage.paths import ElasticNet
from reporter.models.shrinkage.tuning import PenaltyParameters, fit_penalised


class Parameters(PenaltyParameters):
    alpha: float = Field(default=0.5, ge=0, le=1)


def fit(request: Request) -> Fit:
    return fit_penalised(request, ElasticNet(request.parameters.alpha))
