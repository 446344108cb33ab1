"""The table's columns, its first rows, and the first look's rankings."""

from reporter.render.figures.theme import wrap
from reporter.render.tables import ReportColumn, ReportTable, col, label, rows_column, worded
from reporter.render.text import numbers
from reporter.render.text.names import Names
from reporter.results.data import ColumnRecord, Data
from reporter.results.overview import Overview, Preview

_LEVELS_WIDTH = 44


def structure(names: Names, data: Data) -> ReportTable:
    """The response, then the predictors in the file's order."""
    used = sorted((c for c in data.columns if c.role != "excluded"), key=lambda column: column.role != "response")
    described = any(column.description for column in used)
    columns = [col("common.column"), col("data.kind_header"), col("data.values"), col("data.missing", "count")]
    rows = [
        (_title(names, c), label(f"data.kind.{c.kind}"), _with_range(c), c.missing, *[c.description] * described)
        for c in used
    ]
    return ReportTable(columns + [col("data.description")] * described, rows, strong=[0], limit=40)


def _title(names: Names, column: ColumnRecord) -> str:
    title = names.with_unit(column.name)
    return title if names.label(column.name) == column.name or not column.label else f"{title} [{column.name}]"


def _with_range(column: ColumnRecord) -> str:
    ends = ("minimum", "median", "maximum") if column.kind == "numeric" else ()
    text = values(column)
    return worded(text, text, parts=[(col(f"data.{end}", "exact"), getattr(column, end)) for end in ends])


def values(column: ColumnRecord) -> str:
    """A column's range or its first levels. Those of a column that identifies rows or groups are only counted."""
    if column.minimum is not None:
        if column.kind == "date":
            return numbers.between(numbers.date(column.minimum), numbers.date(column.maximum))
        # A narrow range far from zero, such as a longitude's, needs more digits.
        size, reach = max(abs(column.minimum), abs(column.maximum or 0)), (column.maximum or 0) - column.minimum
        digits = max(3, 2 + numbers.decimals_for(reach) - numbers.decimals_for(size))
        low, middle, high = (numbers.exact(x, digits) for x in (column.minimum, column.median, column.maximum))
        if column.distinct <= 2:
            return low if column.distinct == 1 else label("data.either", low=low, high=high)
        return label("data.range", low=low, high=high, middle=middle)
    if not column.levels or column.reason == "group":
        return (
            numbers.counted(column.distinct, label("data.different_value")) if column.distinct else label("data.none")
        )
    ranked = column.kind == "ordered" and not any("<" in level or ">" in level for level in column.levels)
    shown, separator = list(column.levels[:12]), " < " if ranked else ", "
    while len(shown) > 2 and len(separator.join(shown)) > _LEVELS_WIDTH:
        shown.pop()
    count = max(len(column.levels), column.distinct)
    if len(shown) == count:
        return separator.join(shown)
    ending = (
        [*shown[:-1], "…", column.levels[-1]]
        if column.kind == "ordered" and len(shown) < len(column.levels)
        else [*shown, "…"]
    )
    return label("data.levels", count=count, levels=separator.join(ending))


def preview(names: Names, head: Preview) -> ReportTable:
    kinds = [names.columns[name].kind for name in head.columns]
    columns = [
        ReportColumn(
            wrap(names.label(name), 40, 1), "exact" if kind == "numeric" else "date" if kind == "date" else "text"
        )
        for name, kind in zip(head.columns, kinds, strict=True)
    ]
    return ReportTable(columns, head.rows)


def relationships(names: Names, overview: Overview, count: int) -> ReportTable:
    shown = overview.relationships[:count]
    columns = [col("common.predictor"), col("data.variation", "percent", 0)]
    rows: list[tuple[object, ...]] = [(names.label(item.name), item.share) for item in shown]
    if any(item.correlation is not None for item in shown):
        columns.append(col("data.correlation", "signed", 2))
        rows = [(*row, item.correlation) for row, item in zip(rows, shown, strict=True)]
    return ReportTable([*columns, rows_column(names)], [(*r, i.rows) for r, i in zip(rows, shown, strict=True)])


def correlated(names: Names, overview: Overview, count: int) -> ReportTable:
    rows = [(names.label(p.first), names.label(p.second), p.correlation) for p in overview.correlated[:count]]
    return ReportTable([col("common.predictor"), col("data.goes_with"), col("data.correlation", "signed", 2)], rows)
