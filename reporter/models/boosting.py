"""Gradient boosting with XGBoost."""

from functools import partial

import numpy as np
import xgboost

from reporter.models import family
from reporter.models.family import Fit, Request, cross_fit, from_folds
from reporter.results.trees import BoostingResult
from reporter.study.sample import Sample


class Parameters(family.Parameters):
    rounds: int = 300


def fit(request: Request) -> Fit:
    final, by_fold = cross_fit(request, partial(_learn, request.parameters.rounds))
    return from_folds(request.training, final, by_fold, BoostingResult())


def _learn(rounds: int, sample: Sample, seed: int) -> family.Predict:
    settings = {"eta": 0.05, "max_depth": 5, "subsample": 0.8, "colsample_bytree": 0.8, "nthread": 1, "seed": seed}
    if sample.classes:
        settings |= {"objective": "multi:softprob", "num_class": len(sample.classes)}
    return partial(_predict, xgboost.train(settings, xgboost.DMatrix(sample.x, sample.y, nthread=1), rounds))


def _predict(booster: xgboost.Booster, x: np.ndarray) -> np.ndarray:
    return booster.inplace_predict(x).astype(np.float64)
