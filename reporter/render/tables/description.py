"""One frozen description of a table, from which every format is written."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from reporter.render.text import locales, numbers
from reporter.render.text.labels import label
from reporter.render.text.markup import one_line, sentence
from reporter.render.text.names import Names

if TYPE_CHECKING:
    import pandas as pd

Format = Literal["text", "number", "signed", "exact", "count", "percent", "p", "date", "span", "percent_span"]

EMPTY = "–"


@dataclass(frozen=True)
class ReportColumn:
    """`decimals` fixes the decimal places. A span's values are pairs, or have `lower` and `upper`."""

    header: str
    format: Format = "text"
    decimals: int | None = None

    @property
    def is_span(self) -> bool:
        return self.format in ("span", "percent_span")


def col(key: str, format: Format = "text", decimals: int | None = None, /, **values: object) -> ReportColumn:
    """A column headed by `label(key, **values)`."""
    return ReportColumn(label(key, **values), format, decimals)


class Formatted(float):
    """A number whose format is its own, and not its column's."""

    format: Format


class Worded(str):
    """A cell that pages show as this text. Data frames and sheets have `value` in its place, and `parts` in further
    columns; with `parts` and no value, they replace it."""

    value: Any
    parts: Sequence[tuple[ReportColumn, Any]]


def worded(text: str, value: Any, kind: Format | None = None, parts: Sequence[tuple[ReportColumn, Any]] = ()) -> Worded:
    if kind and value is not None:
        value = Formatted(value)
        value.format = kind
    cell = Worded(text)
    cell.value, cell.parts = value, parts
    return cell


@dataclass(frozen=True)
class ReportTable:
    """Rows of raw values: None is an empty cell, and a string is shown as it is in any column.

    `strong` has the positions of rows to set in bold. Pages show the first `limit` rows; spreadsheets have them all.
    """

    columns: Sequence[ReportColumn]
    rows: Sequence[Sequence[Any]]
    strong: Collection[int] = ()
    limit: int = 60
    locale: str | None = field(default_factory=locales.current.get)

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError(f"A row does not have one value for each of {[c.header for c in self.columns]}.")

    def shown(self) -> list[tuple[str, ...]]:
        """The text of each cell that pages show, by row."""
        by_column = zip(*self.rows[: self.limit], strict=True)
        with locales.using(self.locale):
            return list(zip(*map(_texts, self.columns, by_column), strict=True))

    def raw(self) -> tuple[list[ReportColumn], list[list[Any]]]:
        """Columns and rows with one value a cell: a span becomes two columns, and words their numbers."""
        split = [own for k, column in enumerate(self.columns) for own in _raw(column, [row[k] for row in self.rows])]
        return [column for column, _ in split], list(map(list, zip(*(values for _, values in split), strict=True)))

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns, rows = self.raw()
        return pd.DataFrame(rows, columns=[column.header for column in columns])


def rows_column(names: Names) -> ReportColumn:
    """A count of rows, headed by what they are called."""
    return ReportColumn(sentence(names.rows), "count")


def _raw(column: ReportColumn, cells: Sequence[Any]) -> list[tuple[ReportColumn, list[Any]]]:
    if column.is_span:
        kind: Format = "percent" if column.format == "percent_span" else "number"
        return [
            (col(end, kind, column.decimals, header=column.header), [_ends(cell)[k] for cell in cells])
            for k, end in enumerate(("common.lower", "common.upper"))
        ]
    if column.format == "date":
        return [(column, [None if cell is None else numbers.as_date(cell) for cell in cells])]
    if not any(isinstance(cell, Worded) for cell in cells):
        return [(column, list(cells))]
    values = [cell.value if isinstance(cell, Worded) else cell for cell in cells]
    parts = [dict(cell.parts) if isinstance(cell, Worded) else {} for cell in cells]
    further = [(own, [part.get(own) for part in parts]) for own in dict.fromkeys(own for part in parts for own in part)]
    return further if further and all(value is None for value in values) else [(column, values), *further]


def _ends(value: Any) -> Sequence[Any]:
    if value is None or isinstance(value, str):
        return value, None
    return value if isinstance(value, tuple | list) else (value.lower, value.upper)


def _texts(column: ReportColumn, values: Sequence[Any]) -> list[str]:
    decimals = column.decimals
    if decimals is None and column.format in ("number", "signed"):
        decimals = shared_decimals(values)
    if decimals is None and column.format == "span":
        decimals = shared_decimals([end for value in values for end in _ends(value)])
    texts = (_text(column.format, value, decimals) for value in values)
    return [EMPTY if text is None else text for text in texts]


def shared_decimals(values: Sequence[Any]) -> int | None:
    """One number of decimal places for a column whose values are of like size; otherwise each keeps three digits."""
    sizes = sorted(abs(v) for v in values if isinstance(v, float) and numbers.is_defined(v) and v)
    if not sizes or sizes[0] < 1e-6 or sizes[-1] >= 1e6 or sizes[-1] > 100 * sizes[0]:
        return None
    typical = sizes[0] if sizes[-1] < 10 * sizes[0] else sizes[len(sizes) // 2]
    return max(numbers.decimals_for(typical), numbers.decimals_for(sizes[0], 2), 0)


def _text(kind: Format, value: Any, decimals: int | None) -> str | None:
    if isinstance(value, str):
        return numbers.date(value) if kind == "date" else one_line(value)
    if value is None or (isinstance(value, float) and not numbers.is_defined(value)):
        return "" if kind == "text" else None
    if isinstance(value, bool):
        return label("common.yes" if value else "common.no")
    if kind in ("span", "percent_span"):
        ends = [_text("number" if kind == "span" else "percent", end, decimals) for end in _ends(value)]
        return numbers.between(*(end or EMPTY for end in ends)) if any(ends) else None
    if kind == "percent":
        return numbers.percent(value, 1 if decimals is None else decimals)
    if kind == "p":
        return numbers.p_cell(value)
    if decimals is not None:
        return ("+" if kind == "signed" and round(value, decimals) > 0 else "") + numbers.fixed(value, decimals)
    return numbers.FORMATS["exact" if kind == "text" else kind](value)
