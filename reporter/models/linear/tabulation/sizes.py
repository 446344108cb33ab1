"""Coefficients as sizes that a reader can picture: over a realistic step, and on the response's own scale."""

from dataclasses import dataclass

import numpy as np

from reporter.results.base import Transform
from reporter.results.linear import Scale
from reporter.stats.rounding import round_step
from reporter.study.sample import Sample
from reporter.study.transforms import SCALES


@dataclass(frozen=True)
class EffectScale:
    """How a change in the linear predictor reads. `typical` is the mean response on the scale that is modelled."""

    scale: Scale
    transform: Transform | None = None
    typical: float = 0.0

    @classmethod
    def of(cls, sample: Sample, transform: Transform | None) -> "EffectScale":
        if sample.kind.link == "logit":
            return cls("odds_ratio", "logit")
        if sample.kind.link == "log":
            per: Scale = "mean_ratio" if sample.exposure is None else "rate_ratio"
            return cls(sample.kind.pick({"duration": "hazard_ratio", "count": per, "amount": per}))
        if transform is None:
            return cls("difference")
        if transform in ("log", "log10"):
            return cls("percent", transform)
        return cls("percent_at_typical", transform, float(sample.y.mean()))

    def response(self, values: np.ndarray) -> np.ndarray:
        """Values of the linear predictor in the response's units, or as probabilities."""
        return SCALES[self.transform].back(values) if self.transform else values

    def size(self, change: np.ndarray) -> np.ndarray:
        if self.scale == "difference":
            return change
        if self.scale.endswith("ratio"):
            return np.exp(np.minimum(change, 700))
        return 100 * (self.response(self.typical + change) / self.response(np.array(self.typical)) - 1)


def realistic_step(values: np.ndarray) -> float:
    """The interquartile range, rounded to 1, 2 or 5 times a power of ten. With two values, their difference.

    Where the middle half of the values are all equal, the standard deviation stands in, but whole numbers step by at
    least 1.
    """
    seen = values[:: max(1, len(values) // 50_000)]
    seen = np.sort(seen[~np.isnan(seen)])
    if not len(seen) or seen[0] == seen[-1]:
        return 1.0
    if np.count_nonzero(np.diff(seen)) == 1:
        return float(seen[-1] - seen[0])
    spread = seen[len(seen) * 3 // 4] - seen[len(seen) // 4] or seen.std()
    step = round_step(spread, nearest=True)
    return max(step, 1.0) if (seen == np.round(seen)).all() else step
