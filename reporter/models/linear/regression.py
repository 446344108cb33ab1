"""The unpenalised regression of each kind of response: R's `lm`, `glm`, `glm.nb`, `multinom`, `polr`, `coxph` and more.

Predictions come from a fit to all training rows, with missing values filled. What the report says about coefficients
comes from a second fit that is valid for inference, and that takes the test rows too unless R's table is wanted.
"""

from functools import partial
from typing import Any

import numpy as np

from reporter.models.linear import generalised
from reporter.models.linear.families.choice import family_of, outputs_of
from reporter.models.linear.predictor import LinearPredictor
from reporter.models.linear.shrinkage.folds import outer_splits
from reporter.models.linear.shrinkage.summary import MOST_COEFFICIENTS
from reporter.models.linear.tabulation.basis import estimation_sample
from reporter.models.linear.tabulation.coefficients import coefficient_table
from reporter.models.linear.tabulation.effects import find_effects
from reporter.models.linear.tabulation.fitted import Inference
from reporter.models.linear.tabulation.ladder import climb
from reporter.models.linear.tabulation.sizes import EffectScale
from reporter.models.linear.verdicts import judge_linear
from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit, Parameters, Request, Skipped, cross_fit, from_folds
from reporter.parallel import tasks
from reporter.results.linear import Basis, Coefficient, LinearResult
from reporter.study.encodings.design import Design
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]

# These share their encoded folds and their solver with the penalised models.
PENALISED_FAMILIES = ("gaussian", "binomial", "multinomial")
# Several classes may have more coefficients than rows, up to the number that R's `multinom` refuses.
MOST_UNSUPPORTED = 1000


def fit(request: Request) -> Fit:
    training, sample = request.training, request.training.sample
    ladder = None
    if family_of(sample) in PENALISED_FAMILIES and sample.row_weights is None:
        splits = outer_splits(training)
        rows = splits[0].problem.rows
        _require_rows(rows, splits[0].problem.design, sample)
        fits = tasks.run([partial(split.problem.unpenalised, np.arange(split.problem.terms + 1)) for split in splits])
        final, *by_fold = (split.problem.predictor(b) for split, b in zip(splits, fits, strict=True))
        ladder = climb(training, splits, fits) if request.explain and not request.workshop else None
    else:
        rows = min(len(sample), generalised.most_rows(sample))
        _require_rows(rows, Design.learn(sample), sample)
        final, by_fold = cross_fit(request, generalised.learn)
    result = LinearResult()
    if request.explain:
        result = LinearResult(
            **_explain(request, final, rows),
            **_recoded(sample, final.design),
            ladder=ladder,
            sampled_rows=rows if rows < len(sample) else None,
        )
    return from_folds(training, final, by_fold, judge_linear(result))


def _require_rows(rows: int, design: Design, sample: Sample) -> None:
    if len(design) >= rows or len(design) * outputs_of(sample) >= max(rows, MOST_UNSUPPORTED):
        raise Skipped("too_many_terms")


def _recoded(sample: Sample, design: Design) -> dict[str, Any]:
    pairs = list(zip(sample.variables, design.filling.variables, strict=True))
    lumped = [given.name for given, used in pairs if OTHER_LEVEL in set(used.levels) - set(given.levels)]
    unseen = [given.name for given, used in pairs if set(given.levels) - set(used.levels) and given.name not in lumped]
    return {"lumped": lumped, "unseen": unseen}


def _untested(sample: Sample, final: LinearPredictor) -> list[Coefficient]:
    """The prediction model's own coefficients, up to MOST_COEFFICIENTS of them."""
    spreads = final.design.matrix(sample.x[some_rows(len(sample), 2_000, 0)]).std(axis=1)
    outcomes = sample.classes if len(final.coefficients) > 1 else (None,)
    return [
        Coefficient(
            **vars(term), outcome=outcome, estimate=estimate, standardised=estimate * spread if spread else None
        )
        for outcome, estimates in zip(outcomes, final.coefficients, strict=True)
        for term, estimate, spread in zip(final.design.terms, estimates, spreads, strict=True)
    ][:MOST_COEFFICIENTS]


def _explain(request: Request, final: LinearPredictor, fitted_rows: int) -> dict[str, Any]:
    training = request.training.sample
    sample = training if request.all_rows is None else request.all_rows
    effect_scale = EffectScale.of(sample, request.transform)
    estimation = estimation_sample(sample, request.seed, all_rows=request.all_rows is not None)
    if estimation is None:
        return {
            "distribution": family_of(sample),
            "scale": effect_scale.scale,
            "basis": Basis(method="untested", rows=fitted_rows, training_rows=len(training)),
            "coefficients": _untested(training, final),
        }
    inference = Inference.fit(estimation)
    coefficients = coefficient_table(inference)
    separated = dict.fromkeys(row.variable for row in coefficients if row.separated and row.variable is not None)
    return {
        "scale": effect_scale.scale,
        "distribution": inference.first.maximum.likelihood.name if inference.first.maximum else "gaussian",
        "basis": estimation.basis,
        "coefficients": coefficients,
        "summary": inference.summary,
        "reference_class": sample.classes[0] if family_of(sample) in ("binomial", "multinomial") else None,
        "intervals": inference.intervals,
        "clusters": len(np.unique(estimation.sample.units)) if inference.intervals == "cluster" else None,
        "exact": inference.first.exact,
        "effects": () if inference.first.exact else find_effects(inference, sample, effect_scale, set(separated)),
        "aliased": tuple(dict.fromkeys(row.term for row in coefficients if row.aliased)),
        "separated": tuple(separated),
        "completely_separated": inference.completely_separated,
        "diagnostics": inference.diagnostics,
    }
