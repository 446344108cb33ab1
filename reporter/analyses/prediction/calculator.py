"""The page's calculator: the explanatory regression on the main drivers alone, with an accuracy of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import ndtri, softmax

from reporter.analyses.performance.conformal import COVERAGE, Conformal
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.prediction.support import distances, learn_support, on_slider
from reporter.analyses.structure.refitting import held_out_once
from reporter.models import suite
from reporter.models.inference.fitting import fit_regression
from reporter.models.inference.regression import Regression
from reporter.models.nesting import some_rows
from reporter.models.protocol import Skipped
from reporter.parallel import tasks
from reporter.results.calculator import Answer, Calculator, CalculatorInput, Lookup, RareCombination, WorkedCase
from reporter.results.model import BASELINE
from reporter.results.result import Result
from reporter.settings import Modelling
from reporter.stats.bands import by_band
from reporter.stats.proportions import wilson
from reporter.stats.rounding import round_step
from reporter.study.disclosure.rounding import blurred, outward
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.kinds import Classes
from reporter.study.roles import is_private
from reporter.study.sample import Sample, Variable
from reporter.study.study import Study

MOST_INPUTS = 6
MOST_LEVELS = 40
# So few inputs have long settled by the first number of rows. The second measure its accuracy.
FITTED_ROWS, MOST_ROWS = 60_000, 5_000
GRID_POINTS, SCORE_POINTS = 25, 201
MOST_BANDS, ROWS_PER_CELL = 8, 10
ROWS_PER_CHANCE = 80
# Whole numbers that span no more than this are a count or a scale, and not a rounded measurement.
SHORT_SCALE = 12
# The worked cases are the typical rows of the lowest, middle and highest of so many groups.
CASE_GROUPS = 5


def make_calculator(study: Study, evaluated: Mapping[str, Evaluated], result: Result, seed: int) -> Calculator | None:
    """None where the main drivers alone do not beat guessing, or a forecast is the better guide."""
    sample, best = study.sample, evaluated[result.best_model]
    if best.fit.traits.group in ("baseline", "series"):
        return None
    seed, wanted = tasks.seed_for(seed, "calculator"), _main_variables(study, result)
    fit = fit_regression(study, seed, covariates=wanted, most_rows=FITTED_ROWS) if wanted else None
    used = [j for j in wanted if j in fit.included] if fit else []
    if fit is None or not used or (held := _held_out(study, fit, used, seed)) is None:
        return None
    # A fold's prediction comes first, as it does for the calculator.
    others = [held_out_once(model) for model in (best, evaluated[BASELINE])]
    best_values, guesses = (own.values[np.searchsorted(own.rows, held.rows)] for own in others)
    if sample.losses(held.values, held.rows).mean() >= sample.losses(guesses, held.rows).mean():
        return None

    inputs = [_input(fit, sample, j) for j in used]
    blank = np.full((1, len(sample.variables)), np.nan)
    intercepts = fit.score(blank)[-fit.outputs :, 0]
    low, high = (intercepts[0] + sum(end(own.effects)[0] for own in inputs) for end in (min, max))
    scores = np.linspace(low, high, SCORE_POINTS)
    errors: list[np.ndarray | None]
    if isinstance(sample.kind, Classes):
        outcomes = fit.inverse_link(scores[None]) if fit.outputs == 1 else None
        limits = _chance_limits(sample, held)
        errors = [
            sample.mean(sample.kind.mistakes(sample.y[held.rows], own), held.rows)
            for own in (held.values, best_values, guesses)
        ]
    else:
        conformal, exposure = Conformal.learn(study, held.rows, held.values), study.response.exposure
        per = exposure.per if exposure and sample.kind.link == "log" else 1
        outcomes, limits = per * np.column_stack(conformal(fit.inverse_link(scores[None]))), None
        points = conformal.point(held.values), best.point(best_values), evaluated[BASELINE].point(guesses)
        # A censored value is not known, so neither is the miss.
        errors = [
            None
            if sample.censored is not None
            else per * sample.mean(np.abs(_actual(study)[held.rows] - own), held.rows)
            for own in points
        ]
    calculator = Calculator(
        inputs=inputs,
        intercepts=intercepts,
        outcomes=None if outcomes is None else Lookup(x=scores, y=outcomes.tolist()),
        chance_limits=limits,
        rare=_rare(sample, used, inputs),
        support=learn_support(_entries(sample, used, inputs), inputs, sample.min_count),
        rows=len(held.rows),
        **dict(zip(("error", "best_error", "baseline_error"), errors, strict=True)),
    )
    typical = dict.fromkeys(_among_rows(calculator, own) for own in _typical(sample, fit, used, inputs))
    cases = [WorkedCase(values=own, answers=answers(calculator, own)) for own in typical]
    return calculator.model_copy(update={"cases": tuple(cases)})


def answers(calculator: Calculator, values: Sequence[float]) -> tuple[Answer, ...]:
    """What the page's script computes. Of two classes, only the event has an answer."""
    scores = np.array(calculator.intercepts)
    for own, value in zip(calculator.inputs, values, strict=True):
        scores += own.effects[int(value)] if own.levels else _look_up(own.grid, own.effects, value)
    table = calculator.outcomes
    found = _look_up(table.x, table.y, scores[0]) if table else softmax(np.append(0, scores))
    if (limits := calculator.chance_limits) is None:
        return (Answer(value=found[0], lower=found[1], upper=found[2]),)
    ranges = [(p, *_look_up(limits.x, limits.y, p)) for p in (found[1:] if len(found) == 2 else found)]
    return tuple(Answer(value=p, lower=min(lower, p), upper=max(upper, p)) for p, lower, upper in ranges)


