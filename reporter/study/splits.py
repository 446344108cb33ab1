"""The test split and the folds."""

from dataclasses import dataclass

import numpy as np

from reporter.results.validation import Validation
from reporter.study.sample import Fold


@dataclass(frozen=True, eq=False)
class Plan:
    """`train`, `test` and `units` cover the rows used; `folds` hold positions within `train`."""

    train: np.ndarray
    test: np.ndarray
    folds: tuple[Fold, ...]
    units: np.ndarray
    random: bool
    record: Validation
