"""From a tuned penalty path to what the report says about it."""

from dataclasses import dataclass

import numpy as np

from reporter.models.linear.shrinkage.paths import Path
from reporter.models.linear.shrinkage.problem import Problem
from reporter.models.linear.tabulation.sizes import EffectScale, realistic_step
from reporter.models.linear.verdicts import judge_penalised
from reporter.models.protocol import Request
from reporter.results.linear import Kept, PenalisedResult, PenaltyPath, Trace, Weight
from reporter.study.sample import Sample, row_blocks

MOST_COEFFICIENTS = 5_000
MOST_TRACES = 30
MOST_SIZES = 20


@dataclass(frozen=True, eq=False)
class Choice:
    """The variant and penalty in use, with its error curve and the positions of lambda.min and lambda.1se."""

    variant: int
    lowest: int
    within: int
    penalty: float
    fixed: bool
    error: np.ndarray
    std_error: np.ndarray


def summarise(
    request: Request, problem: Problem, path: Path, choice: Choice, final: np.ndarray, settings: dict[str, float]
) -> PenalisedResult:
    sample = request.training.sample
    along = path.coefficients[choice.variant]
    counts = along[:, :, 1:].any(axis=1).sum(axis=1)
    effect_scale = EffectScale.of(sample, request.transform)
    kept = _kept(sample, problem, final, effect_scale)
    names = {entry.variable for entry in kept}
    loosest = np.linalg.norm(along[-1, :, 1:])
    result = PenalisedResult(
        parameters={"lambda": choice.penalty, **settings},
        alpha=settings.get("alpha"),
        phi=settings.get("phi"),
        relaxation=settings.get("relaxation"),
        lambda_min=path.lambdas[choice.lowest],
        lambda_1se=path.lambdas[choice.within],
        penalty=choice.penalty,
        fixed=choice.fixed,
        coefficients=weights(sample, problem, final),
        terms=problem.terms,
        terms_kept=int(final[:, 1:].any(axis=0).sum()),
        terms_kept_1se=int(counts[choice.within]),
        kept=kept,
        dropped=tuple(variable.name for variable in sample.variables if variable.name not in names),
        scale=effect_scale.scale,
        shrinkage=np.linalg.norm(final[:, 1:]) / loosest if loosest else None,
        path=PenaltyPath(
            lambdas=path.lambdas.tolist(),
            error=choice.error.tolist(),
            std_error=choice.std_error.tolist(),
            kept=counts.tolist(),
            traces=_traces(sample, problem, along, final),
        ),
        filled=any(np.isnan(sample.x[rows]).any() for rows in row_blocks(sample.x)),
        shortened=problem.is_large,
        sampled_rows=problem.rows if problem.rows < len(sample) else None,
    )
    return judge_penalised(result)


def weights(sample: Sample, problem: Problem, standardised: np.ndarray) -> tuple[Weight, ...]:
    """Every coefficient, class by class, or the largest MOST_COEFFICIENTS of them."""
    terms, outcomes = problem.design.terms, _outcomes(sample)
    estimates = problem.in_units(standardised)
    sizes = np.abs(standardised)
    sizes[:, 0] = np.inf
    largest = np.sort(np.argsort(-sizes.ravel(), kind="stable")[:MOST_COEFFICIENTS])
    return tuple(
        Weight(
            **vars(terms[j]),
            outcome=outcomes[k],
            estimate=estimates[k, j],
            standardised=standardised[k, j] * problem.y_scale if j else None,
        )
        for k, j in zip(*np.unravel_index(largest, sizes.shape), strict=True)
    )


def _outcomes(sample: Sample) -> tuple[str | None, ...]:
    return sample.kind.pick({"regression": (None,), "binary": (None,), "multiclass": sample.classes})


def _traces(sample: Sample, problem: Problem, along: np.ndarray, final: np.ndarray) -> tuple[Trace, ...]:
    """The terms that are largest in the final model, then those that grow largest along the path."""
    peaks = np.abs(along[:, :, 1:]).max(axis=0)
    order = np.lexsort((-peaks.ravel(), -np.abs(final[:, 1:]).ravel()))[:MOST_TRACES]
    return tuple(
        Trace(
            **vars(problem.design.terms[j + 1]),
            outcome=_outcomes(sample)[k],
            values=(along[:, k, j + 1] * problem.y_scale).tolist(),
        )
        for k, j in zip(*np.unravel_index(order, peaks.shape), strict=True)
    )


def _kept(sample: Sample, problem: Problem, final: np.ndarray, effect_scale: EffectScale) -> tuple[Kept, ...]:
    """A variable's strength is the standard deviation of its part of the fit."""
    design = problem.design
    squares = np.bincount(design.owners[1:], (final[:, 1:] ** 2).sum(axis=0), len(sample.variables))
    for j in np.flatnonzero((np.bincount(design.owners[1:], minlength=len(squares)) > 1) & (squares > 0)):
        terms = np.flatnonzero(design.owners == j)
        part = final[:, terms]
        squares[j] = max(np.sum(part @ problem.restrict(terms).correlations * part), 1e-30)
    estimates = problem.in_units(final)
    kept = []
    for rank, j in enumerate(np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]):
        variable = sample.variables[j]
        entry = {"variable": variable.name, "strength": squares[j] ** 0.5 * problem.y_scale}
        if rank < MOST_SIZES and len(final) == 1 and variable.kind == "numeric":
            slope, step = estimates[0, design.starts[j]], realistic_step(sample.x[:, j])
            if slope:
                direction = "up" if slope > 0 else "down"
                entry |= {"step": step, "size": effect_scale.size(slope * step), "direction": direction}
        kept.append(Kept(**entry, is_date=variable.is_date))
    return tuple(kept)
