"""What each column would be used for, decided as a build decides it but without fitting."""

from reporter.results.data import Data
from reporter.settings import Settings
from reporter.study.roles.screening import assign_roles, describe_columns
from reporter.tables.table import Table


def inspect_table(table: Table, settings: Settings) -> Data:
    """With a response, this includes leaks, the columns that structure the rows, and the rows left out."""
    if settings.response:
        from reporter.study.prepare import screen

        return screen(table, settings).data
    return Data(
        source=table.source,
        rows_read=len(table),
        rows_used=len(table),
        columns=describe_columns(table, None, assign_roles(table, settings, None)),
        notes=table.notes,
        row_noun=table.row_noun,
        row_noun_plural=table.row_noun_plural,
    )
