"""XGBoost's objective for each kind of response, and the way back from what it predicts."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from reporter.models.linear.predictor import Link
from reporter.results.base import Part
from reporter.stats.survival import ProportionalHazards
from reporter.study.kinds import Amount
from reporter.study.sample import Sample

# For a skewed quantity: the spread grows with the mean, and zeros are allowed.
TWEEDIE_POWER = 1.4
# Single precision rounds a very sure probability to 1, and so its complement to 0.
SMALLEST_PROBABILITY = 1e-6


class Output(Part):
    """Trees add to the margin `start`. A number is `centre` + `scale` × XGBoost's prediction.

    A hazard ratio becomes the restricted mean of the curves with the cumulative `hazard` up to the horizon `scale`,
    at the log risk `centre`. A score becomes the chances of ordered classes by the `cuts` between them.
    """

    form: Literal["number", "event", "classes", "ordered", "hazard"] = "number"
    start: tuple[float, ...] = (0.0,)
    centre: float = 0
    scale: float = 1
    hazard: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()

    def __call__(self, predicted: np.ndarray) -> np.ndarray:
        predicted = predicted.astype(np.float64)
        if self.form == "number":
            return self.centre + self.scale * predicted.reshape(-1)
        if self.form == "hazard":
            return self._curves.restricted_mean(log_risks(predicted))
        if self.form == "ordered":
            shares = Link(name="cumulative_logit", cuts=self.cuts)(predicted.reshape(1, -1))
        elif self.form == "event":
            shares = np.column_stack([1 - predicted, predicted])
        else:
            shares = predicted.reshape(-1, len(self.start))
        shares = np.maximum(shares, SMALLEST_PROBABILITY)
        return shares / shares.sum(axis=1, keepdims=True)

    def margin(self, rows: int) -> np.ndarray:
        return np.tile(np.array(self.start, np.float32), (rows, 1))

    @cached_property
    def _curves(self) -> ProportionalHazards:
        return ProportionalHazards(self.hazard, self.scale, self.centre)


def log_risks(hazard_ratios: np.ndarray) -> np.ndarray:
    return np.log(np.clip(hazard_ratios.reshape(-1).astype(np.float64), 1e-30, 1e30))


Objective = tuple[dict[str, Any], np.ndarray, Output]


def objective(sample: Sample, log_scale: bool, ordered: bool) -> Objective:
    """XGBoost's parameters, the labels, and the way back. Numbers are scaled for single precision."""
    by_kind = {
        "quantity": _multiplied if log_scale else _added,
        "count": _multiplied,
        "amount": _multiplied,
        "proportion": _proportion,
        "duration": _cox,
        "binary": _event,
        "ordinal": _ordered if ordered else _classes,
        "multiclass": _classes,
    }
    return sample.kind.pick(by_kind)(sample)


def _added(sample: Sample) -> Objective:
    output = Output(centre=sample.prior(), scale=float(sample.y.std()) or 1)
    return {"objective": "reg:squarederror"}, (sample.y - output.centre) / output.scale, output


def _multiplied(sample: Sample) -> Objective:
    power = sample.kind.variance_power if isinstance(sample.kind, Amount) else TWEEDIE_POWER
    named = {1: {"objective": "count:poisson", "max_delta_step": 0.3}, 2: {"objective": "reg:gamma"}}
    parameters = named.get(power, {"objective": "reg:tweedie", "tweedie_variance_power": power})  # type: ignore[call-overload]
    output = Output(scale=float(sample.prior()) or 1)
    return parameters, sample.y / output.scale, output


def _proportion(sample: Sample) -> Objective:
    scale = sample.kind.range[1]
    share = np.clip(sample.prior() / scale, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    return {"objective": "reg:logistic"}, sample.y / scale, Output(start=(np.log(share / (1 - share)),), scale=scale)


def _cox(sample: Sample) -> Objective:
    """The booster brings the gradients, so XGBoost's own objective only has to turn a score into a hazard ratio."""
    return {"objective": "survival:cox"}, np.ones(len(sample)), Output(form="hazard")


def _event(sample: Sample) -> Objective:
    return {"objective": "binary:logistic"}, sample.y, Output(form="event", start=np.diff(_log_shares(sample)).tolist())


def _ordered(sample: Sample) -> Objective:
    """The booster brings the gradients, so XGBoost's own objective only has to leave the score as it is."""
    return {"objective": "reg:squarederror"}, sample.y, Output(form="ordered")


def _classes(sample: Sample) -> Objective:
    parameters = {"objective": "multi:softprob", "num_class": len(sample.classes)}
    return parameters, sample.y, Output(form="classes", start=_log_shares(sample).tolist())


def _log_shares(sample: Sample) -> np.ndarray:
    return np.log(sample.prior())
