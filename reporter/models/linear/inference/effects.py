"""What the linear model says about each variable: its test, its size, and the pattern across its levels."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from reporter.models.inference.estimates import Wald
from reporter.models.linear.families.choice import family_of
from reporter.models.linear.inference.fitted import Inference
from reporter.models.linear.inference.sizes import EffectScale, realistic_step
from reporter.models.linear.verdicts import FEWEST_LEVEL_ROWS
from reporter.results.base import Interval
from reporter.results.linear import Contrast, LevelMean, Shape, TermEffect
from reporter.stats.multiplicity import holm
from reporter.study.sample import Sample

MOST_DESCRIBED = 40

Pairs = list[tuple[int, int]]


def find_effects(
    inference: Inference, training: Sample, effect_scale: EffectScale, separated: set[str]
) -> tuple[TermEffect, ...]:
    """Clear effects first, and otherwise the strongest. Beyond MOST_DESCRIBED they have a test but no sizes."""
    estimation = inference.estimation
    owners = estimation.design.owners[estimation.kept]
    positions = np.unique(owners[1:]).tolist()
    blocks = [np.flatnonzero(owners == j) for j in positions]
    variables = [estimation.design.filling.variables[j] for j in positions]
    tests = [
        inference.likelihood_ratio(terms, len(separated)) if variable.name in separated else inference.test(terms)
        for variable, terms in zip(variables, blocks, strict=True)
    ]
    columns = {variable.name: values for variable, values in zip(training.variables, training.x.T, strict=True)}
    clear = holm(np.array([p_value for _, p_value in tests]))
    strengths = np.array([_strength(inference, terms) for terms in blocks])
    effects = []
    for rank, i in enumerate(np.lexsort((-strengths, ~clear))):
        variable, details = variables[i], {}
        if rank < MOST_DESCRIBED and variable.kind == "numeric":
            details = _slope(inference, effect_scale, realistic_step(columns[variable.name]), blocks[i], clear[i])
        elif rank < MOST_DESCRIBED:
            details = _levels(inference, effect_scale, positions[i], blocks[i], clear[i])
        effects.append(
            TermEffect(
                variable=variable.name,
                kind=variable.kind,
                is_date=variable.is_date,
                test=tests[i][0],
                p_value=tests[i][1],
                clear=clear[i],
                strength=None if variable.name in separated else strengths[i],
                **details,
            )
        )
    return tuple(effects)


def classify_shape(rises: Pairs, falls: Pairs, means: np.ndarray) -> tuple[Shape, tuple[int, ...]]:
    """The pattern across ordered levels and its landmarks, from the pairs of levels that clearly differ."""
    if not rises and not falls:
        return "unclear", ()
    if not rises or not falls:
        widest = max(rises + falls, key=lambda pair: abs(means[pair[1]] - means[pair[0]]))
        return ("rising" if rises else "falling"), widest
    involved = sorted({level for pair in rises + falls for level in pair}, key=lambda level: means[level])
    if _turns_at(involved[-1], rises, falls):
        return "hump", (involved[-1],)
    if _turns_at(involved[0], falls, rises):
        return "dip", (involved[0],)
    return "irregular", ()


def _turns_at(level: int, before: Pairs, after: Pairs) -> bool:
    return all(start < level for start, _ in before) and all(end > level for _, end in after)


def _strength(inference: Inference, terms: np.ndarray) -> float:
    coefficients = inference.classical.values[: inference.first.coefficients.size].reshape(inference.outputs, -1)[
        :, terms
    ]
    return float((coefficients @ inference.estimation.matrices[0][terms, :50_000]).std(axis=1).max())


def _slope(
    inference: Inference, effect_scale: EffectScale, step: float, terms: np.ndarray, clear: bool
) -> dict[str, Any]:
    found = [inference.combine(terms, np.array([[step]]), k, True) for k in range(inference.outputs)]
    p_values = np.array([np.nan if separated[0] else wald.p_value[0] for wald, separated in found])
    sure = holm(p_values) & clear
    contrasts = [
        Contrast(outcome=outcome, **_size(effect_scale, *found[k], 0, sure[k]))
        for k, outcome in enumerate(inference.outcomes)
    ]
    return {"step": step, "contrasts": contrasts, "outcome": inference.outcomes[_surest(found)]}


def _surest(found: list[tuple[Wald, np.ndarray]]) -> int:
    return int(np.argmax([np.nan_to_num(np.abs(wald.statistic) * ~separated).max() for wald, separated in found]))


def _size(effect_scale: EffectScale, wald: Wald, separated: np.ndarray, i: int, sure: bool) -> dict[str, Any]:
    if separated[i]:
        return {"separated": True}
    direction = "unclear" if not sure else "up" if wald.estimate[i] > 0 else "down"
    return {"size": _interval(effect_scale.size, wald, i), "p_value": wald.p_value[i], "direction": direction}


def _interval(convert: Callable[[float], float], wald: Wald, i: int) -> Interval:
    estimate, margin = wald.estimate[i], wald.margin[i]
    return Interval(estimate=convert(estimate), lower=convert(estimate - margin), upper=convert(estimate + margin))


def _levels(inference: Inference, effect_scale: EffectScale, j: int, terms: np.ndarray, clear: bool) -> dict[str, Any]:
    """Every level against the first. Among several classes, only for the one whose odds differ most surely."""
    estimation = inference.estimation
    design, variable = estimation.design, estimation.design.filling.variables[j]
    coding = design.contrasts[j][:, estimation.kept[terms] - design.starts[j]]
    codes = estimation.sample.x[:, j]
    counts = np.bincount(design.filling.recodings[j][codes[~np.isnan(codes)].astype(np.intp)], minlength=len(coding))
    against_first = coding[1:] - coding[0]
    found = [inference.combine(terms, against_first, k, True) for k in range(inference.outputs)]
    output = _surest(found)
    wald, separated = found[output]
    aliased = ~against_first.any(axis=1)
    thin = np.minimum(counts[1:], counts[0]) < FEWEST_LEVEL_ROWS
    sure = holm(np.where(separated | aliased | thin, np.nan, wald.p_value)) & clear
    outcome = inference.outcomes[output]
    details: dict[str, Any] = {
        "reference": variable.levels[0],
        "reference_rows": counts[0],
        "outcome": outcome,
        "contrasts": [
            Contrast(
                level=level,
                outcome=outcome,
                rows=counts[i + 1],
                **({} if aliased[i] else _size(effect_scale, wald, separated, i, sure[i])),
            )
            for i, level in enumerate(variable.levels[1:])
        ],
    }
    if variable.kind == "ordered":
        shape, landmarks = _shape(inference, terms, coding, output, wald) if clear else ("unclear", ())
        details |= {"shape": shape, "landmarks": [variable.levels[i] for i in landmarks]}
        if family_of(estimation.sample) in ("gaussian", "binomial"):
            at_level = np.column_stack([np.ones(len(coding)), coding - estimation.centre[estimation.kept[terms]]])
            means, infinite = inference.combine(np.r_[0, terms], at_level, 0, True)
            details["means"] = [
                LevelMean(
                    level=level,
                    rows=counts[i],
                    mean=None if infinite[i] else _interval(effect_scale.response, means, i),
                )
                for i, level in enumerate(variable.levels)
            ]
    return details


def _shape(
    inference: Inference, terms: np.ndarray, coding: np.ndarray, output: int, first: Wald
) -> tuple[Shape, tuple[int, ...]]:
    """A pair of levels clearly differs if it passes a Bonferroni bound for the number of levels."""
    pairs = np.array(list(combinations(range(len(coding)), 2)))
    wald, separated = inference.combine(terms, coding[pairs[:, 1]] - coding[pairs[:, 0]], output, True)
    differs = ~separated & (np.abs(wald.statistic) > special.stdtrit(wald.df, 1 - 0.025 / (len(coding) - 1)))
    rises, falls = ([(a, b) for a, b in pairs[differs & side]] for side in (wald.estimate > 0, wald.estimate < 0))
    return classify_shape(rises, falls, np.r_[0, first.estimate])