def is_supported(calculator: Calculator, values: Sequence[float]) -> bool:
    """Whether rows like this case exist, so that the page gives a figure for it."""
    inputs, support = calculator.inputs, calculator.support
    bands = [v if own.levels else np.searchsorted(own.cuts, v, "right") for own, v in zip(inputs, values, strict=True)]
    if any(tuple(bands[k] for k in pair.inputs) == pair.bands for pair in calculator.rare):
        return False
    return support is None or distances(support, inputs, np.array([values])).min() <= support.reach


def _among_rows(calculator: Calculator, values: Sequence[float]) -> tuple[float, ...]:
    """Medians can fall between the rows, and the nearest centre of rows then stands in."""
    if (support := calculator.support) is None:
        return tuple(values)
    nearest = (support.centres[k] for k in distances(support, calculator.inputs, np.array([values]))[0].argsort())
    return next((own for own in (tuple(values), *nearest) if is_supported(calculator, own)), tuple(values))


def _entries(sample: Sample, used: Sequence[int], inputs: Sequence[CalculatorInput]) -> np.ndarray:
    """Rows as the form would take them. One with a gap, or a level that is not offered, is left out."""
    x = sample.x[np.ix_(some_rows(len(sample), MOST_ROWS, 0), np.array(used))]
    for k, (j, own) in enumerate(zip(used, inputs, strict=True)):
        if own.levels:
            codes = _codes(sample.variables[j], own, x[:, k])
            x[:, k] = np.where(codes < 0, np.nan, codes)
    return x[~np.isnan(x).any(axis=1)]


def _look_up(x: Sequence[float], y: Sequence[Sequence[float]], at: float) -> np.ndarray:
    return np.array([np.interp(at, x, column) for column in zip(*y, strict=True)])


def _actual(study: Study) -> np.ndarray:
    return study.observed if study.response.transform else study.sample.y


def _main_variables(study: Study, result: Result) -> list[int]:
    """The drivers that someone could set, strongest first: no date, no person's name and no endless list of levels."""
    positions = {variable.name: j for j, variable in enumerate(study.sample.variables)}
    found = [positions[driver.name] for driver in result.drivers if driver.name in positions]

    def can_be_set(variable: Variable) -> bool:
        private = is_private(study.table.column(variable.column))
        return not (variable.is_date or private or len(variable.levels) > MOST_LEVELS)

    return [j for j in found if can_be_set(study.sample.variables[j])][:MOST_INPUTS]


def _held_out(study: Study, fit: Regression, used: Sequence[int], seed: int) -> Predicted | None:
    """The same terms fitted again in each fold of the first repeat, for the rows that have every input.

    Where the regression holds units fixed it can predict worse than those refits, and its own predictions then count.
    """
    training = replace(study.training, folds=tuple(fold for fold in study.plan.folds if not fold.repeat))
    chosen = some_rows(len(training.sample), MOST_ROWS, seed)
    training = training.take(chosen)
    terms = np.nan_to_num(np.hstack([fit.basis(j, training.sample.x[:, j]) for j in used]))
    variables = tuple(Variable(str(k), str(k), "numeric") for k in range(terms.shape[1]))
    try:
        refitted = suite.refit(
            "linear", replace(training, sample=replace(training.sample, x=terms, variables=variables)), Modelling()
        )
    except Skipped:
        return None
    rows = study.plan.train[chosen][np.concatenate([fold.held for fold in training.folds])]
    complete = ~np.isnan(study.sample.x[np.ix_(rows, used)]).any(axis=1)
    if complete.sum() < ROWS_PER_CELL:
        return None
    rows = rows[complete]
    both = np.concatenate(refitted.held_out)[complete], fit.inverse_link(fit.score(study.sample.x[rows]))
    return Predicted(rows, max(both, key=lambda values: study.sample.losses(values, rows).mean()))


