"""What the best model relies on, and the shapes that it sees. What differs, and how surely, is for the findings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reporter.analyses.drivers.dependence import Dependence
from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.analyses.drivers.importance import Group, Permuter, Reliance, find_reliance
from reporter.analyses.drivers.partial_dependence import PartialDependence, Perturbation, Predictor, trace
from reporter.analyses.performance.predictions import Evaluated
from reporter.parallel import progress, tasks
from reporter.results.base import Interval
from reporter.results.comparison import Comparison
from reporter.results.drivers import Driver, EffectCurve, Explanation, Importance
from reporter.stats.clustered import Estimate
from reporter.study.sample import Sample
from reporter.study.study import Study

# Rows for ranking every column, and for testing the promising ones. A small table's rows are shuffled several times.
_SCREENING_ROWS = 1200
_TESTING_ROWS = 3000
_LARGE_TABLE = 50_000
# A column whose own curve is flat acts through others, and is named only if it does so strongly.
_SHARE_WHEN_FLAT = 0.05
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
    dependence = Dependence.of(sample)
    guessing = float(HeldOutRows.draw(study, evaluated["baseline"], len(held_out), seed).loss.mean())
    explained = max(guessing - float(held_out.loss.mean()), 0.01 * guessing)
    permuter = Permuter(held_out, dependence, study.sample.units, explained, seed)

    groups = dependence.groups()
    measured = permuter.narrow(groups, screening)
    ranked = sorted(zip(measured, permuter.rises(measured, screening), strict=True), key=lambda pair: -pair[1].value)
    relied = find_reliance(permuter, ranked, screening, len(groups))

    cut = study.sample.kind.cut(study.sample.prior())
    model = _predictor(evaluated[key], cut)
    others = {name: _predictor(evaluated[name], cut) for name in contrasting}
    calls = [
        partial(trace, _perturbations(sample, dependence, own, seed), model, others if at < _CURVES_COMPARED else {})
        for at, own in enumerate(relied)
    ]
    traced = [
        (own, curve)
        for own, curve in zip(relied, tasks.run(calls, here=True), strict=True)
        if curve and (curve.reading.shape != "flat" or own.rise.value > _SHARE_WHEN_FLAT * explained)
    ]
    effects = tuple(_effect(dependence, own, curve, guessing, cut) for own, curve in traced)
    leading = [group for group, _ in ranked[:_MOST_COMPARED]]
    elsewhere = {
        name: permuter.rises(leading, HeldOutRows.draw(study, evaluated[name], len(screening) // 2, seed))
        for name in contrasting
    }
    importance = _importance(dependence, ranked, [own for own, _ in traced], elsewhere, guessing)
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


def _predictor(evaluated: Evaluated, cut: int | None) -> Predictor:
    """Ordered classes count as below the `cut` or not. A tenth of the spread of held-out predictions is noticeable."""

    def point(predicted: np.ndarray) -> np.ndarray:
        return np.add.reduceat(predicted, [0, cut], axis=1) if cut else evaluated.point(predicted)

    spread = float(np.max(point(evaluated.cv.values).std(axis=0)))
    return Predictor(lambda x: point(evaluated.fit.predict(x)), 0.1 * spread)


def _perturbations(sample: Sample, dependence: Dependence, own: Reliance, seed: int) -> list[Perturbation]:
    followers = tuple(j for column in own.together for j in dependence.variables[column])
    variables = dependence.variables[own.column]
    # Columns follow the variable that they were found to move with, which is a column's first.
    return [Perturbation(sample, j, followers if j == variables[0] else (), seed) for j in variables]


def _share(rise: Estimate, guessing: float) -> Interval:
    return replace(rise, value=rise.value / guessing, error=rise.error / guessing).interval()


def _effect(
    dependence: Dependence, own: Reliance, curve: PartialDependence, guessing: float, cut: int | None
) -> EffectCurve:
    sample, reading = curve.perturbation.sample, curve.reading
    variable = sample.variables[curve.perturbation.variable]
    turn = reading.turn
    if variable.levels and turn is not None:
        turn = float(np.searchsorted(curve.grid, turn))
    return EffectCurve(
        name=variable.column,
        variable=variable.name,
        direction=reading.direction,
        shape=reading.shape,
        importance=_share(own.rise, guessing),
        together=tuple(dependence.names[column] for column in own.together),
        separable=not own.together,
        grid=tuple(range(len(curve.grid))) if variable.levels else curve.grid.tolist(),
        levels=tuple(variable.levels[int(code)] for code in curve.grid) if variable.levels else (),
        is_date=variable.is_date,
        values=curve.values.tolist(),
        response_class=sample.classes[cut or curve.output] if sample.classes else None,
        or_above=bool(cut),
        start=reading.start,
        end=reading.end,
        change=curve.change,
        turn=turn,
        other_models={name: values.tolist() for name, values in curve.other_models.items()},
        disagreeing=curve.disagreeing(),
    )


def _importance(
    dependence: Dependence,
    ranked: list[tuple[Group, Estimate]],
    relied: list[Reliance],
    elsewhere: dict[str, list[Estimate]],
    guessing: float,
) -> tuple[Importance, ...]:
    named = [own.column for own in relied]
    return tuple(
        Importance(
            columns=tuple(dependence.names[column] for column in dict.fromkeys([*filter(group.count, named), *group])),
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
