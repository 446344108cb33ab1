"""What the best model relies on, and the shapes that it sees. What differs, and how surely, is for the findings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reporter.analyses.drivers.dependence import Group, correlated_groups
from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.analyses.drivers.importance import Permuter, find_reliance
from reporter.analyses.drivers.partial_dependence import Perturbation, trace
from reporter.analyses.performance.predictions import Evaluated
from reporter.models.protocol import Predict
from reporter.parallel import progress, tasks
from reporter.results.base import Interval
from reporter.results.comparison import Comparison
from reporter.results.drivers import Driver, Explanation, Importance
from reporter.stats.clustered import Estimate
from reporter.study.encodings.features import positions_of
from reporter.study.study import Study

# Rows for ranking every column, and for testing the promising ones. A small table's rows are shuffled several times.
_SCREENING_ROWS = 1200
_TESTING_ROWS = 3000
_LARGE_TABLE = 50_000
# A column whose own curve is flat acts through others, and is named only if it does so strongly.
_SHARE_WHEN_FLAT = 0.05
# A curve is flat unless it spans this share of the spread of held-out predictions.
_NOTICEABLE = 0.1
_MOST_LISTED = 20
_MOST_COMPARED = 8
_CURVES_COMPARED = 6


def explain(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, comparison: Comparison, seed: int
) -> tuple[tuple[Driver, ...], Explanation | None]:
    """The columns that prediction relies on, strongest first, and their shapes. None if nothing beats the baseline."""
    if best == "baseline":
        return (), None
    progress.report("Finding what matters")
    seed = tasks.seed_for(seed, "drivers")
    key, contrasting = _choose_models(evaluated, comparison, best)
    scale = 3 if len(study.sample) > _LARGE_TABLE else 1
    held_out = HeldOutRows.draw(study, evaluated[key], scale * _TESTING_ROWS, seed)
    screening = held_out.take(slice(scale * _SCREENING_ROWS))
    sample = study.sample.take(held_out.rows)
    guessing = float(HeldOutRows.draw(study, evaluated["baseline"], len(held_out), seed).loss.mean())
    explained = max(guessing - float(held_out.loss.mean()), 0.01 * guessing)
    permuter = Permuter(held_out, seed)

    groups = correlated_groups(sample)
    measured = permuter.narrow(groups, screening)
    ranked = sorted(zip(measured, permuter.rises(measured, screening), strict=True), key=lambda pair: -pair[1].value)
    relied = find_reliance(permuter, ranked, screening, len(groups), explained)

    cut = study.sample.kind.cut(study.sample.prior())
    model, others = _predictor(evaluated[key], cut), {name: _predictor(evaluated[name], cut) for name in contrasting}
    noticeable = _NOTICEABLE * float(np.max(_point(evaluated[key], evaluated[key].cv.values, cut).std(axis=0)))
    calls = []
    for at, ((lead, *together), rise) in enumerate(relied):
        # Columns follow the variable that they were found to move with, which is a column's first.
        variables = positions_of(sample, [lead])
        perturbations = [Perturbation(sample, j, together if j == variables[0] else [], seed) for j in variables]
        compared = others if at < _CURVES_COMPARED else {}
        calls.append(partial(trace, perturbations, model, compared, noticeable, cut, _share(rise, guessing)))
    effects = tuple(
        curve
        for (_, rise), curve in zip(relied, tasks.run(calls, here=True), strict=True)
        if curve and (curve.shape != "flat" or rise.value > _SHARE_WHEN_FLAT * explained)
    )
    leading = [group for group, _ in ranked[:_MOST_COMPARED]]
    elsewhere = {
        name: permuter.rises(leading, HeldOutRows.draw(study, evaluated[name], len(screening) // 2, seed))
        for name in contrasting
    }
    importance = _importance(ranked, [effect.name for effect in effects], elsewhere, guessing)
    explanation = Explanation(
        model=key,
        rows=len(np.unique(held_out.rows)),
        sampled=len(study.sample) > len(held_out),
        tested=len(groups),
        importance=importance[:_MOST_LISTED],
        effects=effects,
        themes=_themes(study, importance),
    )
    return tuple(Driver(name=effect.name, direction=effect.direction) for effect in effects), explanation


def _choose_models(evaluated: Mapping[str, Evaluated], comparison: Comparison, best: str) -> tuple[str, list[str]]:
    """The model to explain, and the best of each other kind to hold against it.

    A blend within 3% of the best is preferred, since it sees both straight lines and bends.
    """
    skilled = {s.model: s for s in comparison.ranking if s.beats_baseline}
    traits = {key: found.fit.traits for key, found in evaluated.items()}
    key = next((k for k, s in skilled.items() if traits[k].combines and (s.gap.estimate or 0) < 0.03), best)
    groups = [group for group in ("linear", "tree") if group != traits[key].group]
    leaders = [next((name for name in skilled if traits[name].group == group), None) for group in groups]
    return key, [name for name in leaders if name]


def _predictor(evaluated: Evaluated, cut: int | None) -> Predict:
    return lambda x: _point(evaluated, evaluated.fit.predict(x), cut)


def _point(evaluated: Evaluated, predicted: np.ndarray, cut: int | None) -> np.ndarray:
    """In the response's own units, or as class probabilities. Ordered classes count as below the `cut` or not."""
    return np.add.reduceat(predicted, [0, cut], axis=1) if cut else evaluated.point(predicted)


def _share(rise: Estimate, guessing: float) -> Interval:
    return replace(rise, value=rise.value / guessing, error=rise.error / guessing).interval()


def _importance(
    ranked: list[tuple[Group, Estimate]], named: list[str], elsewhere: dict[str, list[Estimate]], guessing: float
) -> tuple[Importance, ...]:
    return tuple(
        Importance(
            columns=tuple(dict.fromkeys([*filter(group.count, named), *group])),
            share=_share(rise, guessing),
            driver=any(column in group for column in named),
            other_models={name: rises[at].value / guessing for name, rises in elsewhere.items() if at < len(rises)},
        )
        for at, (group, rise) in enumerate(ranked)
    )


def _themes(study: Study, importance: tuple[Importance, ...]) -> dict[str, float]:
    """Importance summed by the dictionary's themes. Columns that move together count under their lead's."""
    themes = {column.name: column.theme for column in study.data.columns}
    totals: dict[str, float] = {}
    for entry in importance:
        if theme := themes[entry.columns[0]]:
            totals[theme] = totals.get(theme, 0) + max(entry.share.estimate or 0, 0)
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))
