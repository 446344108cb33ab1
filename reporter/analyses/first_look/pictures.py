"""The histogram and the pairs plot, as binned counts."""

from collections.abc import Sequence

import numpy as np

from reporter.analyses.first_look.verdicts import piles, skew
from reporter.results.cells import Cells
from reporter.results.overview import Distribution, PairAxis
from reporter.stats.descriptive import skewness, weighted_quantile
from reporter.stats.rounding import multiples, round_step
from reporter.study.disclosure.cells import bin_points, joined
from reporter.study.disclosure.rounding import blurred, outward

_BINS = 40
_COLOURED_CLASSES = 6


def distribution(values: np.ndarray, min_count: int, weights: np.ndarray | None) -> Distribution:
    """The bars count rows, and the quartiles allow for `weights`.

    Whole numbers get bins of whole width, so that no bar looks tall for holding one value more than the next.
    """
    low, high = values.min(), values.max()
    whole = not (values % 1).any()
    bins = np.clip(1.4 * np.sqrt(len(values)), 10, 1.4 * _BINS)
    width = 1 if whole and high - low < _BINS else round_step((high - low or 1) / bins)
    width, offset = (max(width, 1), 0.5) if whole else (width, 0)
    first, last = np.floor(low / width), np.floor(high / width) + 1
    edges = multiples(np.arange(first, last + 1), width) - offset
    counts = np.bincount(np.searchsorted(edges[1:-1], values, "right"), minlength=len(edges) - 1)
    shares = (0.25, 0.5, 0.75)
    quartiles = (
        np.quantile(values, shares) if weights is None else [weighted_quantile(values, q, weights) for q in shares]
    )
    moment = skewness(values)
    lowest, highest = int(np.count_nonzero(values == low)), int(np.count_nonzero(values == high))
    return Distribution(
        **bars(edges, counts, outward(values, min_count), min_count),
        quartiles=blurred(quartiles, values, min_count).tolist(),
        skewness=moment,
        at_minimum=lowest,
        at_maximum=highest,
        skew=skew(moment),
        piles=piles(lowest, highest, len(values)),
    )


def bars(edges: np.ndarray, counts: np.ndarray, ends: tuple[float, float], min_count: int) -> dict[str, list[float]]:
    """Equal bins, with thin ones joined. An outer bar reaches at least to the rounded end of the range."""
    bar = joined(counts, min_count)
    inner = edges[1:-1][np.diff(bar) > 0]
    return {
        "edges": [min(edges[0], ends[0]), *inner, max(edges[-1], ends[1])],
        "counts": np.bincount(bar, counts).astype(int).tolist(),
        "spans": np.bincount(bar).tolist(),
    }


def panels(axes: Sequence[PairAxis], values: Sequence[np.ndarray], min_count: int) -> tuple[Cells, ...]:
    """The lower triangle by rows, with the response, which is the first of `axes`, along the bottom.

    Each panel is binned alone, so nothing leads from a cell in one to a cell in another.
    """
    response, *predictors = (np.log10(v) if axis.logarithmic else v for axis, v in zip(axes, values, strict=True))
    classes = response if 0 < len(axes[0].levels) <= _COLOURED_CLASSES else None
    return tuple(
        bin_points(across, down, min_count, groups=classes)
        for i, down in enumerate([*predictors[1:], response])
        for across in predictors[: i + 1]
    )