def _input(fit: Regression, sample: Sample, j: int) -> CalculatorInput:
    variable, seen = sample.variables[j], sample.x[:, j][~np.isnan(sample.x[:, j])]
    if variable.levels:
        counts = np.bincount(seen.astype(np.intp), minlength=len(variable.levels))
        values = np.flatnonzero((counts >= sample.min_count) & (np.array(variable.levels) != OTHER_LEVEL))
        own: dict = {"levels": [variable.levels[k] for k in values]}
    else:
        low, high = outward(seen, sample.min_count)
        inner = blurred(np.quantile(seen, np.linspace(0, 1, GRID_POINTS)[1:-1]), seen, sample.min_count)
        values = np.unique(np.clip([*np.linspace(low, high, GRID_POINTS), *inner], low, high))
        bands = int(np.clip(np.sqrt(len(seen) / ROWS_PER_CELL), 2, MOST_BANDS))
        cuts = np.array([band["start"] for band in by_band(seen, sample.min_count, parts=bands).bounds[1:]], float)
        step = round_step((high - low) / 200)
        cuts = cuts[cuts > low] if (cuts > low).any() else np.array([(low + high) / 2])
        whole = not (seen % 1).any()
        own = {"grid": values, "cuts": cuts, "step": max(step, whole), "whole": whole and high - low <= SHORT_SCALE}
    effects = np.nan_to_num(fit.basis(j, values)) @ fit.coefficients(j).T
    return CalculatorInput(name=variable.name, effects=effects.tolist(), **own)


def _codes(variable: Variable, own: CalculatorInput, values: np.ndarray) -> np.ndarray:
    """Each row's level or band among the input's, or −1."""
    if not own.levels:
        return np.where(np.isnan(values), -1, np.searchsorted(own.cuts, values, "right"))
    positions = [own.levels.index(level) if level in own.levels else -1 for level in variable.levels]
    return np.array([*positions, -1])[np.nan_to_num(values, nan=-1).astype(np.intp)]


def _rare(sample: Sample, used: Sequence[int], inputs: Sequence[CalculatorInput]) -> list[RareCombination]:
    """Cells with under `min_count` rows, where two unrelated inputs would have put at least twice that."""
    codes = [_codes(sample.variables[j], own, sample.x[:, j]) for j, own in zip(used, inputs, strict=True)]
    found = []
    for a, b in combinations(range(len(codes)), 2):
        known = (codes[a] >= 0) & (codes[b] >= 0)
        width = codes[b].max() + 1
        counts = np.bincount((codes[a] * width + codes[b])[known], minlength=(codes[a].max() + 1) * width).reshape(
            -1, width
        )
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(known.sum(), 1)
        cells = np.argwhere((counts < sample.min_count) & (expected >= 2 * sample.min_count + 2))
        found += [RareCombination(inputs=(a, b), bands=cell) for cell in cells.tolist()]
    return found


def _chance_limits(sample: Sample, held: Predicted) -> Lookup:
    """By the chance that was given, what held-out rows can confirm: Wilson's interval, stretched to their own share."""
    shown = slice(1 if sample.task == "binary" else 0, None)
    given, occurred = held.values[:, shown].ravel(), sample.kind.target(sample.y[held.rows])[:, shown].ravel()
    weights = np.ones(len(held.rows)) if sample.weights is None else sample.weights[held.rows]
    weights, z = np.repeat(weights, len(given) // len(weights)), ndtri((1 + COVERAGE) / 2)
    points = {}
    for band in np.array_split(np.argsort(given), np.clip(len(given) // ROWS_PER_CHANCE, 1, ROWS_PER_CELL)):
        n, (chance, share) = len(band), np.average([given[band], occurred[band]], axis=1, weights=weights[band])
        lower, upper = wilson(chance, n, z)
        points[chance] = (min(lower, share), max(upper, share))
    (first, (_, above)), (last, (below, _)) = min(points.items()), max(points.items())
    # Beyond the outermost bands, the range keeps its distance from the chance.
    points = {0.0: (0.0, max(above - first, 0)), 1.0: (min(1 - last + below, 1), 1.0)} | points
    return Lookup(x=sorted(points), y=[points[chance] for chance in sorted(points)])


def _typical(
    sample: Sample, fit: Regression, used: Sequence[int], inputs: Sequence[CalculatorInput]
) -> list[list[float]]:
    """Rounded medians and commonest levels of groups of rows, so that each case is realistic and none is a real row."""
    x = sample.x[some_rows(len(sample), MOST_ROWS, 0)]
    predicted = fit.inverse_link(fit.score(x)).reshape(len(x), -1)
    # Several classes' chances are ordered along the line on which they vary most.
    direction = np.linalg.svd(predicted - predicted.mean(axis=0), full_matrices=False)[2][0]
    groups = np.array_split(np.argsort(predicted @ direction * np.sign(direction[-1] or 1), kind="stable"), CASE_GROUPS)

    def typical(rows: np.ndarray, j: int, own: CalculatorInput) -> float:
        if own.levels:
            return int(np.bincount(_codes(sample.variables[j], own, x[rows, j]) + 1, minlength=2)[1:].argmax())
        values = x[rows, j] if (~np.isnan(x[rows, j])).any() else sample.x[:, j]
        return on_slider(np.nanmedian(values), own)

    return [
        [typical(groups[k], j, own) for j, own in zip(used, inputs, strict=True)] for k in (0, CASE_GROUPS // 2, -1)
    ]
