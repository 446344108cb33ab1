"""Binned counts drawn as dots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from reporter.render.text.labels import label
from reporter.results.cells import Cells


def bulk(values: Sequence[float], rows: Sequence[float]) -> tuple[float, float]:
    """The range of the values, without the last 1% of rows at an end where they would take over half of the axis."""
    low, high = min(values, default=0), max(values, default=0)
    if low == high:
        return low, high
    first, last = np.quantile(values, (0.01, 0.99), weights=rows, method="inverted_cdf")
    reach = last - first
    if not reach:
        return low, high
    return first - reach / 10 if first - low > reach else low, last + reach / 10 if high - last > reach else high


def cut(title: str, values: Sequence[float], limits: tuple[float, float]) -> str:
    """An axis's title, which owns up to any values that lie beyond its limits."""
    beyond = any(not limits[0] <= value <= limits[1] for value in values)
    return f"{title}\n{label('first_look.cut')}" if beyond else title


def dots(ax: Axes, cells: Cells, group: int | None = None, scale: float = 1, shift: float = 0, **style: Any) -> None:
    """A dot for each cell, or each of one `group`, that grows with its rows.

    `scale` suits the dots to a panel that is so many times two inches wide, and `shift` moves them by so many points.
    """
    if not cells.rows:
        return
    rows = np.array(cells.rows)
    own = np.array(cells.groups) == group if group is not None else slice(None)
    widest = scale * np.clip(85 / np.sqrt(len(rows)), 4, 7)
    sizes = np.maximum(widest**2 * (rows / max(rows.max(), 2 * rows.min())) ** 0.7, 2)
    style = {"linewidths": 0, "alpha": 1 if "c" in style else 0.7} | style
    drawn = ax.scatter(np.array(cells.x)[own], np.array(cells.y)[own], s=sizes[own], **style)
    if shift:
        drawn.set_offset_transform(offset_copy(ax.transData, ax.figure, x=shift, units="points"))  # type: ignore[arg-type]
