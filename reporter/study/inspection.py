"""What each column would be used for, decided as a build decides it but without fitting."""

import numpy as np

from reporter.results.data import Data, Inspection
from reporter.settings import Settings
from reporter.study.roles import clock
from reporter.study.roles.conclusion import own_reading, row_noun
from reporter.study.roles.decided import Roles
from reporter.study.roles.declared import declare
from reporter.study.roles.screening import assign_roles, describe_columns
from reporter.tables.table import Table


def inspect_table(table: Table, settings: Settings) -> Inspection:
    """Most roles need a response, as do leaks and the rows left out. Without one, each column is judged alone."""
    if settings.response:
        from reporter.study.prepare import screen

        screened = screen(table, settings)
        return Inspection(data=screened.data, questions=screened.roles.questions)
    declared = declare(table, settings)
    excluded = assign_roles(table, declared.settings, None)
    times, _ = clock.find_times(table.columns, np.zeros((len(table), 1)), (), declared.settings)
    excluded = {name: why for name, why in excluded.items() if name not in times or why.code != "row_number"}
    readings = {c.name: own_reading(c, excluded.get(c.name), times.get(c.name)) for c in table.columns}
    noun, nouns = row_noun(table)
    data = Data(
        source=table.source,
        rows_read=len(table),
        rows_used=len(table),
        columns=describe_columns(table, None, excluded, Roles(readings | declared.readings)),
        notes=table.notes,
        row_noun=noun,
        row_noun_plural=nouns,
    )
    return Inspection(data=data)
