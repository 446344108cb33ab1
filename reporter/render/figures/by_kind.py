"""Survival curves, and stacked bars of an ordered scale."""

import numpy as np

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas, height_for
from reporter.render.tables.by_kind import subset_name
from reporter.render.text.labels import label
from reporter.results.kinds import KindSummary

_LEAST_LABELLED = 7


def survival(canvas: Canvas, summary: KindSummary) -> None:
    names = canvas.names
    panels = [(names.label(s.column), [(subset_name(part), part) for part in s.subsets]) for s in summary.splits]
    panels = panels or [("", [(label("by_kind.all"), summary.overall)])]
    axes = canvas.grid(len(panels), 2, height=2.7, width=theme.WIDTH if len(panels) > 1 else 4.4)
    for ax, (title, curves) in zip(axes, panels, strict=True):
        ax.axhline(50, color=theme.LIGHT, linewidth=0.8, zorder=0)
        lines = [
            ax.step(
                np.linspace(0, part.reach or 0, len(part.survival)),
                100 * np.array(part.survival),
                where="post",
                color=canvas.colours[k],
                linestyle=theme.DASHES[k % len(theme.DASHES)],
            )[0]
            for k, (_, part) in enumerate(curves)
        ]
        ax.set(title=theme.wrap(title, 36, 1), xlabel=theme.wrap(names.with_unit(names.result.response.name), 40, 1))
        ax.set(xlim=(0, summary.overall.reach), ylim=(0, 102))
        ax.legend(lines, [theme.wrap(name, 22, 1) for name, _ in curves], loc="best")
    axes[0].set_ylabel(label("by_kind.lasting"))


def stacked(canvas: Canvas, summary: KindSummary) -> None:
    names, classes = canvas.names, canvas.names.result.response.classes
    bars = [(f"{names.label(s.column)}: {subset_name(part)}", part) for s in summary.splits for part in s.subsets]
    bars.append((label("by_kind.all"), summary.overall))
    ax = canvas.axes(height_for(len(bars)) + 0.04 * len(bars) + 0.4)
    places = canvas.categories(ax, [name for name, _ in bars])
    shares = 100 * np.array([part.shares for _, part in bars])
    starts = np.cumsum(shares, axis=1) - shares
    for k, depth in enumerate(np.linspace(0, 1, len(classes))):
        drawn = ax.barh(
            places, shares[:, k], 0.78, starts[:, k], color=canvas.shades()(depth), edgecolor="white", label=classes[k]
        )
        texts = [f"{share:.0f}" if share >= _LEAST_LABELLED else "" for share in shares[:, k]]
        ax.bar_label(drawn, texts, label_type="center", color="white" if depth > 0.6 else theme.INK, size=theme.SMALL)
    ax.set(xlim=(0, 100), xlabel=label("by_kind.percent"))
    canvas.legend()
