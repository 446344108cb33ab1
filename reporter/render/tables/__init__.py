"""One function for each table: from `Names` and parts of a result to a `Table`."""

from reporter.render.names import Names
from reporter.render.tables.description import Column, Table

__all__ = ["Column", "Names", "Table"]
