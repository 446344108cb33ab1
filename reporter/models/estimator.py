"""A user's scikit-learn estimator as a model family."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reporter.models import protocol
from reporter.models.protocol import Fit, Predict, Request, Skipped, cross_fit, from_folds
from reporter.results.model import PlainResult
from reporter.stats.descriptive import one_hot
from reporter.study.encodings.filling import Filling
from reporter.study.kinds import Classes
from reporter.study.sample import Sample


@dataclass(frozen=True)
class Estimator:
    """Fits clones of `template` to filled predictors, with one 0/1 column for each level of an unordered factor."""

    template: Any
    Parameters = protocol.Parameters

    def fit(self, request: Request) -> Fit:
        if isinstance(request.training.sample.kind, Classes) and not hasattr(self.template, "predict_proba"):
            raise Skipped("no_probabilities")
        result = PlainResult(parameters={"estimator": type(self.template).__name__})
        return from_folds(request.training, *cross_fit(request, partial(_learn, self.template)), result)


def _learn(template: Any, sample: Sample, seed: int) -> Predict:
    from sklearn.base import clone

    model = clone(template)
    # An unseeded estimator would draw from the caller's global random state, and differ from run to run.
    unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, seed))
    filling = Filling.learn(sample)
    if isinstance(sample.kind, Classes):
        model.fit(dummy_coded(filling, sample.x), sample.y.astype(np.intp))
        return partial(_probabilities, model, filling, len(sample.classes))
    model.fit(dummy_coded(filling, sample.x), sample.y)
    return partial(_values, model, filling)


def dummy_coded(filling: Filling, x: np.ndarray) -> np.ndarray:
    """Filled values, with a 0/1 column for each level of an unordered factor."""
    columns = [
        one_hot(values, len(variable.levels)) if variable.kind == "categorical" else values
        for variable, values in zip(filling.variables, filling.apply(x).T, strict=True)
    ]
    return np.column_stack(columns)


def _values(model: Any, filling: Filling, x: np.ndarray) -> np.ndarray:
    return np.asarray(model.predict(dummy_coded(filling, x)), dtype=np.float64).reshape(len(x))


def _probabilities(model: Any, filling: Filling, classes: int, x: np.ndarray) -> np.ndarray:
    probabilities = np.zeros((len(x), classes))
    probabilities[:, model.classes_] = model.predict_proba(dummy_coded(filling, x))
    return probabilities
