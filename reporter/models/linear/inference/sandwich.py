"""Covariances that survive uneven spread (HC3) or related rows (CR3): R's `sandwich::vcovHC` and `vcovCL`."""

import numpy as np

from reporter.models.inference.estimates import Solution

# With more clusters than this, each has too little leverage for its correction to differ from its rows' own.
MOST_JACKKNIFED = 1_000


def leverages(z: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    return np.einsum("ji,ji->i", inverse @ z, z)


def sandwich(z: np.ndarray, solution: Solution, units: np.ndarray | None) -> np.ndarray:
    """Each residual is first replaced by what it would be if its row, or its whole cluster, were left out.

    That is exact for least squares. A generalised linear model borrows the same correction, from the unweighted terms.
    A family that has only its rows' influences gets the plain cluster sandwich.
    """
    if solution.influence is not None:
        return survey_covariance(solution.influence, None, units)[0]
    if units is None:
        scores = _scores(z, _leave_row_out(z, solution))
    else:
        order = np.argsort(units, kind="stable")
        starts = np.flatnonzero(np.r_[True, np.diff(units[order]) != 0])
        if len(starts) > MOST_JACKKNIFED:
            residuals = _leave_row_out(z, solution)
        else:
            residuals = _leave_cluster_out(z, solution, np.split(order, starts[1:]))
        scores = np.add.reduceat(_scores(z[:, order], residuals[:, order]), starts, axis=1)
    return solution.bread @ (scores @ scores.T) @ solution.bread


def _scores(z: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    return (residuals[:, None] * z).reshape(-1, z.shape[1])


def _leave_row_out(z: np.ndarray, solution: Solution) -> np.ndarray:
    return solution.residuals / np.maximum(1 - leverages(z, solution.inverse), 1e-6)


def _leave_cluster_out(z: np.ndarray, solution: Solution, clusters: list[np.ndarray]) -> np.ndarray:
    """(I − QQ′)⁻¹e for each cluster's rows Q of an orthonormal basis, solved on whichever side of Q is smaller."""
    basis = z.T @ np.linalg.cholesky(solution.inverse)
    residuals = solution.residuals.T.copy()
    for rows in clusters:
        q, e = basis[rows], residuals[rows]
        if len(rows) <= len(z):
            residuals[rows] = np.linalg.solve((1 + 1e-6) * np.eye(len(rows)) - q @ q.T, e)
        else:
            residuals[rows] = e + q @ np.linalg.solve((1 + 1e-6) * np.eye(len(z)) - q.T @ q, q.T @ e)
    return residuals.T


def survey_covariance(
    influence: np.ndarray, strata: np.ndarray | None, psus: np.ndarray | None
) -> tuple[np.ndarray, int]:
    """R's `survey::svyrecvar` of the rows' influences, and the design's degrees of freedom.

    A stratum with a single sampling unit is measured from zero, as with `survey.lonely.psu = "adjust"`.
    """
    strata = np.zeros(influence.shape[1], np.intp) if strata is None else strata
    if psus is not None:
        _, first, units = np.unique(psus, return_index=True, return_inverse=True)
        influence, strata = np.array([np.bincount(units, row) for row in influence]), strata[first]
    _, strata, counts = np.unique(strata, return_inverse=True, return_counts=True)
    means = np.array([np.bincount(strata, row) for row in influence]) / counts * (counts > 1)
    deviations = (influence - means[:, strata]) * np.sqrt(counts / np.maximum(counts - 1, 1))[strata]
    return deviations @ deviations.T, len(strata) - len(counts)
