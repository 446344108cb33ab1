"""The rows that a coefficient table can rest on when values are missing.

Filling with the median serves prediction but not inference: a correlated bystander picks up the filled variable's
effect. So tables use multiple imputation or, where they are to be R's, the complete rows when enough remain.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter.models.inference.imputation import MissingBlock, count_imputations, impute, is_imputable
from reporter.models.linear.families.choice import outputs_of, response_terms
from reporter.models.linear.shrinkage.problem import independent_terms, is_logistic, standardise
from reporter.models.nesting import some_rows
from reporter.results.linear import Basis
from reporter.study.encodings.design import Design, most_terms
from reporter.study.sample import Sample

MOST_COEFFICIENTS = 2_500
NEARLY_COMPLETE = 0.98


@dataclass(frozen=True, eq=False)
class EstimationSample:
    """What the table rests on. `sample` has the rows at `positions` in the sample that was offered, with their gaps.

    Each of `matrices` holds the design's `kept` terms, those not aliased, standardised by `centre` and `scale`.
    """

    basis: Basis
    sample: Sample
    positions: np.ndarray
    design: Design
    kept: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    matrices: Sequence[np.ndarray]

    def blocks(self) -> dict[int, np.ndarray]:
        """Each variable's places among the kept terms."""
        owners = self.design.owners[self.kept]
        return {j: np.flatnonzero(owners == j) for j in np.unique(owners[1:]).tolist()}

    def index(self, terms: np.ndarray) -> np.ndarray:
        """The positions of these kept terms among the parameters, output by output."""
        return (np.arange(outputs_of(self.sample))[:, None] * len(self.kept) + terms).ravel()


def estimation_sample(offered: Sample, seed: int, all_rows: bool = False) -> EstimationSample | None:
    """None where no valid table is within reach.

    The training rows give R's table, of the complete ones. With `all_rows`, incomplete rows are kept if they can be.
    """
    complete = np.mean(~np.isnan(offered.x).any(axis=1))
    imputed = _choose(offered, seed, all_rows, True) if all_rows and complete < NEARLY_COMPLETE else None
    return imputed or _choose(offered, seed, all_rows, False)


def _choose(offered: Sample, seed: int, all_rows: bool, must_impute: bool) -> EstimationSample | None:
    missing = np.isnan(offered.x)
    sample = offered
    left_out: tuple[str, ...] = ()
    if missing.any() and (must_impute or not _enough_complete(offered, missing)):
        usable = is_imputable(len(offered) - missing.sum(axis=0), len(offered), most_terms(offered.variables))
        sample, missing = offered.select(np.flatnonzero(usable).tolist()), missing[:, usable]
        left_out = tuple(variable.name for variable, ok in zip(offered.variables, usable, strict=True) if not ok)
    coefficients = most_terms(sample.variables) * outputs_of(sample)
    if not sample.variables or coefficients > MOST_COEFFICIENTS:
        return None

    most = max(20 * coefficients, int(min(2.5e7 / coefficients, 5e9 / coefficients**2)))
    if not missing.any() or (not must_impute and _enough_complete(sample, missing)):
        method = "complete" if missing.any() else "all"
        usable_rows = np.flatnonzero(~missing.any(axis=1))
    else:
        method, usable_rows = "imputed", np.arange(len(sample))
        gaps_per_row, terms = missing.sum() / len(sample), most_terms(sample.variables)
        most = max(30 * coefficients, int(min(most / 10, 7e8 / (terms**2 * gaps_per_row))))
    positions = usable_rows[some_rows(len(usable_rows), most, seed)]
    if _lacks_a_class(sample, positions):
        return None
    sampled = len(positions) < len(usable_rows)
    basis = Basis(
        method=method,
        rows=len(positions),
        training_rows=len(offered),
        sampled=sampled,
        left_out=left_out,
        all_rows=all_rows,
    )
    return _encode(basis, sample.take(positions), positions, seed)


def _enough_complete(sample: Sample, missing: np.ndarray) -> bool:
    """Nine rows in ten; or 20 rows a term and a fifth of all; or 200 a term. No class or variable may be lost."""
    complete = np.flatnonzero(~missing.any(axis=1))
    count, terms = len(complete), most_terms(sample.variables)
    needed = min(0.9 * len(sample), max(20 * terms, 0.2 * len(sample)), 200 * terms)
    if count < max(needed, terms + 2) or _lacks_a_class(sample, complete):
        return False
    return count >= 0.9 * len(sample) or bool(np.ptp(sample.x[complete], axis=0).all())


def _lacks_a_class(sample: Sample, rows: np.ndarray) -> bool:
    return is_logistic(sample.kind) and len(np.unique(sample.y[rows])) < len(sample.classes)


def _encode(basis: Basis, sample: Sample, positions: np.ndarray, seed: int) -> EstimationSample | None:
    missing = np.isnan(sample.x)
    incomplete = np.flatnonzero(missing.any(axis=0)).tolist()
    # Any observed value will do in the gaps: it keeps levels and indicators for missing values out of the design.
    stand_ins = sample.x[missing.argmin(axis=0), np.arange(missing.shape[1])]
    filled = replace(sample, x=np.where(missing, np.nan_to_num(stand_ins), sample.x)) if incomplete else sample
    design = Design.learn(filled)
    z = design.matrix(filled.x)
    for j in incomplete:
        block = z[design.span(j)]
        seen = block[:, ~missing[:, j]]
        if seen.size:
            block[:, missing[:, j]] = np.where(np.ptp(seen, axis=1) > 0, seen.mean(axis=1), seen[:, 0])[:, None]
    centre, scale = standardise(z, np.full(len(sample), 1 / len(sample)))
    kept = independent_terms(z @ z.T / len(sample))
    if len(kept) >= len(sample):
        return None
    z = z[kept] if len(kept) < len(z) else z
    gaps = [MissingBlock(np.flatnonzero(design.owners[kept] == j), np.flatnonzero(missing[:, j])) for j in incomplete]
    gaps = [gap for gap in gaps if len(gap.terms)]
    matrices: Sequence[np.ndarray] = [z]
    if gaps:
        if not (count := count_imputations(z, gaps)):
            return None
        is_level = np.isin(design.owners[kept], list(design.contrasts))
        matrices = impute(
            z, response_terms(sample), gaps, np.where(is_level, 0.25 / scale[kept] ** 2, 0.05), count, seed
        )
        basis = basis.model_copy(update={"imputations": count})
    elif basis.method == "imputed":
        basis = basis.model_copy(update={"method": "all"})
    return EstimationSample(basis, sample, positions, design, kept, centre, scale, matrices)
