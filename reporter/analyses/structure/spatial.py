"""Maps, how far residuals stay alike, and the forest that is told where each row is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.structure.refitting import (
    averaged,
    compare_fits,
    evaluate,
    fold_numbers,
    held_out_once,
    with_random_folds,
)
from reporter.analyses.structure.verdicts import outreaches
from reporter.errors import InputError
from reporter.parallel import tasks
from reporter.results.structure import Lag, SetComparison, Space, SpatialForest
from reporter.settings import Modelling
from reporter.study.disclosure.cells import bin_points
from reporter.study.related import space
from reporter.study.related.autocorrelation import NOTICEABLE
from reporter.study.sample import Variable
from reporter.study.study import Study
from reporter.tables.table import Column

MAP_POINTS = 2_000
BANDS = 12
MIN_PAIRS = 30
ANCHORS_A_SIDE = 3


def coordinates(study: Study) -> tuple[Column, Column, bool]:
    """The east-west and north-south columns, and whether they are degrees on a sphere."""
    if not study.roles.place:
        raise InputError("--spatial-forest needs to know where the rows are. Name the columns with --coords X,Y.")
    east, north, spherical = study.roles.place
    return study.table.column(east), study.table.column(north), spherical


def examine_space(study: Study, best: Evaluated, settings: Modelling) -> Space:
    east, north, spherical = coordinates(study)
    points = space.to_points(east.values, north.values, spherical)
    held = held_out_once(best)
    chosen = np.random.default_rng(tasks.seed_for(settings.seed, "map")).permutation(len(held.rows))[:MAP_POINTS]
    held = Predicted(held.rows[chosen], held.values[chosen])
    rows, kind = held.rows, study.sample.kind
    target = kind.target(study.sample.y[rows])
    observed, residuals = target.reshape(len(rows), -1), (target - held.values).reshape(len(rows), -1)
    shown = kind.pick(
        {
            "regression": lambda: averaged(study)[rows] - best.point(held.values),
            "binary": lambda: residuals[:, 1],
            "multiclass": lambda: (residuals * observed).sum(axis=1),
        }
    )()
    lags = correlogram(points[rows], observed, residuals, spherical)
    reach, gap = _reach(lags), _gap(study, points, spherical)
    x = _unbroken(east.values[rows]) if spherical else east.values[rows]
    means, modes = {"residual": shown}, {"fold": fold_numbers(study)[rows]}
    kind.pick({"regression": means, "binary": means, "multiclass": modes})["response"] = averaged(study)[rows]
    return Space(
        map=bin_points(x, north.values[rows], study.sample.min_count, means, modes),
        lags=lags,
        lag_rows=len(rows),
        reach=reach,
        gap=gap,
        outreaches=outreaches(reach, gap),
        random_gap=_gap(with_random_folds(study, settings), points, spherical),
    )


def correlogram(points: np.ndarray, observed: np.ndarray, residuals: np.ndarray, spherical: bool) -> tuple[Lag, ...]:
    """Moran's I with equal weights, mean(zᵢzⱼ) / mean(z²), in bands that double in their number of pairs.

    The bands cover the nearer half of all pairs. Classes add their products over one indicator a class.
    """
    from scipy.spatial.distance import pdist

    distances = space.along_surface(pdist(points), spherical)
    bands = int(np.clip(np.log2(max(len(distances) / MIN_PAIRS, 1)), 1, BANDS))
    edges = np.unique(np.quantile(distances, 0.5 ** np.arange(1, bands + 1)))
    near = np.flatnonzero(distances <= edges[-1])
    first, second = (index[near] for index in np.triu_indices(len(points), 1))
    band = np.searchsorted(edges, distances[near])
    products = []
    for values in (observed, residuals):
        z = values - values.mean(axis=0)
        products.append((z @ z.T)[first, second] / ((z**2).sum(axis=1).mean() or np.nan))
    return tuple(
        Lag(
            distance=np.median(distances[near[pairs]]),
            pairs=len(pairs),
            response=products[0][pairs].mean(),
            residual=products[1][pairs].mean(),
        )
        for k in range(len(edges))
        if len(pairs := np.flatnonzero(band == k))
    )


def spatial_forest(study: Study, evaluated: Mapping[str, Evaluated], settings: Modelling) -> SpatialForest:
    """The forest with coordinates and Euclidean distance fields: distances to a grid of points over the map."""
    east, north, spherical = coordinates(study)
    known = space.placed(east.values, north.values, spherical)
    x, y = np.full((2, len(known)), np.nan)
    x[known], y[known] = _unbroken(east.values[known]) if spherical else east.values[known], north.values[known]
    train = study.plan.train
    grid = np.meshgrid(*(np.linspace(np.nanmin(v[train]), np.nanmax(v[train]), ANCHORS_A_SIDE) for v in (x, y)))
    anchors, points = space.to_points(grid[0].ravel(), grid[1].ravel(), spherical), space.to_points(x, y, spherical)
    features = [x, y, *(space.along_surface(np.linalg.norm(points - a, axis=1), spherical) for a in anchors)]

    def compare(base: Study, plain: Evaluated | None) -> SetComparison:
        located = _with_features(base, features, (east.name, north.name))
        fits = {"spatial": ((east.name, north.name), evaluate("forest", located, settings))}
        return compare_fits(base, "forest", plain or evaluate("forest", base, settings), fits)

    return SpatialForest(
        columns=(east.name, north.name),
        anchors=len(anchors),
        comparison=compare(study, evaluated.get("forest")),
        random=None if study.plan.random else compare(with_random_folds(study, settings), None),
    )


def _with_features(study: Study, features: list[np.ndarray], replaced: tuple[str, str]) -> Study:
    sample = study.sample.select([j for j, v in enumerate(study.sample.variables) if v.column not in replaced])
    added = tuple(Variable(f"place {k}", replaced[0], "numeric") for k in range(len(features)))
    return replace(
        study, sample=replace(sample, x=np.column_stack([sample.x, *features]), variables=sample.variables + added)
    )


def _reach(lags: tuple[Lag, ...]) -> float | None:
    """The distance of the band after the last in which residuals are noticeably and significantly alike."""
    alike = [k for k, lag in enumerate(lags) if (lag.residual or 0) > max(NOTICEABLE, 2.5 / lag.pairs**0.5)]
    if not alike:
        return 0
    return lags[alike[-1] + 1].distance if alike[-1] + 1 < len(lags) else None


def _gap(study: Study, points: np.ndarray, spherical: bool) -> float:
    from scipy.spatial import KDTree

    trained, gaps = points[study.plan.train], []
    for fold in (fold for fold in study.plan.folds if fold.repeat == 0):
        tree = KDTree(trained[fold.train], balanced_tree=False, compact_nodes=False)
        step = len(trained) // MAP_POINTS + 1
        gaps.append(tree.query(trained[fold.held[::step]])[0])
    return float(space.along_surface(np.median(np.concatenate(gaps)), spherical))


def _unbroken(longitudes: np.ndarray) -> np.ndarray:
    """Longitudes from −180 to 180, or from 0 to 360 if the rows lie across the date line."""
    western, eastern = (longitudes + 180) % 360 - 180, longitudes % 360
    return eastern if np.ptp(eastern) < 0.9 * np.ptp(western) else western
