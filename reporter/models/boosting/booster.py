"""One XGBoost model, on one thread."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import xgboost

from reporter.models.boosting.cox import PartialLikelihood
from reporter.models.boosting.inputs import ALL_VARIABLES, Columns, Inputs
from reporter.models.boosting.ordinal import CumulativeLogit
from reporter.models.boosting.output import Output, log_risks, objective
from reporter.models.nesting import some_rows
from reporter.stats.survival import ProportionalHazards
from reporter.study.sample import Sample

FEWEST_BINNING_ROWS = 300


@dataclass(frozen=True)
class Setup:
    """The workshop's settings, by default.

    `colsample` is the share of columns for each tree or, with `by_split`, for each split. With `log_scale` the trees
    multiply rather than add. With `subsets` a split can part a factor's levels in any way, not only one from the rest.
    With `paired` the trees also see ratios, products, sums and differences of variables. With `ordered`, ordered
    classes share one score, where otherwise each has trees of its own.
    """

    rounds: int = 300
    eta: float = 0.05
    depth: int = 5
    subsample: float = 0.8
    colsample: float = 0.8
    penalty: float = 1.0
    bins: int = 128
    by_split: bool = False
    log_scale: bool = False
    subsets: bool = False
    paired: bool = False
    ordered: bool = False


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """A fitted model, called with rows laid out like `Sample.x`."""

    saved_as: ClassVar[str] = "boosting"

    inputs: Inputs
    model: xgboost.Booster
    output: Output

    def __call__(self, x: np.ndarray) -> np.ndarray:
        margin = self.output.margin(len(x))
        return self.output(
            self.model.inplace_predict(self.inputs.apply(x), base_margin=margin, validate_features=False)
        )

    def gains(self, variables: int) -> np.ndarray:
        """The loss that each variable's splits remove: XGBoost's total gain, which R calls Gain. A pair's is shared."""
        return np.bincount(np.ravel(self.inputs.owners), self.column_gains().repeat(2) / 2, variables)

    def column_gains(self) -> np.ndarray:
        scores = self.model.get_score(importance_type="total_gain")
        return np.array([scores.get(f"f{k}", 0.0) for k in range(len(self.inputs.owners))])


class Booster:
    """A model in the making. It starts from the best constant, and `advance` adds trees."""

    def __init__(self, sample: Sample, setup: Setup, seed: int, columns: Columns = ALL_VARIABLES) -> None:
        self.sample = sample
        self.inputs, matrix = Inputs.learn(sample, columns if setup.paired else Columns(columns.used))
        aim, label, self.output = objective(sample, setup.log_scale, setup.ordered)
        weights = None if sample.row_weights is None else sample.row_weights / sample.row_weights.mean()
        bins = self._bins(matrix, setup.bins, seed)
        self.rows = xgboost.QuantileDMatrix(
            matrix, label, weight=weights, max_bin=setup.bins, ref=bins, **self._about(matrix)
        )
        self.model = xgboost.Booster(aim | _parameters(setup, seed), [self.rows])
        self.ordered = CumulativeLogit(sample, weights, seed) if self.output.form == "ordered" else None
        self.gradients = PartialLikelihood(sample, weights) if self.output.form == "hazard" else self.ordered
        self.rounds = 0

    def advance(self, rounds: int) -> None:
        for _ in range(rounds):
            self.model.update(self.rows, self.rounds, self.gradients)
            self.rounds += 1

    def finish(self) -> BoostedTrees:
        output = self._output()
        self.model.reset()
        return BoostedTrees(self.inputs, self.model, output)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return BoostedTrees(self.inputs, self.model, self._output())(x)

    def watch(self, x: np.ndarray) -> xgboost.DMatrix:
        """Rows for `predict_watched`, which then needs only the trees added since its last call."""
        matrix = self.inputs.apply(x)
        return xgboost.DMatrix(matrix, **self._about(matrix))

    def predict_watched(self, rows: xgboost.DMatrix) -> np.ndarray:
        return self._output()(self.model.predict(rows, validate_features=False))

    def _bins(self, matrix: np.ndarray, count: int, seed: int) -> xgboost.QuantileDMatrix | None:
        """The quantiles of a sample, stretched to each column's range so that no rare level or value is lost.

        So many rows place each quantile to within about a bin. None if there are not twice as many.
        """
        rows = max(count**2 // 3, FEWEST_BINNING_ROWS)
        if len(matrix) <= 2 * rows:
            return None
        some = matrix[some_rows(len(matrix), rows, seed)]
        some = np.vstack([some, np.fmin.reduce(matrix), np.fmax.reduce(matrix)])
        return xgboost.QuantileDMatrix(some, max_bin=count, **self._about(some))

    def _about(self, matrix: np.ndarray) -> dict[str, Any]:
        margin, types = self.output.margin(len(matrix)), self.inputs.types
        return {"base_margin": margin, "feature_types": types, "enable_categorical": True, "nthread": 1}

    def _output(self) -> Output:
        """The cuts between ordered classes, and a baseline hazard, depend on the scores so far."""
        if self.ordered:
            return Output(form="ordered", cuts=self.ordered.cuts.tolist())
        if self.output.form != "hazard":
            return self.output
        time, censored = self.sample.observations().as_recorded
        risks = log_risks(self.model.predict(self.rows, validate_features=False))
        sample = self.sample
        curves = ProportionalHazards.breslow(time, ~censored, risks, sample.weights, sample.kind.range[1], sample.entry)
        return Output(form="hazard", centre=curves.centre, scale=curves.horizon, hazard=curves.cumulative)


def _parameters(setup: Setup, seed: int) -> dict[str, Any]:
    return {
        "eta": setup.eta,
        "max_depth": setup.depth,
        "subsample": setup.subsample,
        "colsample_bynode" if setup.by_split else "colsample_bytree": setup.colsample,
        "lambda": setup.penalty,
        "max_bin": setup.bins,
        "max_cat_to_onehot": 4 if setup.subsets else 64,
        "base_score": 0.5,  # Every row has a margin of its own, so this only stops XGBoost from estimating one.
        "seed": seed,
        # XGBoost's generator belongs to the thread, which may have served another model in between.
        "seed_per_iteration": True,
        "nthread": 1,
        "verbosity": 0,
    }
