"""One function for each table: from `Names` and parts of a result to a `Table`."""

from reporter.render.tables.description import ReportColumn, ReportTable
from reporter.render.text.names import Names

__all__ = ["Names", "ReportColumn", "ReportTable"]
