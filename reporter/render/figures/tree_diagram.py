"""A tree from the top down. The type never shrinks: a larger tree shows its strongest splits and folds the rest."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.figures.canvas import Canvas
from reporter.render.text import conditions, numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.results.trees import TreeNode

MOST_LEAVES = 10
# In points.
SIZE, LINE, STEM, WIDEST = 7.5, 9.6, 17.0, 190.0
TALLEST = 205.0
SPACING = 0.95
WIDTH = theme.WIDTH * 72 - 10


@dataclass
class _Place:
    x: float
    depth: int
    children: tuple[int, ...]


def diagram(canvas: Canvas, nodes: Sequence[TreeNode]) -> None:
    foot = (6.2 if display(canvas.names.result).predicts == "class" else 4.2) * LINE
    for shown in range(min(len(nodes), 2 * MOST_LEAVES - 1), 2, -2):
        slot = min(WIDTH / (shown // 2 + 1), 110)
        places: dict[int, _Place] = {}
        _place(nodes, 0, 0, shown, slot, places)
        questions = {at: _question(canvas.names, nodes, at, _room(at, places)) for at in places if places[at].children}
        tops = [2.0]
        for depth in range(max(place.depth for place in places.values())):
            lines = max(text.count("\n") + 1 for at, text in questions.items() if places[at].depth == depth)
            tops.append(tops[-1] + lines * LINE + STEM)
        if (height := tops[-1] + foot) <= TALLEST:
            break
    ax = canvas.axes(height=(height + 11) / 72)
    ax.set(xlim=(-2, WIDTH + 2), ylim=(height, 0))
    ax.set_axis_off()

    def top(at: int) -> float:
        return tops[places[at].depth if at in questions else -1]

    strokes = []
    for at, question in questions.items():
        x, fork = places[at].x, tops[places[at].depth + 1] - STEM / 2
        strokes.append([(x, top(at)), (x, fork)])
        for child, answer, side in zip(places[at].children, ("yes", "no"), ("right", "left"), strict=True):
            strokes.append([(x, fork), (places[child].x, fork), (places[child].x, top(child))])
            if not at:
                word = label(f"common.{answer}")
                ax.text(places[child].x, fork, f"  {word}  ", size=SIZE, style="italic", ha=side, va="center")
        _box(ax, x, top(at), question, "white", theme.GREY)
    ax.add_collection(LineCollection(strokes, colors=theme.GREY, linewidths=0.8, zorder=1), autolim=False)
    _leaves(canvas, ax, nodes, {at: place.x for at, place in places.items() if at not in questions}, tops[-1], slot)


def _place(nodes: Sequence[TreeNode], at: int, depth: int, shown: int, slot: float, places: dict[int, _Place]) -> None:
    """Leaves stand side by side, centred on the page, and each split halfway between its children."""
    children = tuple(child for child in nodes[at].children if child < shown)
    for child in children:
        _place(nodes, child, depth + 1, shown, slot, places)
    before = sum(not place.children for place in places.values())
    x = sum(places[child].x for child in children) / 2 if children else WIDTH / 2 + (before - shown // 2 / 2) * slot
    places[at] = _Place(x, depth, children)


def _room(at: int, places: dict[int, _Place]) -> float:
    """A label may reach the page's edge or a leaf's line, and halfway to the next label."""
    own = places[at]
    reach = [own.x, WIDTH - own.x, WIDEST / 2]
    for other in places.values():
        if other.children and other.depth == own.depth and other is not own:
            reach.append(abs(other.x - own.x) / 2)
        elif not other.children and other.depth <= own.depth:
            reach.append(abs(other.x - own.x))
    return 2 * min(reach) - 10


def _question(names: Names, nodes: Sequence[TreeNode], at: int, room: float) -> str:
    step = nodes[nodes[at].children[0]].step
    assert step
    name, predicate = names.label(step.variable), conditions.predicate(names, step, 4)
    if fonts.width(line := f"{name} {predicate}", SIZE) <= room:
        return line
    return f"{_fit(name, room, 4)}\n{_fit(predicate, room, 3)}"


def _fit(text: str, room: float, most: int) -> str:
    """Wrapped to `room` points, at spaces or after the separators inside a name."""
    lines = [""]
    width = max(4, int(len(text) * room / max(fonts.width(text, SIZE), 1)))
    for word in re.split(r"(?<=[ _/])|(?<=\D\.)", text):
        if lines[-1] and fonts.width(lines[-1] + word.rstrip(), SIZE) > room:
            lines.append("")
        lines[-1] += word
    lines = [part for line in lines for part in textwrap.wrap(line, width + 1)]
    return "\n".join(lines) if len(lines) <= most else theme.wrap(text, width, most)


def _box(ax: Axes, x: float, y: float, text: str, fill: str, edge: str) -> None:
    frame = {"boxstyle": "round,pad=0.3", "facecolor": fill, "edgecolor": edge, "linewidth": 0.6}
    ax.text(x, y + 2, text, size=SIZE, ha="center", va="top", bbox=frame, linespacing=SPACING)


def _leaves(canvas: Canvas, ax: Axes, nodes: Sequence[TreeNode], xs: dict[int, float], y: float, slot: float) -> None:
    """Each leaf's prediction, shaded by its size or coloured by its class; under that, its rows and its number."""
    response, order = canvas.names.result.response, conditions.leaves_in_order(nodes)
    values = {at: _value(nodes[at]) for at in xs}
    low, high = min(values.values()), max(values.values())
    for at, x in xs.items():
        node, lines = nodes[at], 1.0
        fill = theme.tint(canvas.accent, 0.06 + 0.42 * (values[at] - low) / (high - low or 1))
        text = numbers.percent(values[at]) if node.shares else numbers.number(values[at])
        if display(canvas.names.result).predicts == "class":
            predicted, lines = node.shares.index(max(node.shares)), 3.0
            fill = theme.tint(canvas.colours[predicted % len(canvas.colours)], 0.3)
            text = f"{_fit(response.classes[predicted], slot - 8, 2)}\n{text}"
        _box(ax, x, y, text, fill, "none")
        below = [order.index(leaf) + 1 for leaf in conditions.leaves_in_order(nodes, at)]
        name = (
            label("trees.numbered_leaf", number=below[0]) if len(below) == 1 else numbers.between(below[0], below[-1])
        )
        count = numbers.count(node.rows)
        ax.text(
            x,
            y + (lines + 0.8) * LINE,
            f"{name}\n({count})",
            size=SIZE,
            ha="center",
            va="top",
            color=theme.GREY,
            linespacing=SPACING,
        )


def _value(node: TreeNode) -> float:
    if node.shares:
        return node.shares[1] if len(node.shares) == 2 else max(node.shares)
    return (node.mean if node.original_mean is None else node.original_mean) or 0.0
