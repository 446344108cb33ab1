"""A fitted model's predictions for the training, held-out and test rows."""

from dataclasses import dataclass

import numpy as np

from reporter.models.protocol import Fit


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
