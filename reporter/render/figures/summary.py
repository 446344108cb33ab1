"""Page 1's picture."""

from collections.abc import Sequence

from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.figures.associations import compared
from reporter.render.figures.canvas import Canvas
from reporter.render.text import groups
from reporter.render.text.labels import label
from reporter.results.associations import Association

# In points: the least that a panel needs beside its labels.
_PLOT = 96


def findings(canvas: Canvas, associations: Sequence[Association], height: float) -> None:
    """A panel for each finding that there is room for, on one scale, with every group's name and size."""
    names = canvas.names
    labels = [[groups.counted(names, group, found, most=18) for group in found.profile] for found in associations]
    needs = [_PLOT + fonts.width("\n".join(texts), theme.SMALL) for texts in labels]
    count = max(k for k in range(1, len(needs) + 1) if k == 1 or sum(needs[:k]) <= 72 * theme.WIDTH)
    panels = canvas.grid(count, count, height, theme.WIDTH if count > 1 else 5.4)
    for ax, found, texts in zip(panels, associations, labels, strict=False):
        text, scale = groups.measure(names, found)
        compared(canvas, ax, list(zip(canvas.categories(ax, texts, width=44), found.profile, strict=True)), scale)
        title = label("associations.location") if found.form == "location" else names.label(found.name)
        ax.set_title(theme.wrap(title, 60 // count, 1))
        ax.set_xlabel(text)
    low, high = zip(*(ax.get_xlim() for ax in panels), strict=True)
    for ax in panels:
        ax.set_xlim(min(low), max(high))
    canvas.legend()
