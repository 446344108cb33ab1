"""Predictions in the response's own units and range, with 90% intervals calibrated on held-out residuals."""

from functools import cached_property

import numpy as np

from reporter.results.base import Number, Part, Transform
from reporter.stats.descriptive import systematic_sample
from reporter.stats.survival import ProportionalHazards
from reporter.study.kinds import Amount, Bounded, Count, Duration, Proportion
from reporter.study.study import Study
from reporter.study.transforms import SCALES

COVERAGE = 0.9
_TAIL = (1 - COVERAGE) / 2
_ROWS_PER_BAND = 100
_MOST_BANDS = 12
_SMEARING_POINTS = 100


class Conformal(Part):
    """Normalised conformal intervals: the typical error is read off `spreads` by the size of the prediction.

    Predictions lie from `low` to `high`, and limits no lower than `floor`. For a bounded kind, errors are first divided
    by the root of its variance function, at least `margin` from the bounds. `exposure` is the usual one, and `whole`
    says that totals are whole numbers. A duration's limits are instead the quantiles of its curve, from `hazard`.
    """

    centres: tuple[float, ...] = ()
    spreads: tuple[float, ...] = ()
    limits: tuple[float, ...] = ()
    smear: tuple[float, ...] = ()
    transform: Transform | None = None
    floor: Number = None
    low: Number = None
    high: Number = None
    margin: float = 0
    variance_power: float = 0
    exposure: float = 1
    whole: bool = False
    detection_limit: float = 0
    hazard: tuple[float, ...] = ()

    @classmethod
    def learn(cls, study: Study, held: np.ndarray, predicted: np.ndarray) -> "Conformal":
        sample, kind = study.sample, study.sample.kind
        if isinstance(kind, Duration):
            return cls(low=0, high=kind.horizon, hazard=kind.reference.cumulative)
        bare = cls(
            transform=study.response.transform,
            floor=0 if study.observed[study.plan.train].min() >= 0 else None,
            low=kind.range[0],
            high=kind.range[1],
            detection_limit=(study.response.censoring and study.response.censoring.limit) or 0,
            margin=kind.margin if isinstance(kind, Bounded) else 0,
            variance_power=kind.variance_power if isinstance(kind, Amount) else int(isinstance(kind, Proportion)),
            exposure=1 if sample.exposure is None else np.median(sample.exposure),
            whole=isinstance(kind, Count) or (isinstance(kind, Proportion) and sample.exposure is not None),
        )
        rows = len(np.unique(held))
        if sample.weights is not None:
            chosen = systematic_sample(sample.weights[held], np.argsort(sample.y[held] - predicted))
            held, predicted = held[chosen], predicted[chosen]
        exposure = 1 if sample.exposure is None else sample.exposure[held]
        predicted = bare._clipped(predicted)
        residuals, size = (sample.y[held] - predicted) / bare._deviation(predicted, exposure), predicted * exposure
        bands = np.array_split(np.argsort(size, kind="stable"), np.clip(rows // _ROWS_PER_BAND, 1, _MOST_BANDS))
        centres = [size[band].mean() for band in bands]
        spreads = np.array([np.abs(residuals[band]).mean() for band in bands])
        spreads = np.maximum(spreads, 0.01 * spreads.mean() + 1e-300)
        # Weibull's plotting positions, k / (n + 1), give exact expected coverage for a new residual.
        limits = np.quantile(residuals / np.interp(size, centres, spreads), [_TAIL, 1 - _TAIL], method="weibull")
        groups = np.array_split(np.sort(residuals), min(_SMEARING_POINTS, len(residuals))) if bare.transform else []
        learned = {"centres": centres, "spreads": spreads, "limits": limits, "smear": [part.mean() for part in groups]}
        return bare.model_copy(update={name: tuple(map(float, values)) for name, values in learned.items()})

    def __call__(
        self, predicted: np.ndarray, exposure: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The prediction and its lower and upper limits, from predictions on the scale that was modelled.

        Given each row's exposure these are totals. Otherwise they are rates, with the limits of the usual exposure.
        """
        point, size = self.point(predicted), self.exposure if exposure is None else exposure
        if self.hazard:
            lower, upper = (self._curves.quantile(point, share) for share in (_TAIL, 1 - _TAIL))
            return point, np.minimum(lower, point), np.maximum(upper, point)
        centre = self._clipped(predicted)
        spread = np.interp(centre * size, self.centres, self.spreads) * self._deviation(centre, size)
        limits = centre + np.outer(self.limits, spread)
        if self.transform:
            limits = SCALES[self.transform].back(limits)
        lower, upper = self._clipped(limits) * size
        lower = np.minimum(lower if self.floor is None else np.maximum(lower, self.floor), point * size)
        upper = np.maximum(upper, point * size)
        if self.detection_limit:
            # The residuals say nothing of how far below the limit a value lies.
            lower, upper = np.where(lower < self.detection_limit, 0, lower), np.maximum(upper, self.detection_limit)
        if self.whole and (exposure is not None or self.exposure == 1):
            # The whole numbers between the limits, and at least those on either side of the prediction.
            lower = np.minimum(np.ceil(lower), np.floor(point * size))
            upper = np.maximum(np.floor(upper), np.ceil(point * size))
        return (point, lower / size, upper / size) if exposure is None else (point * size, lower, upper)

    def point(self, predicted: np.ndarray) -> np.ndarray:
        """Under a transform, Duan's smearing estimate: the mean way back from the prediction plus each residual."""
        if not self.transform:
            return self._clipped(predicted)
        back = SCALES[self.transform].back
        total = np.zeros_like(predicted)
        for residual in self.smear:
            total += back(predicted + residual)
        return total / len(self.smear)

    @cached_property
    def _curves(self) -> ProportionalHazards:
        return ProportionalHazards(self.hazard, self.high or 0)

    def _clipped(self, values: np.ndarray) -> np.ndarray:
        return values if self.low is None else np.clip(values, self.low, self.high)

    def _deviation(self, mean: np.ndarray, exposure: np.ndarray | float) -> np.ndarray | float:
        if not self.variance_power:
            return 1
        room = 1 if self.high is None else np.maximum(self.high - mean, self.margin)
        return np.sqrt(np.maximum(mean, self.margin) ** self.variance_power * room / np.maximum(exposure, 1e-300))
