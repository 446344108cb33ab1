"""The linear model's account of each variable: the test of its terms, and its size. It passes no verdict."""

from typing import Any

import numpy as np

from reporter.models.inference.contrasts import interval, limits
from reporter.models.inference.estimates import Wald
from reporter.models.linear.families.choice import family_of
from reporter.models.linear.tabulation.fitted import Inference
from reporter.models.linear.tabulation.sizes import EffectScale, realistic_step
from reporter.results.linear import Contrast, LevelMean, TermEffect
from reporter.study.sample import Sample

MOST_DESCRIBED = 40


def find_effects(
    inference: Inference, training: Sample, effect_scale: EffectScale, separated: set[str]
) -> tuple[TermEffect, ...]:
    """The strongest first. Beyond MOST_DESCRIBED they have a test but no sizes."""
    blocks, effects = inference.estimation.blocks(), []
    columns = {variable.name: values for variable, values in zip(training.variables, training.x.T, strict=True)}
    strengths = {j: _strength(inference, terms) for j, terms in blocks.items()}
    for rank, j in enumerate(sorted(blocks, key=lambda j: -strengths[j])):
        variable, terms, details = inference.estimation.design.filling.variables[j], blocks[j], {}
        is_separated = variable.name in separated
        test, p_value = inference.test(terms, len(separated) if is_separated else 0)
        if rank < MOST_DESCRIBED and variable.kind == "numeric":
            details = _slope(inference, effect_scale, realistic_step(columns[variable.name]), terms)
        elif rank < MOST_DESCRIBED:
            details = _levels(inference, effect_scale, j, terms)
        effects.append(
            TermEffect(
                variable=variable.name,
                kind=variable.kind,
                is_date=variable.is_date,
                test=test,
                p_value=p_value,
                strength=None if is_separated else strengths[j],
                **details,
            )
        )
    return tuple(effects)


def _strength(inference: Inference, terms: np.ndarray) -> float:
    coefficients = inference.classical.values[inference.estimation.index(terms)].reshape(-1, len(terms))
    return float((coefficients @ inference.estimation.matrices[0][terms, :50_000]).std(axis=1).max())


def _slope(inference: Inference, effect_scale: EffectScale, step: float, terms: np.ndarray) -> dict[str, Any]:
    found = [inference.combine(terms, np.array([[step]]), k, True) for k in range(len(inference.outcomes))]
    contrasts = [
        Contrast(outcome=name, **_size(effect_scale, *found[k], 0)) for k, name in enumerate(inference.outcomes)
    ]
    return {"step": step, "contrasts": contrasts, "outcome": inference.outcomes[_surest(found)]}


def _surest(found: list[tuple[Wald, np.ndarray]]) -> int:
    return int(np.argmax([np.nan_to_num(np.abs(wald.statistic) * ~separated).max() for wald, separated in found]))


def _size(effect_scale: EffectScale, wald: Wald, separated: np.ndarray, i: int) -> dict[str, Any]:
    if separated[i]:
        return {"separated": True}
    return {"size": interval(effect_scale.size(limits(wald)[:, i])), "p_value": wald.p_value[i]}


def _levels(inference: Inference, effect_scale: EffectScale, j: int, terms: np.ndarray) -> dict[str, Any]:
    """Every level against the first. Among several classes, only for the one whose odds differ most surely."""
    estimation = inference.estimation
    design, variable = estimation.design, estimation.design.filling.variables[j]
    coding = design.contrasts[j][:, estimation.kept[terms] - design.starts[j]]
    codes = estimation.sample.x[:, j]
    counts = np.bincount(design.filling.recodings[j][codes[~np.isnan(codes)].astype(np.intp)], minlength=len(coding))
    against_first = coding[1:] - coding[0]
    found = [inference.combine(terms, against_first, k, True) for k in range(len(inference.outcomes))]
    output = _surest(found)
    wald, separated = found[output]
    aliased = ~against_first.any(axis=1)
    outcome, first = inference.outcomes[output], {"reference": variable.levels[0], "reference_rows": counts[0]}
    sizes = ({} if lost else _size(effect_scale, wald, separated, i) for i, lost in enumerate(aliased))
    levels = zip(variable.levels[1:], counts[1:], sizes, strict=True)
    contrasts = [Contrast(level=level, outcome=outcome, rows=rows, **size) for level, rows, size in levels]
    details: dict[str, Any] = {**first, "outcome": outcome, "contrasts": contrasts}
    if variable.kind == "ordered" and family_of(estimation.sample) in ("gaussian", "binomial"):
        at_level = np.column_stack([np.ones(len(coding)), coding - estimation.centre[estimation.kept[terms]]])
        means, infinite = inference.combine(np.r_[0, terms], at_level, 0, True)
        ends = limits(means).T
        shown = (None if lost else interval(effect_scale.response(ends[i])) for i, lost in enumerate(infinite))
        each = zip(variable.levels, counts, shown, strict=True)
        details["means"] = [LevelMean(level=level, rows=rows, mean=mean) for level, rows, mean in each]
    return details
