"""An interaction as a point of page 1."""

from reporter.analyses.page.charts import cells_chart
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    message,
    overall_of,
    place,
)
from reporter.results.associations import Group
from reporter.results.page import Measured, Point
from reporter.results.result import Result


def modification(result: Result, featured: tuple[str, ...]) -> Point | None:
    """The first interaction that changes the meaning of a featured gap between categories or set values."""
    for cells in overall_of(result).interactions:
        own, by = association(result, cells.name), association(result, cells.modifier)
        if not (
            (cells.decisive or overall_of(result).tested == 2)
            and own
            and by
            and not own.response_class
            and (own.form != "bands" or all(group.value is not None for group in cells.groups))
            and ({own.name, by.name} & set(featured[:2]) or not overall_of(result).named)
        ):
            continue
        if by.form == "bands" and by.levels > 3 and not {own.name, by.name} <= set(featured):
            continue
        if result.course and result.course.name == by.name:
            continue
        rows = sorted(cells.extremes, key=lambda at: -abs(_gap(cells.cells[at])))
        corners = [cell.observed or 0 for at in rows for cell in (cells.cells[at][-1], cells.cells[at][0]) if cell]
        figures = Scale.of(result).figures(corners, corners[0] - corners[1])
        facts = [
            message(
                "observed.cell" + (".again" if k else ""),
                stratum=place(by, cells.within[at], "named"),
                measure=Measured(level=own.response_class),
                figure=figures[2 * k],
                place=place(own, cells.groups[-1], "first"),
                other_figure=figures[2 * k + 1],
                other_place=place(own, cells.groups[0], "again"),
            )
            for k, at in enumerate(rows)
        ]
        heading = message("heading.modification", column=column(own.name), by=column(by.name))
        return Point(heading=heading, facts=facts, chart=cells_chart(result, cells, by.name))
    return None


def _gap(row: tuple[Group | None, ...]) -> float:
    return ((row[-1] and row[-1].observed) or 0) - ((row[0] and row[0].observed) or 0)
