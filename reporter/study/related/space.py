"""Places: distances on a plane or a sphere, and areas that stay put when rows are added."""

import numpy as np

from reporter.study.identity import bits, combine
from reporter.study.related.autocorrelation import means_by

EARTH_RADIUS_KM = 6371.0088
# An area is halved while it holds more than this share of the rows, which gives about 40 areas.
AREA_SHARE = 0.04
# Patches of sampling are found on a grid with this many cells along the longest side of the map.
PATCH_GRID = 64


def placed(x: np.ndarray, y: np.ndarray, spherical: bool) -> np.ndarray:
    """Whether each row has a place: both coordinates and, in degrees, no code such as -999."""
    return (x >= -180) & (x <= 360) & (np.abs(y) <= 90) if spherical else np.isfinite(x + y)


def to_points(x: np.ndarray, y: np.ndarray, spherical: bool) -> np.ndarray:
    """Points whose straight-line distances rank as true distances do: on a sphere, three dimensions in kilometres."""
    if not spherical:
        return np.column_stack([x, y])
    longitude, latitude = np.radians((x + 180) % 360 - 180), np.radians(y)
    ring = np.cos(latitude)
    return EARTH_RADIUS_KM * np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def along_surface(straight: np.ndarray, spherical: bool) -> np.ndarray:
    """Great-circle kilometres for straight-line distances between points on the sphere."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(straight / (2 * EARTH_RADIUS_KM), 1)) if spherical else straight


def area_keys(points: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """A key for each row's area. No area cuts through one of `groups` or through an isolated patch of sampling.

    Areas are cells of a grid that is fixed in space and halved where rows are dense, each known by its lowest corner.
    Unlike k-means clusters they stay where they are when rows are added.
    """
    points = gathered(points, _patches(points))
    if groups is not None:
        points = gathered(points, np.unique(groups, return_inverse=True)[1])
    side = 2.0 ** np.ceil(np.log2(np.abs(points).max() + 1e-300) + 1e-9)
    corners = np.floor(points / side) * side
    cells = np.unique(combine(bits(values) for values in corners.T), return_inverse=True)[1]
    limit, smallest = max(AREA_SHARE * len(points), 2), np.ptp(points, axis=0).max() / 2**20
    rows, places = np.arange(len(points)), combine(bits(values) for values in points.T)
    while len(rows) and side > smallest > 0:
        side /= 2
        for axis in range(points.shape[1]):
            crowded = (np.bincount(cells) > limit) & _varies(places[rows], cells)
            rows, cells = rows[crowded[cells]], (np.cumsum(crowded) - 1)[cells[crowded[cells]]]
            upper = points[rows, axis] >= corners[rows, axis] + side
            corners[rows, axis] += side * upper
            cells = 2 * cells + upper
    return combine(bits(values) for values in corners.T)


def _varies(keys: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Whether each cell holds more than one key."""
    any_key = np.zeros(cells.max(initial=-1) + 1, keys.dtype)
    any_key[cells] = keys
    return np.bincount(cells, keys != any_key[cells]) > 0


def gathered(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point moved to the centre of those that share its label."""
    return means_by(labels, points)[labels]


def _patches(points: np.ndarray) -> np.ndarray:
    """Labels shared by rows in one small patch with empty ground all round it. Other rows have a label of their own."""
    n = len(points)
    extent = np.ptp(np.quantile(points, [0.01, 0.99], axis=0), axis=0).max()
    if not extent:
        return np.arange(n)
    grid = np.floor(points / 2.0 ** np.round(np.log2(extent / PATCH_GRID)))
    _, first, cell = np.unique(combine(bits(values) for values in grid.T), return_index=True, return_inverse=True)
    patch = _connected_components(grid[first])[cell]
    sizes = np.bincount(patch)
    spread = np.sqrt(np.bincount(patch, ((points - gathered(points, patch)) ** 2).sum(axis=1)) / sizes)
    whole = (sizes >= max(5, n / 100)) & (sizes <= n / 5) & (spread <= extent / 16)
    return np.where(whole[patch], patch, len(sizes) + np.arange(n))


def _connected_components(cells: np.ndarray) -> np.ndarray:
    """Labels shared by grid cells that are joined through edges or corners."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    pairs = KDTree(cells).query_pairs(1, p=np.inf, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(cells), len(cells)))
    return connected_components(links, directed=False)[1]
