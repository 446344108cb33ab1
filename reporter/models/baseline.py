"""The model to beat: the mean response, or the share of each class."""

from functools import partial

import numpy as np

from reporter.models.protocol import Fit, Parameters, Predict, Request, cross_fit, from_folds
from reporter.results.model import PlainResult
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]


def fit(request: Request) -> Fit:
    return from_folds(request.training, *cross_fit(request, _learn), PlainResult())


def _learn(sample: Sample, seed: int) -> Predict:
    return partial(_constant, sample.prior())


def _constant(value: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.full((len(x), *np.shape(value)), value)
