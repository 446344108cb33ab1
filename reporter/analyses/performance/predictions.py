"""A fitted model's predictions for the training, held-out and test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.analyses.performance.conformal import Conformal
from reporter.models.protocol import Fit
from reporter.study.study import Study


@dataclass(frozen=True, eq=False)
class Predicted:
    """Predictions, on the scale that was modelled, for `rows`: positions in the study's sample."""

    rows: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Evaluated:
    """`cv` joins the folds in order, so a row appears once in each repeat. `train` may be a sample of a large table."""

    fit: Fit
    train: Predicted
    cv: Predicted
    test: Predicted | None
    study: Study

    @cached_property
    def conformal(self) -> Conformal:
        """For a response of numbers. Uses the cross-validated residuals, so the test rows can check the coverage."""
        return Conformal.learn(self.study, self.cv.rows, self.cv.values)

    def point(self, predicted: np.ndarray) -> np.ndarray:
        """Predictions in the response's own units and range."""
        if self.study.response.transform:
            return self.conformal.point(predicted)
        return np.clip(predicted, *self.study.sample.kind.range)
