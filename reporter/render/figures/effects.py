"""Figures of what matters: importance and effect curves."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.text import numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.results.drivers import EffectCurve, Explanation

_MOST_BARS = 10
_MOST_CURVES = 6


def importance(canvas: Canvas, explanation: Explanation) -> None:
    names = canvas.names
    entries = explanation.importance[:_MOST_BARS]
    ax = canvas.axes(0.9 + 0.18 * max(len(entries), 2))
    titles = [
        label("common.and_more", names=names.label(lead), count=len(others)) if others else names.label(lead)
        for lead, *others in (entry.columns for entry in entries)
    ]
    places = canvas.categories(ax, titles, width=40)
    for driver, title, colour in (
        (True, label("effects.driver"), canvas.accent),
        (False, label("effects.not_a_driver"), theme.LIGHT),
    ):
        if shown := [at for at in places if entries[at].driver == driver]:
            ax.barh(shown, [100 * (entries[at].share.estimate or 0) for at in shown], 0.62, color=colour, label=title)
    lower, upper = ([100 * (getattr(e.share, end) or 0) for e in entries] for end in ("lower", "upper"))
    ax.hlines(places, lower, upper, color=theme.INK, linewidth=0.8)
    for key, marker, colour in zip(entries[0].other_models, "D^", theme.COLOURS, strict=False):
        shares = [100 * entry.other_models[key] for entry in entries if key in entry.other_models]
        ax.plot(
            shares,
            places[: len(shares)],
            marker,
            color=colour,
            markersize=5,
            markeredgecolor="white",
            markeredgewidth=0.6,
            label=names.model_title(key),
        )
    ax.set_xlabel(label("effects.importance_axis"))
    canvas.legend()


def leading(canvas: Canvas, effects: Sequence[EffectCurve]) -> None:
    """The summary's figure: one model, and no legend."""
    _panels(canvas, effects, 1.9, None)


def curves(canvas: Canvas, explanation: Explanation) -> None:
    effects = explanation.effects[:_MOST_CURVES]
    _panels(canvas, effects, 1.9 if len(effects) <= 3 else 2.9, explanation.model)
    canvas.legend()


def _panels(canvas: Canvas, effects: Sequence[EffectCurve], height: float, model: str | None) -> None:
    """With `model` named, the contrasting models are drawn too. All panels share one vertical scale."""
    names = canvas.names
    columns = 2 if len(effects) == 4 else 3
    panels = canvas.grid(len(effects), columns, height, theme.WIDTH if len(effects) > 1 else 3.6)
    scale = 1 if effects[0].response_class is None else 100
    drawn = []
    for at, (ax, effect) in enumerate(zip(panels, effects, strict=True)):
        series = {model or "": effect.values, **(effect.other_models if model else {})}
        lines = {names.model_title(key): [scale * value for value in values] for key, values in series.items()}
        _curve(canvas, ax, effect, lines)
        drawn += [value for values in lines.values() for value in values]
        ax.set_xlabel(theme.wrap(names.with_unit(effect.variable), 32))
        if at % columns == 0 or display(names.result).predicts == "class":
            outcome = names.with_unit(names.result.response.name)
            ax.set_ylabel(
                outcome
                if effect.response_class is None
                else label("effects.chance_above" if effect.or_above else "effects.chance", name=effect.response_class)
            )
    margin = 0.08 * (max(drawn) - min(drawn))
    for ax in panels:
        ax.set_ylim(min(drawn) - margin, max(drawn) + margin)


def _curve(canvas: Canvas, ax: Axes, effect: EffectCurve, lines: Mapping[str, Sequence[float]]) -> None:
    unordered = effect.shape == "levels"
    order = list(range(len(effect.grid)))
    if unordered and len(order) > 2:
        order.sort(key=effect.values.__getitem__)
    for at, (title, values) in enumerate(lines.items()):
        ax.plot(
            effect.grid,
            [values[position] for position in order],
            linestyle="none" if unordered else theme.DASHES[at],
            marker=theme.MARKERS[at] if effect.levels or len(order) < 8 else "none",
            color=canvas.colours[at],
            linewidth=1 if at else 2,
            markersize=3 if at else 5,
            zorder=3 - at,
            label=title,
        )
    if effect.levels:
        _name_levels(ax, [effect.levels[position] for position in order])
    elif effect.is_date:
        ends = [effect.grid[0], effect.grid[-1]]
        ax.set_xticks(ends, [numbers.as_date(day).isoformat() for day in ends])
        ax.margins(x=0.2)
    elif effect.grid[0] > 0 and effect.grid[-1] > max(5 * effect.grid[len(order) // 2], 10 * effect.grid[0]):
        ax.set_xscale("log")
    elif len(order) <= 4:
        ax.set_xticks(effect.grid, [numbers.exact(value, 3) for value in effect.grid])
        ax.margins(x=0.2)


def _name_levels(ax: Axes, levels: Sequence[str]) -> None:
    """Every level if the names fit across a panel, or else the two ends, which are the ones that the text quotes."""
    longest_word = max(len(word) for level in levels for word in level.split() or [""])
    every = len(levels) * (longest_word + 1) <= 34 or len(levels) == 2
    named = range(len(levels)) if every else (0, len(levels) - 1)
    ax.set_xticks(
        list(named), [theme.wrap(levels[at], max(32 // len(named) - 1, longest_word * every)) for at in named]
    )
    margin = 0.5 if every else 0.22 * len(levels)
    ax.set_xlim(-margin, len(levels) - 1 + margin)
