"""Least squares, logistic and multinomial regression: R's `lm`, `glm(family = binomial)` and `nnet::multinom`.

Predictions come from a fit to all training rows, with missing values filled. What the report says about coefficients
comes from a second fit that is valid for inference. With no missing values the two are the same model.
"""

from functools import partial
from typing import Any

import numpy as np

from reporter.models.linear.inference.basis import estimation_sample
from reporter.models.linear.inference.coefficients import coefficient_table
from reporter.models.linear.inference.effects import find_effects
from reporter.models.linear.inference.fitted import Inference
from reporter.models.linear.inference.ladder import climb
from reporter.models.linear.inference.sizes import EffectScale
from reporter.models.linear.shrinkage.folds import outer_splits
from reporter.models.linear.shrinkage.problem import Problem
from reporter.models.linear.shrinkage.summary import weights
from reporter.models.linear.verdicts import judge_linear
from reporter.models.protocol import Fit, Parameters, Request, Skipped, from_folds
from reporter.parallel import tasks
from reporter.results.linear import Basis, Coefficient, LinearResult
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.sample import Sample

__all__ = ["Parameters", "fit"]


def fit(request: Request) -> Fit:
    training = request.training
    splits = outer_splits(training)
    problem = splits[0].problem
    if problem.terms + 1 >= problem.rows:
        raise Skipped("too_many_terms")
    fits = tasks.run([partial(split.problem.unpenalised, np.arange(split.problem.terms + 1)) for split in splits])
    result = LinearResult()
    if request.explain:
        result = LinearResult(
            **_explain(request, problem, fits[0]),
            **_recoded(training.sample, problem),
            ladder=None if request.workshop else climb(training, splits, fits),
            sampled_rows=problem.rows if problem.rows < len(training.sample) else None,
        )
    final, *by_fold = (split.problem.predictor(b) for split, b in zip(splits, fits, strict=True))
    return from_folds(training, final, by_fold, judge_linear(result))


def _recoded(sample: Sample, problem: Problem) -> dict[str, Any]:
    pairs = list(zip(sample.variables, problem.design.filling.variables, strict=True))
    lumped = [given.name for given, used in pairs if OTHER_LEVEL in set(used.levels) - set(given.levels)]
    unseen = [given.name for given, used in pairs if set(given.levels) - set(used.levels) and given.name not in lumped]
    return {"lumped": lumped, "unseen": unseen}


def _explain(request: Request, problem: Problem, predictive: np.ndarray) -> dict[str, Any]:
    sample = request.training.sample
    effect_scale = EffectScale.of(sample, request.transform)
    estimation = estimation_sample(sample, request.seed)
    if estimation is None:
        return {
            "scale": effect_scale.scale,
            "basis": Basis(method="untested", rows=problem.rows, training_rows=len(sample)),
            "coefficients": [Coefficient(**vars(weight)) for weight in weights(sample, problem, predictive)],
        }
    inference = Inference.fit(estimation)
    coefficients = coefficient_table(inference)
    separated = dict.fromkeys(row.variable for row in coefficients if row.separated and row.variable is not None)
    return {
        "scale": effect_scale.scale,
        "basis": estimation.basis,
        "coefficients": coefficients,
        "summary": inference.summary,
        "reference_class": sample.classes[0] if sample.classes else None,
        "intervals": inference.intervals,
        "clusters": len(np.unique(estimation.sample.units)) if inference.intervals == "cluster" else None,
        "exact": inference.first.exact,
        "effects": () if inference.first.exact else find_effects(inference, sample, effect_scale, set(separated)),
        "aliased": tuple(dict.fromkeys(row.term for row in coefficients if row.aliased)),
        "separated": tuple(separated),
        "completely_separated": inference.completely_separated,
        "diagnostics": inference.diagnostics,
    }
