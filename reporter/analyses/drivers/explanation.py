"""What the best model relies on: importance, drivers and their effects, gathered into one explanation."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reporter.analyses.drivers.dependence import Dependence
from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.analyses.drivers.importance import Claim, Group, Permuter, find_claims
from reporter.analyses.drivers.interactions import strongest_interaction
from reporter.analyses.drivers.partial_dependence import PartialDependence, Perturbation, Predictor, trace
from reporter.analyses.performance.predictions import Evaluated
from reporter.parallel import progress, tasks
from reporter.results.base import Interval
from reporter.results.comparison import Comparison
from reporter.results.drivers import Direction, Driver, EffectCurve, Explanation, Importance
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
# The summary names this many columns beside a driver that cannot be told apart from them.
_MOST_COMPANIONS = 2


def explain(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, comparison: Comparison, seed: int
) -> tuple[tuple[Driver, ...], Explanation | None]:
    """The drivers, strongest first, and the evidence for them. There are none when nothing beats the baseline."""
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
    claims = find_claims(permuter, ranked, screening, len(groups))

    model = _predictor(evaluated[key])
    others = {name: _predictor(evaluated[name]) for name in contrasting}
    calls = [
        partial(trace, _perturbations(sample, dependence, claim, seed), model, others if at < _CURVES_COMPARED else {})
        for at, claim in enumerate(claims)
    ]
    traced = [
        (claim, curve)
        for claim, curve in zip(claims, tasks.run(calls, here=True), strict=True)
        if curve and (curve.reading.shape != "flat" or claim.rise.value > _SHARE_WHEN_FLAT * explained)
    ]
    effects = tuple(_effect(dependence, claim, curve, guessing) for claim, curve in traced)
    leading = [group for group, _ in ranked[:_MOST_COMPARED]]
    elsewhere = {
        name: permuter.rises(leading, HeldOutRows.draw(study, evaluated[name], len(screening) // 2, seed))
        for name in contrasting
    }
    importance = _importance(dependence, ranked, [claim for claim, _ in traced], elsewhere, guessing)
    curves = {dependence.names[claim.column]: curve for claim, curve in traced}
    rows = len(np.unique(held_out.rows))
    explanation = Explanation(
        model=key,
        rows=rows,
        sampled=len(study.sample) > len(held_out),
        tested=len(groups),
        importance=importance[:_MOST_LISTED],
        effects=effects,
        interaction=strongest_interaction(curves, model, screening, study.sample.units, seed),
        themes=_themes(study, importance),
    )
    return _drivers(dependence, [claim for claim, _ in traced], effects, sample), explanation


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


def _predictor(evaluated: Evaluated) -> Predictor:
    """A change is noticeable at a tenth of the spread of the model's held-out predictions."""
    spread = float(np.max(evaluated.point(evaluated.cv.values).std(axis=0)))
    return Predictor(lambda x: evaluated.point(evaluated.fit.predict(x)), 0.1 * spread)


def _perturbations(sample: Sample, dependence: Dependence, claim: Claim, seed: int) -> list[Perturbation]:
    followers = tuple(j for column in claim.together for j in dependence.variables[column])
    own = dependence.variables[claim.column]
    # Columns follow the variable that they were found to move with, which is a column's first.
    return [Perturbation(sample, j, followers if j == own[0] else (), seed) for j in own]


def _share(rise: Estimate, guessing: float) -> Interval:
    return replace(rise, value=rise.value / guessing, error=rise.error / guessing).interval()


def _effect(dependence: Dependence, claim: Claim, curve: PartialDependence, guessing: float) -> EffectCurve:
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
        importance=_share(claim.rise, guessing),
        together=tuple(dependence.names[column] for column in claim.together),
        separable=claim.separable,
        grid=tuple(range(len(curve.grid))) if variable.levels else curve.grid.tolist(),
        levels=tuple(variable.levels[int(code)] for code in curve.grid) if variable.levels else (),
        is_date=variable.is_date,
        values=curve.values.tolist(),
        response_class=sample.classes[curve.output] if sample.classes else None,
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
    claims: list[Claim],
    elsewhere: dict[str, list[Estimate]],
    guessing: float,
) -> tuple[Importance, ...]:
    named = [claim.column for claim in claims]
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


def _drivers(
    dependence: Dependence, claims: list[Claim], effects: tuple[EffectCurve, ...], sample: Sample
) -> tuple[Driver, ...]:
    """With more than two classes no direction is up or down, since some class always gains what another loses."""
    opposite: dict[Direction, Direction] = {"up": "down", "down": "up", "mixed": "mixed"}
    drivers = []
    for claim, effect in zip(claims, effects, strict=True):
        direction = "mixed" if sample.task == "multiclass" else effect.direction
        drivers.append(Driver(name=effect.name, direction=direction))
        for column in () if claim.separable else claim.together[:_MOST_COMPANIONS]:
            correlation = dependence.correlations[claim.column, column]
            variable = sample.variables[dependence.variables[column][0]]
            unordered = variable.kind == "categorical" and len(variable.levels) > 2
            own = "mixed" if unordered else direction if correlation > 0 else opposite[direction]
            drivers.append(Driver(name=variable.column, direction=own))
    return tuple(drivers)
