"""Predictions in the response's own units, with 90% intervals calibrated on held-out residuals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter.results.base import Transform
from reporter.study.study import Study
from reporter.study.transforms import SCALES

COVERAGE = 0.9
_ROWS_PER_BAND = 100
_MOST_BANDS = 12
_SMEARING_POINTS = 100


@dataclass(frozen=True, eq=False)
class Conformal:
    """Normalised conformal intervals: the typical error is read off `spreads` by the size of the prediction."""

    centres: np.ndarray
    spreads: np.ndarray
    limits: np.ndarray
    smear: np.ndarray
    transform: Transform | None
    floor: float

    @classmethod
    def learn(cls, study: Study, held: np.ndarray, predicted: np.ndarray) -> "Conformal":
        residuals = study.sample.y[held] - predicted
        rows = len(np.unique(held))
        bands = np.array_split(np.argsort(predicted, kind="stable"), np.clip(rows // _ROWS_PER_BAND, 1, _MOST_BANDS))
        centres = np.array([predicted[band].mean() for band in bands])
        spreads = np.array([np.abs(residuals[band]).mean() for band in bands])
        spreads = np.maximum(spreads, 0.01 * spreads.mean() + 1e-300)
        tail = (1 - COVERAGE) / 2
        # Weibull's plotting positions, k / (n + 1), give exact expected coverage for a new residual.
        limits = np.quantile(residuals / np.interp(predicted, centres, spreads), [tail, 1 - tail], method="weibull")
        smear = np.empty(0)
        if study.response.transform:
            groups = np.array_split(np.sort(residuals), min(_SMEARING_POINTS, len(residuals)))
            smear = np.array([group.mean() for group in groups])
        floor = 0.0 if study.observed[study.plan.train].min() >= 0 else -np.inf
        return cls(centres, spreads, limits, smear, study.response.transform, floor)

    def __call__(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The prediction and its lower and upper limits, from predictions on the scale that was modelled."""
        lower, upper = predicted + np.outer(self.limits, np.interp(predicted, self.centres, self.spreads))
        if self.transform:
            lower, upper = SCALES[self.transform].back(lower), SCALES[self.transform].back(upper)
        point = self.point(predicted)
        return point, np.minimum(np.maximum(lower, self.floor), point), np.maximum(upper, point)

    def point(self, predicted: np.ndarray) -> np.ndarray:
        """Under a transform, Duan's smearing estimate: the mean way back from the prediction plus each residual."""
        if not self.transform:
            return predicted
        back = SCALES[self.transform].back
        total = np.zeros_like(predicted)
        for residual in self.smear:
            total += back(predicted + residual)
        return total / len(self.smear)


def calibrate(study: Study, evaluated: Any) -> Conformal:
    return Conformal.learn(study, evaluated.cv.rows, evaluated.cv.values)
