"""A user's scikit-learn estimator as a model family."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reporter.models import protocol
from reporter.models.protocol import Fit, Predict, Request, Skipped, cross_fit, from_folds
from reporter.results.model import PlainResult
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Sample


@dataclass(frozen=True)
class Estimator:
    """Fits clones of `template` to filled predictors, with one 0/1 column for each level of an unordered factor."""

    template: Any
    Parameters = protocol.Parameters

    def fit(self, request: Request) -> Fit:
        if request.training.sample.classes and not hasattr(self.template, "predict_proba"):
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
    model.fit(_matrix(filling, sample.x), sample.y.astype(np.intp) if sample.classes else sample.y)
    return partial(_predict, model, filling, len(sample.classes))


def _matrix(filling: Filling, x: np.ndarray) -> np.ndarray:
    columns = [
        values[:, None] == np.arange(len(variable.levels)) if variable.kind == "categorical" else values[:, None]
        for variable, values in zip(filling.variables, filling.apply(x).T, strict=True)
    ]
    return np.hstack(columns, dtype=np.float64)


def _predict(model: Any, filling: Filling, classes: int, x: np.ndarray) -> np.ndarray:
    if not classes:
        return np.asarray(model.predict(_matrix(filling, x)), dtype=np.float64).reshape(len(x))
    probabilities = np.zeros((len(x), classes))
    probabilities[:, model.classes_] = model.predict_proba(_matrix(filling, x))
    return probabilities
