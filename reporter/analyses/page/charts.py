"""The small charts of page 1."""

from collections.abc import Mapping, Sequence

from reporter.analyses.page.slots import Scale, association, column, place
from reporter.results.associations import Association, Group, Modification
from reporter.results.page import Bar, Chart, Figure, Line
from reporter.results.result import Result

# A chart has a bar for each of so many groups, and for only a few of more.
MOST_BARS, MOST_OF_MANY = 12, 6


def same(first: Group, second: Group) -> bool:
    return all(getattr(first, key) == getattr(second, key) for key in ("level", "start", "stop", "side"))


def charted(found: Association, profile: Sequence[Group], pair: Sequence[Group]) -> list[Group]:
    """All groups that have an order of their own. Of other levels, the pair that is quoted and those next to them."""
    if found.form not in ("levels", "location") or len(profile) <= MOST_BARS:
        return list(profile)
    quoted = [at for at, group in enumerate(profile) if any(same(group, own) for own in pair)]
    between = sorted(range(min(quoted) + 1, max(quoted)), key=lambda at: min(abs(at - own) for own in quoted))
    return [profile[at] for at in sorted({*quoted, *between[: MOST_OF_MANY - len(quoted)]})]


def groups_chart(
    found: Association, groups: Sequence[Group], figures: Sequence[Figure], scale: Scale, strong: Group | None
) -> Chart:
    """Bars, or a line where there are too many."""
    ranged = scale.basis == "observed"
    lower, upper = (
        [end if end is None or not ranged else scale.shown(end) for end in ends]
        for ends in zip(*((g.lower, g.upper) if ranged else (None, None) for g in groups), strict=True)
    )
    labels = [place(found, group) for group in groups]
    if len(groups) <= MOST_BARS:
        parts = zip(groups, labels, figures, lower, upper, strict=True)
        return Chart(
            bars=[
                Bar(label=label, value=y, lower=low, upper=up, strong=bool(strong and same(g, strong)))
                for g, label, y, low, up in parts
            ]
        )
    line = Line(x=range(len(groups)), y=[figure.value for figure in figures], lower=lower, upper=upper, strong=True)
    return Chart(lines=[line], ticks=labels, percent=scale.style == "percent")


def cells_chart(result: Result, cells: Modification, across: str) -> Chart | None:
    """A line over the groups of the column `across`, for each group of the other."""
    own, other = association(result, cells.name), association(result, cells.modifier)
    if not own or not other:
        return None
    rows: Sequence[Sequence[Group | None]] = cells.cells
    ticks, lines = cells.groups, cells.within
    if across != cells.name:
        own, other, ticks, lines, rows = other, own, lines, ticks, list(zip(*rows, strict=True))
    scale = Scale.of(result)
    values: Mapping[int, list[float | None]] = {
        at: [scale.shown(cell.observed or 0) if cell else None for cell in row] for at, row in enumerate(rows)
    }
    return Chart(
        lines=[Line(label=place(other, lines[at]), x=range(len(ticks)), y=y, strong=True) for at, y in values.items()],
        ticks=[place(own, group) for group in ticks],
        axis=column(own.name),
        title=column(other.name),
        percent=scale.style == "percent",
    )
