"""One function for each table: from `Names` and parts of a result to a `ReportTable`."""

from reporter.render.tables.description import ReportColumn, ReportTable, col, rows_column, worded
from reporter.render.text.labels import label
from reporter.render.text.names import Names

__all__ = ["Names", "ReportColumn", "ReportTable", "col", "label", "rows_column", "worded"]
