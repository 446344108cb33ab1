"""Figures of the linear model: the pattern across ordered levels, and the residuals."""

from collections.abc import Sequence

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.figures.cells import dots
from reporter.render.text.labels import label
from reporter.results.linear import Residuals, TermEffect

MOST_LEVEL_LABELS = 9


def level_means(canvas: Canvas, effects: Sequence[TermEffect]) -> None:
    names, response = canvas.names, canvas.names.result.response
    panels = canvas.grid(len(effects), 3, height=2.3, width=min(theme.WIDTH, 1.6 + 2.4 * len(effects)))
    for ax, effect in zip(panels, effects, strict=True):
        places, means = zip(*((i, level.mean) for i, level in enumerate(effect.means) if level.mean), strict=True)
        ax.vlines(places, [m.lower for m in means], [m.upper for m in means], color=canvas.accent, linewidth=1)
        ax.plot(places, [m.estimate for m in means], marker="o", color=canvas.accent)
        # A level with a handful of rows has an interval so wide that it would flatten the others.
        widths = sorted(m.upper - m.lower for m in means)
        room, estimates = 2 * widths[(len(widths) - 1) // 2], [m.estimate for m in means]
        room = max(room, (max(estimates) - min(estimates)) / 4)
        if widths[-1] > 3 * room:
            ax.set_ylim(min(estimates) - room, max(estimates) + room)
        ticks = range(0, len(effect.means), -(-len(effect.means) // MOST_LEVEL_LABELS))
        labels = [theme.wrap(effect.means[i].level, 14, 1) for i in ticks]
        crowded = (max(map(len, labels)) + 1) * len(labels) > 80 / max(len(effects), 1.5)
        ax.set_xticks(ticks, labels, rotation=40 * crowded, ha="right" if crowded else "center")
        ax.set(xlim=(-0.5, len(effect.means) - 0.5), xlabel=names.label(effect.variable))
    panels[0].set_ylabel(
        label("linear.probability", event=response.event) if response.event else names.with_unit(response.name)
    )


def residuals(canvas: Canvas, found: Residuals) -> None:
    spread, normal, influence = canvas.grid(3, 3, height=2.1)
    spread.axhline(0, color=theme.GREY, linewidth=0.7)
    dots(spread, found.spread, color=canvas.accent)
    spread.plot(found.bin_fitted, found.bin_residual, color=theme.CONTRAST)
    spread.set(xlabel=label("linear.fitted_value"), ylabel=label("linear.residual"))
    ends = [min(found.normal.x, default=0), max(found.normal.x, default=0)]
    normal.plot(ends, ends, color=theme.GREY, linewidth=0.7)
    dots(normal, found.normal, color=canvas.accent)
    normal.set(xlabel=label("linear.normal_quantile"), ylabel=label("linear.standardised_residual"))
    influence.axhline(0, color=theme.GREY, linewidth=0.7)
    dots(influence, found.influence, color=canvas.accent)
    influence.set(xlabel=label("linear.leverage"), ylabel=label("linear.standardised_residual"))
