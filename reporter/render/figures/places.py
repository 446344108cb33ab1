"""Maps, likeness by distance, and the sweep over cluster counts."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap
from matplotlib.patches import Patch

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.cells import dots
from reporter.render.figures.first_look import response_title
from reporter.render.text import numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import label, labels
from reporter.render.text.markup import sentence
from reporter.results.cells import Cells
from reporter.results.structure import Space, Sweep


def maps(canvas: Canvas, sample: Cells) -> None:
    """Three panels to scale, each with its key beneath. Degrees of longitude shrink with the cosine of latitude."""
    result = canvas.names.result
    y = np.array(sample.y)
    shrink = max(math.cos(math.radians((y.min() + y.max()) / 2)), 0.2) if result.validation.spherical else 1
    x = np.array(sample.x) * shrink
    shape = min(max(np.ptp(y) / (np.ptp(x) or 1), 0.5), 1.0)
    response, folds, errors = canvas.grid(3, 3, height=0.85 + 2 * shape)

    per = result.response.exposure.per if result.response.exposure else 1
    values, fold = per * np.array(sample.values["response"], float), np.array(sample.values["fold"], int)
    colours: Colormap
    predicts, classes = display(result).predicts, result.response.classes
    if predicts == "class":
        palette = canvas.colours
        # Classes beyond the palette share its last colour.
        named = (
            [*classes] if len(classes) <= len(palette) else [*classes[: len(palette) - 1], label("structure.others")]
        )
        colours, limits = ListedColormap(palette[: len(named)]), (-0.5, len(named) - 0.5)
        if len(named) <= 3:
            _key(response, colours, limits, [theme.wrap(name, 12, 1) for name in named])
        else:
            canvas.legend([Patch(color=colour) for colour in palette[: len(named)]], named)
    else:
        colours = ListedColormap(canvas.shades()(np.linspace(0.12, 1, 128)))
        limits = (0, 1) if predicts == "event" else tuple(np.nanquantile(values, [0.02, 0.98]))
        _key(response, colours, limits)
    dots(response, sample, c=values, cmap=colours, vmin=limits[0], vmax=limits[1])

    first = fold.min()
    ticks = [label("common.test") if k == 0 else str(k) for k in range(first, fold.max() + 1)]
    shades = [canvas.colours[(k - 1) % len(canvas.colours)] if k else theme.LIGHT for k in range(fold.max() + 1)]
    colours = ListedColormap(shades[first:])
    limits = (first - 0.5, first + len(ticks) - 0.5)
    dots(folds, sample, c=fold, cmap=colours, vmin=limits[0], vmax=limits[1])
    _key(folds, colours, limits, ticks if len(ticks) <= 11 else [])

    residuals = per * np.array(sample.values["residual"], float)
    reach = float(np.nanquantile(np.abs(residuals), 0.95)) or 1
    limits, colours = ((0, 1), canvas.shades()) if predicts == "class" else ((-reach, reach), canvas.shades(True))
    dots(errors, sample, c=residuals, cmap=colours, vmin=limits[0], vmax=limits[1])
    _key(errors, colours, limits)

    shown = response_title(canvas)
    shown = label("structure.share_of", name=result.response.event) if predicts == "event" else shown
    titles = (
        theme.wrap(shown, 28, 1),
        label("structure.fold"),
        label("structure.held_out_error"),
    )
    for ax, title in zip((response, folds, errors), titles, strict=True):
        ax.set(title=title, xticks=[], yticks=[], xlabel=" \n ")
        ax.set_aspect(1 / shrink, adjustable="datalim")
        ax.spines[:].set(visible=True, color=theme.LIGHT)


def _key(ax: Axes, colours: Colormap, limits: tuple[float, ...], ticks: list[str] | None = None) -> None:
    """A strip of colour under the panel, labelled by category or at its ends."""
    inch = 1 / (ax.figure.bbox.height / ax.figure.dpi - 0.85)
    strip = ax.inset_axes((0.04, -0.14 * inch, 0.92, 0.08 * inch))
    strip.imshow([np.linspace(0, 1, 240)], cmap=colours, aspect="auto", extent=(0, 1, 0, 1), interpolation="nearest")
    if ticks is None:
        strip.set_xticks(
            [0.07, 0.5, 0.93],
            [numbers.number(float(v), 2) for v in np.interp([0.07, 0.5, 0.93], [0, 1], limits).round(12)],
        )
    else:
        strip.set_xticks([(k + 0.5) / len(ticks) for k in range(len(ticks))], ticks)
    strip.set_yticks([])
    strip.spines[:].set_visible(False)


def correlogram(canvas: Canvas, space: Space) -> None:
    ax = canvas.axes(height=2.0)
    lags = [lag for lag in space.lags if lag.distance > 0] or space.lags
    distances = [lag.distance for lag in lags]
    ax.axhline(0, color=theme.LIGHT, linewidth=0.8)
    response, residual = np.array([(lag.response, lag.residual) for lag in lags], float).T
    ax.plot(distances, response, color=theme.GREY, marker="s", linestyle="--", label=label("structure.response"))
    ax.plot(distances, residual, color=canvas.accent, marker="o", label=label("structure.held_out_errors"))
    unit = label("structure.km") if canvas.names.result.validation.spherical else label("structure.map_units")
    ax.set(
        xscale="log" if distances[0] > 0 else "linear",
        xlabel=label("structure.distance", unit=unit),
        ylabel=label("structure.morans_i"),
    )
    canvas.legend()


def sweep(canvas: Canvas, found: Sweep) -> None:
    metrics = list(found.points[0].metrics)
    counts = sorted({point.clusters for point in found.points} - {0})
    # Random folds are the limit of ever more clusters, so they stand at the right.
    place = {count: math.log(count) for count in counts}
    place[0] = place[counts[-1]] + 0.4 * (place[counts[-1]] - place[counts[0]])
    ticks = counts if len(counts) <= 5 else [count for count in (5, 15, 50, 150, 500) if count <= counts[-1]]
    panels = canvas.grid(len(metrics), 3, height=0.8 + 1.1 * math.ceil(len(metrics) / 3))
    for ax, metric in zip(panels, metrics, strict=True):
        for k, model in enumerate(dict.fromkeys(point.model for point in found.points)):
            points = sorted((p for p in found.points if p.model == model), key=lambda p: place[p.clusters])
            x = np.array([place[p.clusters] for p in points])
            y, spread = np.array([(p.metrics[metric], p.spread[metric]) for p in points], float).T
            colour, title = canvas.colours[k], canvas.names.model_title(model)
            ax.fill_between(x[:-1], (y - spread)[:-1], (y + spread)[:-1], color=colour, alpha=0.12, linewidth=0)
            ax.plot(x[:-1], y[:-1], color=colour, linestyle=theme.DASHES[k], label=title)
            faces = ["white" if p.unbalanced else colour for p in points]
            size = 16 if len(counts) <= 10 else 7
            ax.scatter(x, y, s=size, marker=theme.MARKERS[k], facecolors=faces, edgecolors=colour, zorder=3)
        name = labels("structure.sweep").get(metric) or canvas.names.metric(metric)
        ax.set_xticks(
            [place.get(count) or math.log(count) for count in (*ticks, 0)],
            [*map(str, ticks), label("structure.random")],
        )
        ax.set(title=sentence(name), xlabel=label("structure.clusters") if ax in panels[-3:] else "")
        ax.margins(x=0.12)
    canvas.legend()
